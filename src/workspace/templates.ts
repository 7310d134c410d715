import { join } from 'node:path';
import nunjucks from 'nunjucks';
import { PACKAGE_ROOT } from '../system/package-root.js';
import { oneLine } from '../system/text.js';

const environment = new nunjucks.Environment(new nunjucks.FileSystemLoader(join(PACKAGE_ROOT, 'templates')), {
  autoescape: false,
  trimBlocks: true,
  lstripBlocks: true,
}).addFilter('line', (text: unknown) => oneLine(String(text ?? '')));

/**
 * Fills one of the package's own files in `templates/`, and trims the end. Values are never rendered again. nunjucks
 * can run any JavaScript, so a skill's templates use the evaluator in `src/template` instead.
 */
export function fillTemplate(name: string, values: object): string {
  return environment.render(name, values).trimEnd();
}
