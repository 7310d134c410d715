import { accessSync, constants, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { globSync, isDynamicPattern } from 'tinyglobby';
import { isUrl } from '../sources/source.js';
import { codeOf, InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { isFolder } from '../system/real-paths.js';
import { expandHome } from '../workspace/paths.js';

/** What systems, editors and office programs leave beside people's files. Hidden files are left out anyway. */
export const LITTER =
  /(?:^|\/)(?:(?:__MACOSX|\$RECYCLE\.BIN|System Volume Information|@eaDir)\/|(?:(?:eh)?thumbs\.db|desktop\.ini|Icon\r|~\$[^/]*|~[^/]*\.tmp|#[^/]*#|[^/]*(?:~|:Zone\.Identifier))$)/i;

export const byName = new Intl.Collator('en', { numeric: true }).compare;

/** The files that a path, folder or glob stands for, in natural order, or the URL as it is. */
export function expandSource(source: string, folder: string): string[] {
  if (isUrl(source)) {
    if (!URL.canParse(source)) throw new InputError(t`"${source}" is not a valid URL. Check its spelling.`);
    return [source];
  }
  const path = resolve(folder, expandHome(source));
  try {
    // A name that exists is taken as it stands, even `[draft].md`.
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats && !isDynamicPattern(source)) throw new InputError(t`${path} does not exist. Check the path.`);
    if (stats && !stats.isDirectory() && !stats.isFile())
      throw new InputError(t`${path} is not a file. Save it as one.`);
    const files = stats?.isFile()
      ? [path]
      : stats
        ? filesMatching(path, '**', ['**/node_modules'])
        : filesMatching(...splitGlob(source, folder));
    if (files.length === 0) throw new InputError(t`${path} ${stats ? 'holds' : 'matches'} no files. Check the path.`);
    for (const file of files) accessSync(file, constants.R_OK);
    return files;
  } catch (error) {
    if (error instanceof InputError) throw error;
    const file = (error as NodeJS.ErrnoException).path ?? path;
    throw new InputError(t`${file} cannot be read (${codeOf(error)}). Check the path and its permissions.`);
  }
}

/** Normalises a source, so that `guides` and `./guides/` are the same request and are not paid for twice. */
export function fullLocation(source: string): string {
  return fullLocationIn('.', source);
}

export function fullLocationIn(folder: string, source: string): string {
  return isUrl(source) ? source : resolve(folder, expandHome(source));
}

/** The folder that a source's files lie below: itself, a file's own, or the one in which a glob starts. */
export function baseOf(source: string, folder: string): string {
  if (isUrl(source)) return source;
  const path = resolve(folder, expandHome(source));
  if (existsSync(path)) return statSync(path).isDirectory() ? path : dirname(path);
  return splitGlob(source, folder)[0];
}

/** What tells one source from another: a URL, or where a path's links lead. */
function identityOf(location: string): string {
  return isUrl(location) ? location : realpathSync.native(location);
}

/** Each file once, by its own path if that is among them, and else by the first that leads to it. */
export function distinctFiles(locations: string[]): string[] {
  const chosen = new Map<string, string>();
  for (const location of locations) {
    const identity = identityOf(location);
    if (!chosen.has(identity) || identity === location) chosen.set(identity, location);
  }
  const kept = new Set(chosen.values());
  return locations.filter((location) => kept.delete(location));
}

/** The sources of a goal in words, so that no file is read twice. A shell's `*` may also have named litter. */
export function distinctSources(sources: string[], folder: string): string[] {
  const wanted = sources.filter((source) => isUrl(source) || !LITTER.test(basename(source)));
  if (sources.length < 2 || wanted.length === 0) return sources;
  const expanded = [...new Set(wanted)].map((source) => ({ source, files: filesIfAny(source, folder), own: [source] }));
  const seen = new Set<string>();
  for (const one of expanded.toSorted((a, b) => b.files.length - a.files.length)) {
    const unseen = one.files.filter((file) => seen.size < seen.add(identityOf(file)).size);
    if (unseen.length < one.files.length) one.own = unseen;
  }
  return expanded.flatMap(({ own }) => own);
}

/** Each file and URL that the sources of a request in words stand for, once. */
export function locationsOf(sources: string[]): string[] {
  return distinctSources(sources, '.').flatMap((source) => expandSource(source, '.'));
}

/** A source that is missing is reported when the plan is checked. */
export function filesIfAny(source: string, folder: string): string[] {
  try {
    return expandSource(source, folder);
  } catch {
    return [];
  }
}

/** The folder that a glob starts in, and the rest of it. The name of a folder that exists is no pattern. */
function splitGlob(source: string, folder: string): [start: string, pattern: string] {
  const written = expandHome(source);
  const steps = written.split('/').filter(Boolean);
  let start = written.startsWith('/') ? '/' : resolve(folder);
  while (steps.length > 1 && isFolder(join(start, steps[0] as string))) start = join(start, steps.shift() as string);
  // Parentheses are letters, unless they hold alternatives or follow the sign of an extended glob.
  return [start, steps.join('/').replace(/(?<![\\@!+*?])\(([^()|]*)\)/g, '\\($1\\)')];
}

function filesMatching(cwd: string, pattern: string, ignore: string[] = []): string[] {
  // The glob silently treats an unreadable folder as empty, so each folder that it enters is checked afterwards.
  const entered: string[] = [];
  const list = ((folder: string, options: { withFileTypes: true }) => {
    entered.push(resolve(folder));
    return readdirSync(folder, options);
  }) as typeof readdirSync;
  const files = globSync(pattern, { cwd, ignore, absolute: true, expandDirectories: false, fs: { readdirSync: list } });
  for (const folder of entered.filter(isFolder)) accessSync(folder, constants.R_OK);
  return distinctFiles(files.filter((file) => !LITTER.test(relative(cwd, file))).sort(byName));
}
