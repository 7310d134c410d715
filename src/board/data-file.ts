import * as z from 'zod';
import { appendLines } from '../workspace/durable.js';
import { readLines } from '../workspace/read.js';
import { redact } from '../workspace/secrets.js';

const headerSchema = z.object({
  key: z.string(),
  attempt: z.int(),
  source: z.string().optional(),
  /** The key of the unit that this one is a part of. A later attempt at that unit supersedes all its parts. */
  part_of: z.string().optional(),
  /** For a source read in parts: how many of its characters are covered, up to and including this part. */
  read_to: z.int().optional(),
  /** Of the skill, input, source text and model that produced the unit. */
  digest: z.string().optional(),
});
export type UnitHeader = z.infer<typeof headerSchema>;

/** A closed unit or, without a header, plain text that someone appended by hand. */
export interface Unit {
  header?: UnitHeader;
  text: string;
}

const OPEN = '<!-- unit ';
const CLOSE = '<!-- /unit -->';
const VOID = '<!-- /unit void -->';
const LOOKS_LIKE_BOUNDARY = /^\\*\ufeff?<!-- \/?unit/;

/** One synced write, whose last line is the commit point. */
export function appendUnit(file: string, header: UnitHeader, text: string): void {
  // `-->` in a key would end the comment early for a Markdown viewer.
  const fields = redact(JSON.stringify(header)).replaceAll('>', '\\u003e');
  const content = redact(text)
    .replace(/^(\r?\n)+/, '')
    .trimEnd();
  const lines = content ? content.split(/\r?\n/) : [];
  const escaped = lines.map((line) => (LOOKS_LIKE_BOUNDARY.test(line) ? `\\${line}` : line));
  appendLines(file, [`${OPEN}${fields} -->`, ...escaped, CLOSE].join('\n'));
}

/** The data that counts, in file order: each key once, from its latest attempt. It holds one unit at a time. */
export function* readData(file: string): Generator<Unit> {
  const latest = new Map<string, number>();
  for (const { header } of scan(file)) {
    if (header) latest.set(wholeOf(header), Math.max(header.attempt, latest.get(wholeOf(header)) ?? 0));
  }
  const seen = new Set<string>();
  for (const unit of scan(file)) {
    const { header } = unit;
    if (header && (header.attempt !== latest.get(wholeOf(header)) || seen.has(header.key))) continue;
    if (header) seen.add(header.key);
    yield unit;
  }
}

const wholeOf = (header: UnitHeader): string => header.part_of ?? header.key;

/** The data as one text, stopping soon after `limit` characters. */
export function dataText(file: string, limit: number): string {
  let text = '';
  for (const unit of readData(file)) {
    if (unit.text) text += `${text ? '\n' : ''}${unit.text}`;
    if (text.length > limit) break;
  }
  return text;
}

/** Every closed unit of one attempt. */
export function* unitsOfAttempt(file: string, attempt: number): Generator<Required<Unit>> {
  for (const { header, text } of scan(file)) if (header?.attempt === attempt) yield { header, text };
}

export function hasDataAfter(file: string, offset: number): boolean {
  for (const { header, text } of scan(file, offset)) if (header || text) return true;
  return false;
}

/** Ends a unit that a crash left open, so that text appended by hand after it is not taken for part of it. */
export function sealData(file: string): void {
  let isOpen = false;
  for (const { text, ended } of readLines(file)) {
    if (text === CLOSE || text === VOID) isOpen = false;
    else if (text.startsWith(OPEN) || (!ended && isTornOpening(text))) isOpen = true;
  }
  if (isOpen) appendLines(file, VOID);
}

function* scan(file: string, from = 0): Generator<Unit> {
  let inside: { header: UnitHeader | undefined } | undefined;
  let lines: string[] = [];
  const plainText = (): Unit[] => {
    if (isTornOpening(lines.at(-1) ?? '')) lines.pop();
    const text = lines.join('\n').replace(/^\n+/, '').trimEnd();
    return inside || !text ? [] : [{ text }];
  };
  for (const { text } of readLines(file, from)) {
    const isOpening = text.startsWith(OPEN);
    if (!isOpening && text !== CLOSE && text !== VOID) {
      lines.push(text.startsWith('\\') && LOOKS_LIKE_BOUNDARY.test(text) ? text.slice(1) : text);
      continue;
    }
    if (inside?.header && text === CLOSE) yield { header: inside.header, text: lines.join('\n') };
    else yield* plainText();
    inside = isOpening ? { header: parseHeader(text) } : undefined;
    lines = [];
  }
  yield* plainText();
}

function isTornOpening(line: string): boolean {
  return line !== '' && OPEN.startsWith(line);
}

function parseHeader(line: string): UnitHeader | undefined {
  try {
    return headerSchema.parse(JSON.parse(line.slice(OPEN.length).replace(/-->\s*$/, '')));
  } catch {
    return undefined;
  }
}
