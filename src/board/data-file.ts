import * as z from 'zod';
import { evidenceSchema } from '../results/evidence.js';
import { appendLines } from '../system/durable.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { fileProblem, readLines, sizeOf, tooLarge } from '../system/read.js';
import { redact } from '../system/secrets.js';
import { linesOf } from './data-lines.js';
import { HandText } from './hand-text.js';
import { mayNeedSorting } from './plain-data.js';

export const MAX_UNIT_BYTES = 32 * 1024 * 1024;
const MAX_DATA_BYTES = 256 * 1024 * 1024;
/** The key of a subtask's one unit, when it has no sources. */
export const WHOLE_TASK = 'main';

const ALL_DATA = '#all';

/** Why a unit's file is a person's: they edited it, its source has changed since they did, or we never wrote it. */
export const keptSchema = z.enum(['edited', 'outdated', 'foreign']);
export type KeptAs = z.infer<typeof keptSchema>;

const headerSchema = z.object({
  key: z.string(),
  attempt: z.int(),
  source: z.string().optional(),
  /** The source's place in the plan, from 1. Units are read back in this order, whichever finished first. */
  position: z.int().optional(),
  /** The key of the unit that this one is a part of. A later attempt at that unit supersedes all its parts. */
  part_of: z.string().optional(),
  /** For a source read in parts: the characters before this part, and those up to its end. */
  read_from: z.int().optional(),
  read_to: z.int().optional(),
  /** The source has changed, so what stands before this one for it no longer counts. */
  starts_over: z.boolean().optional(),
  /** Of the skill, input, source text and model that produced the unit. */
  digest: z.string().optional(),
  /** Of the bytes of the file that it was read from, to tell whether that has been edited since. */
  file_digest: z.string().optional(),
  /** The run that made it. */
  run: z.string().optional(),
  /** Its run did or saw something that the digest does not cover. */
  no_reuse: z.boolean().optional(),
  /** It was taken from an earlier run. */
  reused: z.boolean().optional(),
  kept: keptSchema.optional(),
  /** For rows: the names of the input's columns, in their order, and how many rows this unit stands for. */
  columns: z.array(z.string()).optional(),
  rows: z.int().optional(),
  /** In a workbook, the sheet that they are from. */
  sheet: z.string().optional(),
  /** How many of those came from an earlier run, in a unit whose others did not. */
  reused_rows: z.int().optional(),
  /** The digests of those rows in which no record was found. */
  empty_rows: z.array(z.string()).optional(),
  /** A digest of all that this piece was made from, but for records' fields and rows. Those have one for each field. */
  basis: z.string().optional(),
  field_digests: z.record(z.string(), z.string()).optional(),
  ...evidenceSchema.shape,
});
export type UnitHeader = z.infer<typeof headerSchema>;

/** A closed unit or, without a header, a piece of the plain text that someone appended by hand. */
export interface Unit {
  header?: UnitHeader;
  text: string;
  /** Some of its lines were not UTF-8, and are left out. */
  isGarbled?: true;
}

export type ClosedUnit = Required<Omit<Unit, 'isGarbled'>>;

const OPEN = '<!-- unit ';
const CLOSE = '<!-- /unit -->';
const VOID = '<!-- /unit void -->';
const UTF16_WITHOUT_BOM = /\0[^\0]\0[^\0]/;
const LOOKS_LIKE_BOUNDARY = /^[\\\ufeff]*<!-- \/?unit/;

/** One write, whose last line is the commit point. */
export function appendUnit(file: string, header: UnitHeader, text: string, options?: { sync: boolean }): void {
  const bytes = Buffer.byteLength(text);
  if (bytes > MAX_UNIT_BYTES) throw new InputError(tooLarge(t`The text for ${file}`, bytes, MAX_UNIT_BYTES));
  // `-->` in a key would end the comment early for a Markdown viewer.
  const fields = redact(JSON.stringify(header)).replaceAll('>', '\\u003e');
  const content = redact(text)
    .replace(/^[\r\n]+/, '')
    .trimEnd();
  const lines = content ? content.split(/\r\n?|\n/) : [];
  const escaped = lines.map((line) => (LOOKS_LIKE_BOUNDARY.test(line) ? `\\${line}` : line));
  // The blank line keeps it clear of another writer that is cut off at this very moment.
  const unit = ['', `${OPEN}${fields} -->`, ...escaped, CLOSE].join('\n');
  if (sizeOf(file) + Buffer.byteLength(unit) >= MAX_DATA_BYTES) {
    throw new InputError(t`${file}: would pass the limit of ${MAX_DATA_BYTES} bytes. Split the subtask.`);
  }
  appendLines(file, unit, options);
}

/** All that the file has so far stops counting. */
export function voidData(file: string, attempt: number): void {
  appendUnit(file, { key: ALL_DATA, attempt, part_of: ALL_DATA, starts_over: true }, '');
}

/** Why the file cannot be used at all. */
export function dataProblem(file: string): string | undefined {
  return fileProblem(file, MAX_DATA_BYTES);
}

/** The data that counts, in plan order: each key once, from its latest attempt. It holds one unit at a time. */
export function* readData(file: string): Generator<Unit> {
  // Its subtask is shown as blocked, with the reason, and the other subtasks' data is still wanted.
  if (dataProblem(file) || sizeOf(file) === 0) return;
  const { latest, voidUpTo, ranges } = indexOf(file);
  const seen = new Set<string>();
  for (const { from, to } of ranges) {
    for (const { header, text, isGarbled, end = 0 } of scan(file, from, to)) {
      if (header && end <= (voidUpTo.get(wholeOf(header)) ?? -1)) continue;
      if (header && (header.attempt !== (latest.get(wholeOf(header)) ?? 1) || seen.has(header.key))) continue;
      if (header) seen.add(header.key);
      const unit = header ? { header, text } : { text };
      yield isGarbled ? { ...unit, isGarbled } : unit;
    }
  }
}

interface Index {
  /** Each unit's latest attempt. */
  latest: Map<string, number>;
  /** For a unit that has started over, the offset where it did. */
  voidUpTo: Map<string, number>;
  /** The byte ranges that give the whole file in plan order. */
  ranges: { from: number; to?: number }[];
}

function indexOf(file: string): Index {
  const latest = new Map<string, number>();
  const voidUpTo = new Map<string, number>();
  const units: { from: number; to: number; position: number; offset: number }[] = [];
  let [start, furthest] = [0, 0];
  for (const { header, end = 0 } of mayNeedSorting(file) ? scan(file) : []) {
    if (!header) continue;
    latest.set(wholeOf(header), Math.max(header.attempt, latest.get(wholeOf(header)) ?? 0));
    if (header.starts_over) voidUpTo.set(wholeOf(header), end);
    if (header.starts_over && header.part_of === ALL_DATA) {
      start = end;
      units.length = 0;
      continue;
    }
    furthest = Math.max(furthest, header.position ?? 0);
    // A unit with no position follows all that were written before it.
    const offset = header.position === undefined ? Number.MAX_SAFE_INTEGER : (header.read_from ?? 0);
    units.push({ from: units.at(-1)?.to ?? start, to: end, position: header.position ?? furthest, offset });
  }
  const rest = { from: units.at(-1)?.to ?? start, to: undefined };
  const ranges: Index['ranges'] = [];
  for (const range of [...units.sort((a, b) => a.position - b.position || a.offset - b.offset), rest]) {
    const last = ranges.at(-1);
    if (last?.to === range.from) last.to = range.to;
    else ranges.push(range);
  }
  return { latest, voidUpTo, ranges };
}

export const wholeOf = (header: UnitHeader): string => header.part_of ?? header.key;

/** The data as one text, stopping soon after `limit` characters. */
export function dataText(file: string, limit: number): string {
  let text = '';
  for (const unit of readData(file)) {
    if (unit.text) text += `${text ? '\n' : ''}${unit.text}`;
    if (text.length > limit) break;
  }
  return text;
}

/** The keys of the whole units that are finished in the latest attempt. */
export function finishedUnits(file: string): Set<string> {
  let finished = { attempt: 1, keys: new Set<string>() };
  for (const { header } of dataProblem(file) ? [] : scan(file)) {
    if (header && header.attempt > finished.attempt) finished = { attempt: header.attempt, keys: new Set() };
    if (header?.attempt !== finished.attempt) continue;
    if (header.part_of === undefined) finished.keys.add(header.key);
    else if (header.starts_over) finished.keys.delete(header.part_of);
  }
  return finished.keys;
}

/** Every closed unit of one attempt. */
export function* unitsOfAttempt(file: string, attempt: number): Generator<ClosedUnit> {
  for (const { header, text } of scan(file)) if (header?.attempt === attempt) yield { header, text };
}

export function hasDataAfter(file: string, offset: number): boolean {
  for (const { header, text } of scan(file, offset)) if (header || text) return true;
  return false;
}

/** Ends a unit or a line that a crash left open, so that text appended by hand after it is not taken for part of it. */
export function sealData(file: string): void {
  let isOpen = false;
  let isEnded = true;
  for (const { text, ended } of linesOf(file)) {
    const boundary = boundaryOf(text);
    if (boundary) isOpen = boundary === OPEN;
    else if (!ended && isTornOpening(text)) isOpen = true;
    isEnded = ended;
  }
  if (isOpen || !isEnded) appendLines(file, isOpen ? VOID : '');
}

/** The lines from an offset on, up to a unit or a line that is still being written, and the offset after them. */
export function settledText(
  file: string,
  { from, isLast }: { from: number; isLast: boolean },
): { text?: string; end: number } {
  const lines: string[] = [];
  let settled = { count: 0, end: from };
  let isOpen = false;
  for (const { text, end, ended } of readLines(file, from)) {
    if (!ended && (!isLast || isTornOpening(text))) break;
    const boundary = boundaryOf(text);
    if (boundary) isOpen = boundary === OPEN;
    lines.push(text);
    if (!isOpen) settled = { count: lines.length, end };
  }
  return { text: settled.count > 0 ? lines.slice(0, settled.count).join('\n') : undefined, end: settled.end };
}

/** A closed unit comes with the offset after it. */
function* scan(file: string, from = 0, to?: number): Generator<Unit & { end?: number }> {
  let inside: { header: UnitHeader | undefined; lines: string[]; size: number; isGarbled?: true } | undefined;
  const byHand = new HandText();
  let isGarbled: true | undefined;
  function* plainText(lines: string[]): Generator<Unit> {
    // A blank line is a torn opening too.
    while (lines.length > 0 && OPEN.startsWith(lines.at(-1) ?? '')) lines.pop();
    const text = lines.join('\n').replace(/^\n+/, '').trimEnd();
    if (text || isGarbled) yield { text, isGarbled };
    isGarbled = undefined;
  }
  for (const { text, garbled, end } of linesOf(file, from, to)) {
    const boundary = boundaryOf(text);
    if (boundary) {
      if (inside?.header && boundary === CLOSE) {
        yield { header: inside.header, text: inside.lines.join('\n'), end, isGarbled: inside.isGarbled };
      }
      yield* plainText(byHand.rest());
      inside = boundary === OPEN ? { header: parseHeader(text), lines: [], size: 0 } : undefined;
      continue;
    }
    // A line that a kill has cut inside a character is in a unit that never closes.
    if (garbled || (!inside && UTF16_WITHOUT_BOM.test(text))) {
      if (inside) inside.isGarbled = true;
      else isGarbled = true;
      continue;
    }
    const line = text.startsWith('\\') && LOOKS_LIKE_BOUNDARY.test(text) ? text.slice(1) : text;
    if (inside) {
      inside.lines.push(line);
      inside.size += line.length;
      if (inside.size <= MAX_UNIT_BYTES) continue;
      // No unit is this long, so it is text that someone appended after a torn one.
      yield* plainText(inside.lines);
      inside = undefined;
    } else {
      const piece = byHand.add(line);
      if (piece) yield* plainText(piece);
    }
  }
  yield* plainText(byHand.rest());
}

export const isUnitOpening = (line: string): boolean => line.startsWith(OPEN);

/** How many units have any text, whether they count or not. */
export function unitsWritten(file: string): number {
  let [count, isEmpty] = [0, false];
  for (const { text } of dataProblem(file) ? [] : linesOf(file)) {
    const boundary = boundaryOf(text);
    if (isEmpty && !boundary && text) count++;
    if (text) isEmpty = boundary === OPEN;
  }
  return count;
}

function boundaryOf(line: string): string | undefined {
  return isUnitOpening(line) ? OPEN : [CLOSE, VOID].find((end) => line.trimEnd() === end);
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
