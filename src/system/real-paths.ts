import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { codeOf, Fault } from './errors.js';
import { t } from './language.js';

/** Like `realpath`, but also for a file that is not there yet, and for a link to one. */
export function realPath(path: string): string {
  return resolveLinks(path, 40);
}

function resolveLinks(path: string, linksLeft: number): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    const code = linksLeft > 0 ? codeOf(error) : 'ELOOP';
    if (code !== 'ENOENT' && code !== 'ENOTDIR')
      throw new Fault('permanent', t`${path}: is not a usable path (${code}).`);
    const folder = resolveLinks(dirname(path), linksLeft);
    const file = join(folder, basename(path));
    const isLink = isFolder(folder) && lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? resolveLinks(resolve(folder, readlinkSync(file)), linksLeft - 1) : file;
  }
}

export function isWithin(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
