import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ClippedText } from '../../journal/run-records.js';
import { estimateTokens, headWithin } from '../../models/tokens.js';
import { excerptOf } from '../../repo/excerpt.js';
import { digestOf } from '../../system/digest.js';
import { createFile } from '../../system/durable.js';

/** A text that is over `tokens` goes to a file named by its content, and its head stays. */
export function spill(excerpt: ClippedText, tokens: number, folder: string): ClippedText {
  if (estimateTokens(excerpt.text) <= tokens) return { text: excerpt.text, whole: excerpt.whole };
  // `read_file` counts its offsets in text with LF line ends.
  const text = excerpt.text.replaceAll('\r\n', '\n');
  const whole = excerpt.whole ?? { file: resolve(folder, `${digestOf(text)}.txt`), length: text.length };
  if (!excerpt.whole && !existsSync(whole.file)) createFile(whole.file, text);
  const head = headWithin(text, tokens);
  const lineEnd = head.lastIndexOf('\n') + 1;
  return { text: lineEnd > head.length / 2 ? head.slice(0, lineEnd) : head, whole };
}

/** The same for a program's output, of which the end and the failures stay too. */
export function spillOutput(output: string, tokens: number, folder: string): ClippedText {
  const { whole } = spill({ text: output }, tokens, folder);
  const note = whole ? `\n[The whole output is in ${whole.file}]` : '';
  return { text: excerptOf(output, tokens - estimateTokens(note)) + note };
}
