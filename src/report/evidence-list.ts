import { isAbsolute } from 'node:path';
import { cellOf, type TableRecord, type ValueEvidence } from '../results/table.js';
import { clip } from '../system/text.js';
import { valueText } from './cells.js';
import { linkTo } from './reference-list.js';
import { type Sheet, sourceOf } from './sheets.js';
import { literal } from './table.js';
import { type Words, withPlace } from './words.js';

/** A model may quote a whole page. The data file and JSON have all of it. */
const QUOTE_LENGTH = 300;

/** A Markdown list of what each record's values rest on. Fields that share a quotation share a line. */
export function* evidenceLines(sheets: Sheet[], words: Words, output: string): Generator<string> {
  for (const sheet of sheets) {
    let previous: string | undefined;
    for (const record of sheet.records) {
      const byQuote = new Map<string, string[]>();
      for (const [name, evidence] of Object.entries(record.evidence ?? {})) {
        const [quoted, value] = [quotation(evidence, words), named(name, cellOf(record, name), words)];
        if (!byQuote.get(quoted)?.push(value)) byQuote.set(quoted, [value]);
      }
      if (byQuote.size === 0) continue;
      const place = placeOf(sheet, record, words, output);
      const lines = Array.from(byQuote, ([quoted, values]) => `  - ${values.join('; ')} — ${quoted}\n`);
      yield (place === previous ? '' : `- ${place}\n`) + lines.join('');
      previous = place;
    }
  }
}

/** A Markdown list of the values on which the parts of a source differ. */
export function* conflictLines(sheets: Sheet[], words: Words, output: string): Generator<string> {
  for (const sheet of sheets) {
    for (const record of sheet.records) {
      for (const [name, others] of Object.entries(record.conflicts ?? {})) {
        const rivals = others.map(
          ({ value, ...evidence }) => `${literal(valueText(value, words))} — ${quotation(evidence, words)}`,
        );
        const kept = named(name, cellOf(record, name), words);
        yield `- ${placeOf(sheet, record, words, output)}, ${words.against(kept, rivals.join('; '))}\n`;
      }
    }
  }
}

/** A Markdown list of the values that a person has corrected. */
export function* correctionLines(sheets: Sheet[], words: Words, output: string): Generator<string> {
  for (const sheet of sheets) {
    for (const record of sheet.records) {
      for (const [name, { value }] of Object.entries(record.corrected ?? {})) {
        const was = words.correctedFrom(value === null ? words.noValue : literal(valueText(value, words)));
        yield `- ${placeOf(sheet, record, words, output)}, ${named(name, cellOf(record, name), words)}${was}\n`;
      }
    }
  }
}

function named(name: string, value: unknown, words: Words): string {
  return `**${literal(name)}**${words.colon}${literal(valueText(value, words))}`;
}

function quotation({ quote, outcome, ...found }: Partial<ValueEvidence>, words: Words): string {
  if (!quote) return `${outcome === 'missing' ? '⚠️ ' : ''}${words.noQuote}`;
  const place = literal(withPlace('', found, words));
  const note = outcome === 'found' ? place && `(${place})` : words[outcome ?? 'unchecked'];
  return `“${literal(clip(quote, QUOTE_LENGTH))}” ${note}`.trimEnd();
}

function placeOf(sheet: Sheet, record: TableRecord, words: Words, output: string): string {
  const { source = '' } = record;
  const place = literal(withPlace('', record, words));
  const name = sourceOf(sheet, record) || sheet.name;
  return `${isAbsolute(source) ? linkTo({ source }, output, name) : literal(name)}${place && `, ${place}`}`;
}
