import { readFileSync } from 'node:fs';
import { decode, encodingOfBom, isEncoding } from '../system/decode.js';
import { appendLines } from '../system/durable.js';
import { t } from '../system/language.js';
import { type FileLine, readLines } from '../system/read.js';
import { frontMatterLines } from './hand-front-matter.js';

/** It holds for the lines that are not UTF-8, so those that we wrote into the same file are not affected. */
const DECLARATION = /^<!-- encoding: ([\w:.-]+) -->\s*$/;

/** The lines of a data file, which anyone may write, below any front matter. */
export function* linesOf(file: string, from = 0, to?: number): Generator<FileLine> {
  let toSkip = from === 0 ? frontMatterLines(textsOf(allLines(file, 0, to))) : 0;
  for (const line of allLines(file, from, to)) if (toSkip-- <= 0) yield line;
}

function* textsOf(lines: Iterable<FileLine>): Generator<string> {
  for (const { text } of lines) yield text;
}

/** A lone CR ends a line too. */
function* allLines(file: string, from: number, to?: number): Generator<FileLine> {
  let declared: { encoding?: string } | undefined;
  let isFirst = from === 0;
  for (let line of readLines(file, from, to)) {
    const whole = isFirst && line.garbled && encodingOfBom(line.garbled)?.startsWith('utf-16') && wholeText(file);
    isFirst = false;
    if (whole) return yield* whole;
    if (line.garbled) {
      declared ??= { encoding: declaredEncoding(file) };
      const text = declared.encoding && decodedOrNot(line.garbled, declared.encoding);
      if (text) line = { ...line, text: text.replace(/\r$/, ''), garbled: undefined };
    }
    if (DECLARATION.test(line.text)) continue;
    if (!line.text.includes('\r')) yield line;
    else for (const text of line.text.split('\r')) yield { ...line, text };
  }
}

/** Notes in the file how its lines that are not UTF-8 are to be read, if it has any. Its own bytes stay as they are. */
export function declareEncoding(file: string, encoding: string): void {
  for (const { garbled } of readLines(file)) {
    if (!garbled) continue;
    if (!wholeText(file) && declaredEncoding(file) !== encoding) appendLines(file, `<!-- encoding: ${encoding} -->`);
    return;
  }
}

/** For UTF-16 with a BOM, as Windows PowerShell writes. Undefined if the file is anything else, or a mixture. */
function wholeText(file: string): FileLine[] | undefined {
  const bytes = readFileSync(file);
  const isMixed = bytes.includes('<!-- ');
  const text = !isMixed && encodingOfBom(bytes)?.startsWith('utf-16') ? decodedOrNot(bytes) : undefined;
  return text?.split(/\r\n?|\n/).map((line) => ({ text: line, end: bytes.length, ended: true }));
}

function declaredEncoding(file: string): string | undefined {
  let encoding: string | undefined;
  for (const { text } of readLines(file)) encoding = DECLARATION.exec(text)?.[1] ?? encoding;
  return encoding && isEncoding(encoding) ? encoding : undefined;
}

function decodedOrNot(bytes: Buffer, encoding?: string): string | undefined {
  try {
    return decode(bytes, encoding);
  } catch {
    return undefined;
  }
}

export function notUtf8(file: string): string {
  return t`${file}: is not UTF-8 text, so some of its lines are left out. Save it as UTF-8, or name its encoding, as in: tasks aggregate --encoding gbk`;
}
