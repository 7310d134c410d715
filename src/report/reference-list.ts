import { basename, dirname, relative, sep } from 'node:path';
import { shortNamesOf } from '../sources/short-names.js';
import { isUrl } from '../sources/source.js';
import { fillTemplate } from '../workspace/templates.js';
import type { Citations } from './citations.js';
import { withoutNumbers } from './marks.js';
import type { Reference } from './references.js';
import { inert, literal } from './table.js';
import { WORDS, withPlace } from './words.js';

/** The last sections of a Markdown report: how its quotations fared, and what its numbers point to. */
export function* referenceList(citations: Citations, output: string): Generator<string> {
  const { language, references, quotations } = citations;
  if (references.length === 0) return;
  const values = { ...quotations, inert: (text: string) => inert(withoutNumbers(text)) };
  yield `\n${fillTemplate(`${language}/references.md`, values).trim()}\n\n`;
  const names = shortNamesOf(references.map(({ source }) => source));
  for (const reference of references) {
    const words = WORDS[language];
    const place = literal(withPlace('', reference, words));
    yield `- [${reference.number}] ${linkTo(reference, output, names.get(reference.source))}${place && words.comma + place}\n`;
  }
}

/** A file's link is relative, so that it holds when the report and its sources move together. */
export function linkTo(
  { source, page, attachment }: Omit<Reference, 'number'>,
  output: string,
  name = basename(source),
): string {
  const fragment = page === undefined || attachment ? '' : `#page=${page}`;
  if (isUrl(source)) {
    const url = new URL(source);
    if (fragment) url.hash = fragment;
    return `<${url.href}>`;
  }
  const path = relative(dirname(output), source).split(sep).map(encodeURIComponent).join('/');
  return `[${inert(name.replace(/[[\]\\`*]/g, '\\$&'))}](<${path}${fragment}>)`;
}
