import { dirname, posix, relative, resolve, sep } from 'node:path';
import type { Source } from '../board/subtask.js';
import type { WrittenFile } from '../board/written-files.js';
import { outputProblems } from '../report/output-file.js';
import { isUrl } from '../sources/source.js';
import { Fault, InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { isWithin, realPath } from '../system/real-paths.js';
import { renderTemplate, TemplateError } from '../template/template.js';
import { expandHome } from '../workspace/paths.js';
import type { ExpandedSubtask, Expansion } from './for-each.js';

const PROBLEMS_SHOWN = 5;

/** `base` is the folder that was named, or the one in which the glob starts. */
export type FoundSource = Source & { base: string };

export interface Placed {
  subtask: ExpandedSubtask & { target?: string };
  sources: Source[];
}

type Found = Expansion & { sources: FoundSource[] };

/** Resolves `write_to` for each unit. Reports files that collide or that lie outside the target folder. */
export function placeFiles(
  found: Found[],
  plan: { folder: string; output?: string; written?(): WrittenFile[] },
): { placed: Placed[]; problems: string[] } {
  const problems = new Set<string>();
  const drafts = found.map(({ subtask, label, sources }) => {
    const report = (problem: string): void => void problems.add(t`${label} write_to: ${problem}`);
    // A rule's sample member is checked by itself. Its real members' files are known only later.
    if (subtask.rule) {
      if (subtask.rule.variable)
        withTargets(subtask, [{ location: '/found/x.md', base: '/found' }], plan.folder, report);
      return { subtask, sources, report };
    }
    return { ...withTargets(subtask, sources, plan.folder, report), report };
  });
  const writers = drafts.filter(({ subtask }) => subtask.write_to !== undefined && !subtask.rule);
  if (writers.length > 0) {
    dropOwnOutputs(writers, plan.written?.() ?? []);
    checkApart(writers, plan.output);
  }
  const more = problems.size > PROBLEMS_SHOWN ? [t`write_to: and ${problems.size - PROBLEMS_SHOWN} more.`] : [];
  return {
    placed: drafts.map(({ subtask, sources }) => ({ subtask, sources: sources.map(({ base: _, ...rest }) => rest) })),
    problems: [...[...problems].slice(0, PROBLEMS_SHOWN), ...more],
  };
}

interface Draft extends Placed {
  sources: FoundSource[];
  report(problem: string): void;
}

export function withTargets(
  subtask: ExpandedSubtask,
  sources: FoundSource[],
  planFolder: string,
  report: Draft['report'],
): Omit<Draft, 'report'> {
  if (subtask.write_to === undefined) return { subtask, sources };
  if (subtask.command) report(t`is for skills. A command or another agent writes its own files.`);
  // The folder is what stands before the first tag. Only the rest is a template.
  const written = expandHome(subtask.write_to);
  const cut = written.split(/\{[{%]/, 1)[0]?.lastIndexOf('/') ?? -1;
  const folder = resolve(planFolder, written.slice(0, cut + 1));
  const template = written.slice(cut + 1);

  function targetOf(source?: FoundSource): string | undefined {
    try {
      const path = renderTemplate(template, { ...subtask.variables, ...(source && { source: partsOf(source) }) });
      if (/(^|\/)\.?$|\p{Cc}/u.test(path)) {
        throw new InputError(
          t`${JSON.stringify(path)} is not a file's name. End it with one, or {{ source.relpath }}.`,
        );
      }
      const [fence, file] = [realPath(folder), realPath(`${folder}${sep}${posix.normalize(path)}`)];
      if (!isWithin(fence, file)) throw new InputError(t`${path} leads to ${file}, outside ${fence}. Keep it inside.`);
      if (source && !isUrl(source.location) && file === realPath(source.location))
        throw new InputError(t`${file} is the source itself. Write to another folder or name.`);
      return file;
    } catch (error) {
      if (!(error instanceof TemplateError || error instanceof InputError || error instanceof Fault)) throw error;
      report(error.message);
      return undefined;
    }
  }
  return {
    subtask: {
      ...subtask,
      write_to: `${folder}${sep}${template}`,
      target: subtask.sources?.length || sources.length > 0 ? undefined : targetOf(),
    },
    sources: sources.map((source) => ({ ...source, target: targetOf(source) })),
  };
}

/** What a template sees as `source`. A URL's path stands for the path below the folder. */
function partsOf({ location, base }: FoundSource): Record<string, string> {
  const url = isUrl(location) ? new URL(location) : undefined;
  const relpath = url ? pathOf(url) : relative(base, location).split(sep).join('/');
  const { dir, base: name, name: stem, ext } = posix.parse(relpath);
  return { relpath, dir, name, stem, ext, host: url?.hostname ?? '' };
}

function pathOf({ pathname }: URL): string {
  const path = pathname.replace(/\/$/, '/index').slice(1);
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** Drops sources that `write_to` itself produced, as when it writes to `docs/ja` and reads `docs`. */
function dropOwnOutputs(writers: Draft[], written: WrittenFile[]): void {
  const keyOf = (pattern: string | undefined, file: string | undefined): string => `${pattern}\0${file}`;
  const madeFrom = new Map(written.map(({ pattern, file, source }) => [keyOf(pattern, file), source]));
  for (const { subtask, sources } of writers)
    for (const { location, target } of sources) madeFrom.set(keyOf(subtask.write_to, target), location);
  for (const writer of writers) {
    const isOwn = ({ location, base }: FoundSource): boolean => {
      const origin = isUrl(location) ? undefined : madeFrom.get(keyOf(writer.subtask.write_to, realPath(location)));
      return origin !== undefined && isWithin(base, origin);
    };
    const left = writer.sources.filter((source) => !isOwn(source));
    if (left.length === 0 && writer.sources.length > 0)
      writer.report(t`its only sources are files that it wrote itself. Check \`sources\`.`);
    writer.sources = left;
  }
}

function checkApart(writers: Draft[], output: string | undefined): void {
  // Some file systems ignore case and the spelling of accents.
  const fold = (file: string): string => file.normalize().toLowerCase();
  const owners = new Map(output ? [[fold(realPath(output)), t`the plan's output`]] : []);
  const units = writers.flatMap(({ subtask: { name, target }, sources, report }) => [
    ...(target ? [{ file: target, owner: name, report }] : []),
    ...sources.flatMap(({ location, target: file }) => (file ? { file, owner: `${name} (${location})`, report } : [])),
  ]);
  for (const { file, owner, report } of units) {
    const other = owners.get(fold(file));
    if (other) report(t`${other} and ${owner} would both go to ${file}. Put what tells them apart in the path.`);
    else owners.set(fold(file), owner);
    outputProblems(file).forEach(report);
  }
  for (const { file, report } of units) {
    for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder))
      if (owners.has(fold(folder))) report(t`${folder} would be both a file and a folder. Change the path.`);
  }
}
