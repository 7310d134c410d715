import { join } from 'node:path';
import { isWithin } from '../system/real-paths.js';

/** A folder or file that is now elsewhere. One with `from` equal to `to` stayed, though a folder round it moved. */
export interface Move {
  from: string;
  to: string;
}

const innermostFirst = (moves: Move[]): Move[] => moves.toSorted((a, b) => b.from.length - a.from.length);

export function movedPath(path: string, moves: Move[]): string {
  const [move] = innermostFirst(moves.filter(({ from }) => isWithin(from, path)));
  return move ? join(move.to, path.slice(move.from.length)) : path;
}

/** Gives the function that changes the paths in a text, such as a command or a message, in one pass. */
export function textMover(moves: Move[]): (text: string) => string {
  if (moves.length === 0) return (text) => text;
  const sorted = innermostFirst(moves);
  const starts = sorted.map(({ from }) => from.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
  const pattern = new RegExp(`(?<![\\w.~-])(${starts})(?:(/)|(?![\\p{L}\\p{N}_-]|\\.[\\p{L}\\p{N}]))`, 'gu');
  const places = new Map(sorted.toReversed().map(({ from, to }) => [from, to]));
  return (text) => text.replace(pattern, (_all, from: string, slash = '') => join(places.get(from) as string, slash));
}
