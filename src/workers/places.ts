import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join, resolve } from 'node:path';
import { filesOf, outputFolder, type Subtask, scratchFolder, type Task } from '../board/subtask.js';
import { isUrl } from '../sources/source.js';
import { codeOf } from '../system/errors.js';
import type { FileArea } from './messages.js';

export function placeOf(subtask: Pick<Subtask, 'workspace' | 'id'>, place: FileArea): string {
  if (place === 'data') return filesOf(subtask.workspace, subtask.id).data;
  return place === 'output' ? outputFolder(subtask) : scratchFolder(subtask);
}

/** The path of a worker's copy of a source. `files` is the mirror's folder of user files. */
export function copyOf(location: string, files: string): string {
  return isUrl(location) ? location : join(files, resolve('/', location));
}

interface Found {
  /** From the folder that was searched. Empty if that was the file itself. */
  path: string;
  stats: Stats;
}

/** The ordinary files at or below a path. Links are not followed, and files that are still being written are passed over. */
export function* filesAt(root: string, path = ''): Generator<Found> {
  try {
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (stats?.isFile()) yield { path, stats };
    for (const name of stats?.isDirectory() ? readdirSync(join(root, path)) : []) {
      if (!name.startsWith('.openclaw-tasks-')) yield* filesAt(root, join(path, name));
    }
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}

export const isProgram = ({ mode }: Stats): boolean => (mode & 0o100) !== 0;
export const modeOf = (file: { isProgram?: boolean }): number => (file.isProgram ? 0o777 : 0o666);

/** Such a subtask runs on the board's machine, whatever workers there are. */
export function needsBoardsDisk({ repo, write_to, target, verify, sources }: Task): boolean {
  return Boolean(repo || write_to || target || verify) || sources.some((source) => source.target);
}
