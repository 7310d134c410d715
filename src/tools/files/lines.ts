import { estimateTokens, headWithin } from '../../models/tokens.js';

/** Lines as an agent is shown them. `first` is the number of the first. */
export function numbered(lines: string[], first: number): string {
  return lines.map((line, index) => `${first + index}|${line}`).join('\n');
}

/** The number of the line that each of these offsets, which are in order, lies in. */
export function linesAt(text: string, offsets: number[]): number[] {
  let [line, end] = [1, text.indexOf('\n')];
  return offsets.map((offset) => {
    for (; end !== -1 && end < offset; line++) end = text.indexOf('\n', end + 1);
    return line;
  });
}

/** A range of lines, or as much of it as fits in `tokens`, with where to read on. */
export function pageOfLines(text: string, { from = 1, to }: { from?: number; to?: number }, tokens: number): string {
  if (text === '') return '[The file is empty.]';
  const lines = text.replace(/\n$/, '').split('\n');
  const first = Math.max(1, from);
  if (first > lines.length) return `[Nothing at line ${first}: the file has ${lines.length} lines.]`;
  const wanted = lines.slice(first - 1, to !== undefined && to >= first ? to : undefined);
  let left = tokens;
  const over = wanted.findIndex((line, index) => {
    left -= estimateTokens(`${first + index}|${line}\n`);
    return left < 0;
  });
  if (over === 0) {
    const head = headWithin(wanted[0] as string, tokens);
    const offset = lines.slice(0, first - 1).reduce((sum, line) => sum + line.length + 1, head.length);
    return `${numbered([head], first)}\n[Line ${first} of ${lines.length} is cut. For the rest of it, give offset=${offset}.]`;
  }
  const shown = over === -1 ? wanted : wanted.slice(0, over);
  const last = first + shown.length - 1;
  if (shown.length === lines.length) return numbered(shown, first);
  const more = over === -1 ? '' : ` Read on with start_line=${last + 1}.`;
  return `${numbered(shown, first)}\n[Lines ${first}-${last} of ${lines.length}.${more}]`;
}
