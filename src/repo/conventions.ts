import { posix } from 'node:path';
import { estimateTokens, headWithin } from '../models/tokens.js';

const NAMES = ['AGENTS.md', 'CLAUDE.md'];
/** A file up to this long that names the other one has nothing of its own to say. */
const POINTER_LENGTH = 200;

export interface Convention {
  /** From the top of the repository. */
  path: string;
  text: string;
  /** `text` is only the start of the file. */
  isCut: boolean;
}

/** Gives a file's text by its path from the top of the repository, or undefined if there is no such file. */
export type ReadRepoFile = (path: string) => string | undefined | Promise<string | undefined>;

/** What a repository asks of agents that work in `folder`, from the top down, in at most `tokens` together. */
export async function readConventions(
  read: ReadRepoFile,
  { folder, tokens }: { folder: string; tokens: number },
): Promise<Convention[]> {
  const steps = folder.split('/').filter((step) => step && step !== '.');
  const found = new Map<string, string>();
  for (let depth = 0; depth <= steps.length; depth++) {
    const files = [];
    for (const name of NAMES) files.push(await followed(read, posix.join(...steps.slice(0, depth), name)));
    for (const [index, { path, text }] of files.entries()) {
      const other = files[1 - index];
      const isPointer = other && other.text.length > text.length && pointsTo(text, other.path);
      if (text && !isPointer && !found.has(text)) found.set(text, path);
    }
  }
  return sharing(tokens, found);
}

function pointsTo(text: string, path: string): boolean {
  return text.length <= POINTER_LENGTH && text.includes(posix.basename(path));
}

/** A file that holds only a path stands for that file: an `@` import, or a symlink as git stores it. */
async function followed(read: ReadRepoFile, path: string): Promise<{ path: string; text: string }> {
  const text = (await read(path))?.trim() ?? '';
  const named = /^@?([^\s/]\S*\.md)$/i.exec(text)?.[1];
  const target = named && posix.join(posix.dirname(path), named);
  if (!target) return { path, text };
  return { path: target, text: (!target.startsWith('../') && (await read(target))?.trim()) || '' };
}

/** Short files are given whole, and the long ones share what is left. */
function sharing(tokens: number, paths: Map<string, string>): Convention[] {
  const heads = new Map<string, string>();
  let left = tokens;
  for (const text of [...paths.keys()].sort((a, b) => a.length - b.length)) {
    const head = headWithin(text, Math.floor(left / (paths.size - heads.size)));
    const lines = head.slice(0, Math.max(0, head.lastIndexOf('\n'))).trimEnd();
    heads.set(text, head === text ? text : lines || head);
    left -= estimateTokens(head);
  }
  return [...paths].map(([text, path]) => ({ path, text: heads.get(text) ?? '', isCut: heads.get(text) !== text }));
}
