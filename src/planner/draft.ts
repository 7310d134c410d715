import { readFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { stringify } from 'yaml';
import { isUrl } from '../sources/source.js';
import { createFile } from '../system/durable.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { PACKAGE_ROOT } from '../system/package-root.js';
import { fileProblem } from '../system/read.js';
import { PROGRAM, shellWords } from '../workspace/paths.js';
import type { LocatedPlan, WrittenFindings } from './plan-file.js';

/** Writes a plan file for a person to correct, with its relative paths starting from where it now lies. */
export function writeDraft({ plan, folder }: LocatedPlan, path: string): string {
  const file = resolve(path);
  const runsCommands = [plan, ...plan.subtasks]
    .flatMap((part) => [part, ...(part.acceptance ?? [])])
    .some(
      (part) =>
        typeof part === 'object' && ('command' in part || 'repo' in part || ('sandbox' in part && part.sandbox)),
    );
  if (runsCommands && dirname(file) !== folder) {
    throw new InputError(t`--draft: a plan's commands run in its own folder. Name a file in ${folder}.`);
  }
  const moved = (location: string): string =>
    isUrl(location) || isAbsolute(location) || location.startsWith('~')
      ? location
      : relative(dirname(file), resolve(folder, location)) || '.';
  const movedBounds = (findings: WrittenFindings) => ({ ...findings, within: findings.within?.map(moved) });
  const names = new Set(plan.subtasks.map(({ name }) => name));
  const subtasks = plan.subtasks.map((subtask) => ({
    ...subtask,
    repo: subtask.repo === null ? false : subtask.repo,
    write_to: subtask.write_to && moved(subtask.write_to),
    sources: subtask.sources?.map(({ source, ...rest }) =>
      Object.keys(rest).length > 0 ? { source: moved(source), ...rest } : moved(source),
    ),
    sources_from: subtask.sources_from?.map((list) =>
      typeof list !== 'string' ? movedBounds(list) : names.has(list) ? list : moved(list),
    ),
    for_each:
      subtask.for_each &&
      Object.fromEntries(
        Object.entries(subtask.for_each).map(([name, values]) => [
          name,
          Array.isArray(values) ? values : movedBounds(values),
        ]),
      ),
  }));
  const text = stringify({ ...plan, output: plan.output && moved(plan.output), subtasks }, { lineWidth: 0 });
  const hint = t`# Correct this plan, then run: ${shellWords([PROGRAM, 'tasks', 'run', '--file', file])}\n`;
  const forEditors = `# yaml-language-server: $schema=${pathToFileURL(join(PACKAGE_ROOT, 'docs/plan.schema.json'))}\n`;
  const draft = hint + forEditors + text;
  const isThere = (): boolean => !fileProblem(file, Buffer.byteLength(draft)) && readFileSync(file, 'utf8') === draft;
  if (!createFile(file, draft) && !isThere())
    throw new InputError(t`--draft: ${file} exists already. Name a new file.`);
  return file;
}
