import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { globSync, isDynamicPattern } from 'tinyglobby';
import { isUrl } from '../sources/source.js';
import { codeOf, InputError } from '../system/errors.js';
import { isFolder } from '../system/real-paths.js';
import { expandHome } from '../workspace/paths.js';

const byName = new Intl.Collator('en', { numeric: true }).compare;

/** The files that a path, folder or glob stands for, in natural order, or the URL as it is. */
export function expandSource(source: string, folder: string): string[] {
  if (isUrl(source)) {
    if (!URL.canParse(source)) throw new InputError(`"${source}" is not a valid URL. Check its spelling.`);
    return [source];
  }
  const path = resolve(folder, expandHome(source));
  try {
    // A name that exists is taken as it stands, even `[draft].md`.
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats && !isDynamicPattern(source)) throw new InputError(`${path} does not exist. Check the path.`);
    if (stats && !stats.isDirectory() && !stats.isFile())
      throw new InputError(`${path} is not a file. Save it as one.`);
    const files = stats?.isFile()
      ? [path]
      : stats
        ? filesMatching('**', path, ['**/node_modules'])
        : filesMatching(expandHome(source), folder);
    if (files.length === 0) throw new InputError(`${path} ${stats ? 'holds' : 'matches'} no files. Check the path.`);
    for (const file of files) accessSync(file, constants.R_OK);
    return files;
  } catch (error) {
    if (error instanceof InputError) throw error;
    const file = (error as NodeJS.ErrnoException).path ?? path;
    throw new InputError(`${file} cannot be read (${codeOf(error)}). Check the path and its permissions.`);
  }
}

/** Normalises a source, so that `guides` and `./guides/` are the same request and are not paid for twice. */
export function fullLocation(source: string): string {
  return isUrl(source) ? source : resolve(expandHome(source));
}

/** The folder that a source's files lie below: itself, a file's own, or the one in which a glob starts. */
export function baseOf(source: string, folder: string): string {
  if (isUrl(source)) return source;
  const path = resolve(folder, expandHome(source));
  if (existsSync(path)) return statSync(path).isDirectory() ? path : dirname(path);
  const steps = expandHome(source).split('/');
  const fixed = steps.slice(
    0,
    steps.findIndex((step) => /[{(]/.test(step) || (step && isDynamicPattern(step))),
  );
  return resolve(folder, fixed.join('/'));
}

function filesMatching(pattern: string, cwd: string, ignore: string[] = []): string[] {
  // The glob silently treats an unreadable folder as empty, so each folder that it enters is checked afterwards.
  const entered: string[] = [];
  const list = ((folder: string, options: { withFileTypes: true }) => {
    entered.push(resolve(folder));
    return readdirSync(folder, options);
  }) as typeof readdirSync;
  const files = globSync(pattern, { cwd, ignore, absolute: true, expandDirectories: false, fs: { readdirSync: list } });
  for (const folder of entered.filter(isFolder)) accessSync(folder, constants.R_OK);
  return files.sort(byName);
}
