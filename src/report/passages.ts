import { relative, sep } from 'node:path';
import type { Subtask } from '../board/subtask.js';
import { estimateTokens, headWithin } from '../models/tokens.js';
import type { Mention } from '../results/merge.js';
import { own } from '../results/records.js';
import { cellOf, cellText, headerOf, type Table, type TableRecord } from '../results/table.js';
import { keyOfPlace, placeOf } from '../sources/place.js';
import { isUrl } from '../sources/source.js';
import { nextPart } from '../subagent/units/parts.js';
import { isWithin } from '../system/real-paths.js';
import { clip, oneLine } from '../system/text.js';
import { cellsOf, cited, type Findings, isRanked, unitsOf } from './findings.js';
import { FLAGS, numbersCited, withNumbers, withoutNumbers } from './marks.js';
import { WORDS, withPlace } from './words.js';

// The results as a model is shown them.

const NAME_LENGTH = 100;
/** A longer table is cited as a whole, or its references would be as long as itself. */
const MOST_ROWS_CITED = 50;
/** An item from more sources than this leaves their names to the list above the data. */
const NAMES_IN_A_LABEL = 3;

/** A piece of the data. Its label is repeated wherever it has to be cut, so that no part loses its source. */
export interface Passage {
  label: string;
  text: string;
}

/** The records of these tables, the items, then the texts. `hasRanks` is false for a question, which would only copy them. */
export function* passagesOf(
  findings: Findings,
  { tables = findings.tables, hasRanks = true } = {},
): Generator<Passage> {
  for (const table of tables) yield* recordPassages(findings, table);
  const labelOf = (references: number[] = [], subtasks: string[]): string => {
    if (references.length === 0) return `[${subtasks.join(', ')}] `;
    if (references.length > NAMES_IN_A_LABEL) return `${withNumbers('', references)} `;
    return `${references.map((one) => `${referenceName(findings, one)} [${one}]`).join(', ')}: `;
  };
  const noted = ({ name, note, references }: Omit<Mention, 'source'>, subtasks: string[]): Passage => ({
    label: labelOf(references, subtasks),
    text: cited(findings, note ? `${name}: ${note}` : name),
  });
  if (isRanked(findings)) {
    for (const [index, item] of findings.items.entries()) {
      const { name, notes } = cellsOf(findings, item);
      const { references = [], sources } = item;
      // On one line, a small model gives one source's note to another.
      const isApart = !hasRanks || (references.length > 1 && item.notes.length > 1);
      const text = `${name} (×${item.count}) ${isApart ? '' : notes}`.trim();
      if (hasRanks) yield { label: `${labelOf(references, sources)}#${index + 1} `, text };
      if (!isApart) continue;
      for (const [at, note] of item.notes.entries())
        yield noted({ name, note, references: item.note_references?.[at] ?? [] }, sources);
      const rest = references.filter((number) => !item.note_references?.some((some) => some.includes(number)));
      if (!hasRanks && (rest.length > 0 || !notes)) yield noted({ name, note: '', references: rest }, sources);
    }
    for (const mention of findings.laterNotes()) yield noted(mention, [mention.source]);
  }
  for (const share of findings.shares) {
    const named = share.hasUncited ? `[${share.subtask.name}]` : '';
    for (const { text, source } of unitsOf(findings, share))
      yield { label: `${named}${source ? ` From ${sourceName(findings, source)}:` : ''}\n`, text };
  }
}

export function* recordPassages(findings: Findings, table: Table): Generator<Passage> {
  const { citations, shares, language } = findings;
  const subtask = shares.find((share) => share.subtask.name === table.name)?.subtask as Subtask;
  const header = headerOf(table);
  const origins = new Map<string | undefined, ReturnType<NonNullable<typeof citations>['originOf']>>();
  const describe = (record: TableRecord, name: string): string => {
    const others = own(record.conflicts, name)?.map(({ value }) => cellText(value));
    const flag = own(record.evidence, name)?.outcome === 'missing' ? ` ${FLAGS[language].missing}` : '';
    const value = cellText(cellOf(record, name) ?? 'not stated');
    return `${name}: ${value}${flag}${others ? ` (elsewhere in the source: ${others.join(', ')})` : ''}`;
  };
  for (const record of table.records) {
    const { source, sheet, row, evidence = {} } = record;
    if (!origins.has(source))
      origins.set(source, citations?.originOf(subtask, { header: { key: '', attempt: 1, source }, text: '' }));
    const origin = origins.get(source);
    // A line would make a reference of every value.
    const places = Object.values(evidence).map((one) => placeOf({ ...one, line: undefined }));
    if (table.records.length <= MOST_ROWS_CITED) places.push(placeOf({ sheet, row }));
    const numbers = origin?.numbersOf(places.filter(keyOfPlace));
    // Rows are many, and the list above the data names their source.
    const name = source && !(origin && row) ? sourceName(findings, source) : '';
    const place = withPlace(name, { sheet, row }, WORDS.en);
    yield {
      label: `${withNumbers('', numbers) || `[${table.name}]`} ${place && `(${place}) `}`,
      text: withoutNumbers(oneLine(header.map((column) => describe(record, column)).join(' | '))),
    };
  }
}

/** A file's folders stay in its name, because `express/History.md` says what `History.md` does not. */
export function sourceName({ shares }: Findings, source: string): string {
  const cwd = shares[0]?.subtask.plan?.cwd;
  const path = (): string =>
    cwd && source.startsWith(sep) && isWithin(cwd, source)
      ? relative(cwd, source)
      : source.split(sep).slice(-3).join(sep);
  return clip(oneLine(isUrl(source) ? source.replace(/^\w+:\/\/(?:[^/?#]*@)?/, '') : path()), NAME_LENGTH);
}

function referenceName(findings: Findings, number: number): string {
  const reference = findings.citations?.references[number - 1];
  return reference ? withPlace(sourceName(findings, reference.source), reference, WORDS.en) : '';
}

/** Some data, and a list that says what each of its reference numbers is. Together they fit the room. */
export interface Part {
  sources: string;
  data: string;
}

export function* partsOf(findings: Findings, passages: Iterable<Passage>, room: number): Generator<Part> {
  const known = findings.citations?.references ?? [];
  const entryOf = (number: number): string => `[${number}] ${referenceName(findings, number)}\n`;
  let [data, used, listed] = ['', 0, new Set<number>()];
  // One item may have a hundred sources.
  const listOf = (numbers: number[]): string => headWithin(numbers.map(entryOf).join(''), room / 2);
  const part = (): Part => ({ sources: listOf([...listed].sort((a, b) => a - b)).replace(/[^\n]*$/, ''), data });
  for (const passage of passages) {
    const label = estimateTokens(passage.label) > room / 2 ? nextPart(passage.label, 0, room / 2) : passage.label;
    const labelTokens = estimateTokens(label) + 1;
    for (let from = 0; from < passage.text.length; ) {
      const piece = nextPart(passage.text, from, room - labelTokens);
      from += piece.length;
      const numbers = numbersCited(label + piece).filter((number) => number >= 1 && number <= known.length);
      const tokens = (): number =>
        labelTokens + estimateTokens(piece + listOf(numbers.filter((number) => !listed.has(number))));
      if (data && used + tokens() > room) {
        yield part();
        [data, used, listed] = ['', 0, new Set()];
      }
      data += `${label}${piece}\n`;
      used += tokens();
      for (const number of numbers) listed.add(number);
    }
  }
  if (data) yield part();
}
