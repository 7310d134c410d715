import type { ClosedUnit, UnitHeader } from '../../board/data-file.js';
import type { Evidence } from '../../results/evidence.js';
import type { Fields } from '../../results/fields.js';
import { own, recordsIn } from '../../results/records.js';
import type { Document } from '../../sources/document.js';
import { digestOf } from '../../system/digest.js';
import { redact } from '../../system/secrets.js';
import type { Filled } from './record-form.js';

/** What is known of one row, or one part of a text. */
export interface Known {
  records: Filled[];
  /** The fields that the records have values for. */
  names: string[];
  checks?: Evidence['values'];
}

/** What one run knows of the rows that have the same cells. They may have been given different values. */
interface Entry {
  run: number;
  source: string;
  row?: number;
  known: Known;
  /** The others by source and row, and each source's first by source alone. */
  twins?: Map<string, Known>;
}

export function digestsOfFields(fields: Fields): Record<string, string> {
  return Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, digestOf(JSON.stringify(field))]));
}

/** A row is known by its cells, wherever it now stands. */
export function digestOfRow(input: Record<string, unknown>): string {
  return digestOf(JSON.stringify(input));
}

/** The values that earlier runs have paid for, with a person's corrections, so that only new rows and fields cost. */
export class EarlierRecords {
  private readonly entries = new Map<string, Entry>();
  private run = 0;
  private readonly digests: Record<string, string>;

  constructor(
    private readonly fields: Fields,
    private readonly isMany: boolean,
  ) {
    this.digests = digestsOfFields(fields);
  }

  /** One run's units. What a later run knows replaces what an earlier one did. */
  add(units: Iterable<Partial<ClosedUnit>>): void {
    this.run++;
    for (const { header, text = '' } of units) if (header?.basis && !header.no_reuse) this.addUnit(header, text);
  }

  ofText(basis: string): Known | undefined {
    return this.entries.get(basis)?.known;
  }

  ofRow(basis: string, input: Record<string, unknown>, source: string, row: number): Known | undefined {
    const entry = this.entries.size > 0 ? this.entries.get(basis + digestOfRow(input)) : undefined;
    return entry?.twins?.get(`${redact(source)}:${row}`) ?? entry?.twins?.get(redact(source)) ?? entry?.known;
  }

  /** How many of a table's rows have all their fields. */
  countKnown(basis: string, { location, text, places }: Document & { location: string }): number {
    const count = Object.keys(this.fields).length;
    return places.filter(
      ({ from, to, row = 0 }) =>
        this.ofRow(basis, JSON.parse(text.slice(from, to)), location, row)?.names.length === count,
    ).length;
  }

  private addUnit({ basis = '', field_digests: made = {}, ...header }: UnitHeader, text: string): void {
    const same = Object.entries(this.fields).filter(([name]) => own(made, name) === this.digests[name]);
    const names = same.map(([name]) => name);
    // With another field, a text may hold other records.
    if (names.length < (this.isMany ? Object.keys(this.fields).length : 1)) return;
    const byRow = new Map<number | undefined, { key: string; records: Filled[] }>();
    for (const record of recordsIn(text, Object.fromEntries(same))) {
      if ('problem' in record) {
        if (header.rows === undefined) return;
        continue;
      }
      const { row, values, quotes } = record;
      const input = Object.fromEntries(Object.entries(record.input).filter(([key]) => !Object.hasOwn(made, key)));
      const entry = byRow.get(row) ?? { key: header.rows === undefined ? '' : digestOfRow(input), records: [] };
      entry.records.push({ values, quotes });
      byRow.set(row, entry);
    }
    const { source = '', values: checks } = header;
    for (const [row, { key, records }] of byRow) this.keep(basis + key, { records, names, checks }, source, row);
    const empty = header.rows === undefined && byRow.size === 0 && this.isMany ? [''] : (header.empty_rows ?? []);
    for (const key of empty) this.keep(basis + key, { records: [], names }, source);
  }

  private keep(key: string, known: Known, source: string, row?: number): void {
    const first = this.entries.get(key);
    if (first?.run !== this.run || (first.source === source && first.row === row))
      return void this.entries.set(key, { run: this.run, source, row, known });
    first.twins ??= new Map([[first.source, first.known]]);
    first.twins.set(`${source}:${row}`, known);
    if (!first.twins.has(source)) first.twins.set(source, known);
  }
}
