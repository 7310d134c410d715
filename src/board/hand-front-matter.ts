import { readFileSync, statSync } from 'node:fs';
import { encodingOfBom } from '../system/decode.js';
import { readText } from '../system/read.js';

// Front matter that a person or a notes app has put above a board file. It is kept, and never read for meaning.

const MAX_FRONT_MATTER_BYTES = 1024 * 1024;
const OPENING_FENCE = /^(?:---(?: ?ya?ml)?|\+\+\+)[ \t]*$/;
const CLOSING_FENCE = /^(?:---|\.\.\.|\+\+\+)[ \t]*$/;
/** A heading looks like a comment, so only a key tells front matter from Markdown between two rules. */
const FIRST_KEY = /^\s*(?:\{|\[[\w.]+\]\s*$|(?![-*+>] |<!--)[^:=]+(?::(?:\s|$)|=))/;
const OURS = /^(?:#*[\s*]*subagent[ _]return[\s*:：]*$|<!-- \/?unit)/i;

/** How many of a file's first lines are front matter, with the blank lines before it. It reads no further than it must. */
export function frontMatterLines(lines: Iterable<string>): number {
  let [count, size] = [0, 0];
  let stage: 'before' | 'opened' | 'keys' = 'before';
  for (const line of lines) {
    count++;
    size += line.length + 1;
    if (size > MAX_FRONT_MATTER_BYTES || OURS.test(line)) return 0;
    if (!line.trim()) continue;
    if (stage === 'before') {
      if (!OPENING_FENCE.test(line)) return 0;
      stage = 'opened';
    } else if (CLOSING_FENCE.test(line)) return count;
    else if (stage === 'opened' && !/^\s*#/.test(line)) {
      if (!FIRST_KEY.test(line)) return 0;
      stage = 'keys';
    }
  }
  return 0;
}

/** For text with LF line ends. `head` is empty, or the front matter with the blank lines round it. */
export function splitHead(text: string): { head: string; body: string } {
  const lines = /^\s*(?:---|\+\+\+)/.test(text) ? text.split('\n') : [];
  let count = frontMatterLines(lines);
  if (count === 0) return { head: '', body: text };
  while (count < lines.length - 1 && !lines[count]?.trim()) count++;
  return { head: `${lines.slice(0, count).join('\n')}\n`, body: lines.slice(count).join('\n') };
}

/** `body` below the front matter that the file has now, with that file's BOM and line ends. */
export function belowHeadOf(file: string, body: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > MAX_FRONT_MATTER_BYTES) return body;
  const bytes = readFileSync(file);
  const { head } = splitHead(textOf(file, bytes));
  if (!head) return body;
  const text = bytes.includes('\r') ? (head + body).replaceAll('\n', '\r\n') : head + body;
  return encodingOfBom(bytes) ? `\ufeff${text}` : text;
}

/** A bad byte further down must not cost the front matter. */
function textOf(file: string, bytes: Buffer): string {
  try {
    return readText(file, MAX_FRONT_MATTER_BYTES);
  } catch {
    return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  }
}
