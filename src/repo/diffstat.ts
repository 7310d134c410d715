import type { FileStat } from '../journal/change-records.js';
import type { Git } from './git.js';

/** The user's settings must not hide a file, or run a program. */
export const PLAIN_DIFF = ['diff-tree', '-r', '-M', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none'];

/** `from` and `to` are commits or trees. */
export async function diffstat(git: Git, from: string, to: string, paths: string[] = []): Promise<FileStat[]> {
  const fields = await git.list([...PLAIN_DIFF, '-z', '--numstat', from, to, '--', ...paths]);
  const files: FileStat[] = [];
  for (let at = 0; at < fields.length; at++) {
    const [, added, removed, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(fields[at] ?? '') ?? [];
    const lines = { added: Number(added) || 0, removed: Number(removed) || 0, is_binary: added === '-' || undefined };
    files.push(path ? { path, ...lines } : { moved_from: fields[++at], path: fields[++at] ?? '', ...lines });
  }
  return files;
}

export function totalOf(files: FileStat[]): { files: number; added: number; removed: number } {
  const sum = (key: 'added' | 'removed'): number => files.reduce((total, file) => total + file[key], 0);
  return { files: files.length, added: sum('added'), removed: sum('removed') };
}
