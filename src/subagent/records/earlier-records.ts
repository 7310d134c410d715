import type { ClosedUnit, UnitHeader } from '../../board/data-file.js';
import type { Evidence } from '../../results/evidence.js';
import type { Fields } from '../../results/fields.js';
import { own, recordsIn } from '../../results/records.js';
import type { Document } from '../../sources/document.js';
import { digestOf } from '../../system/digest.js';
import type { Filled } from './record-form.js';

/** What is known of one row, or one part of a text. */
export interface Known {
  records: Filled[];
  /** The fields that the records have values for. */
  names: string[];
  checks?: Evidence['values'];
  row?: number;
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
  private readonly known = new Map<string, Known>();
  private readonly digests: Record<string, string>;

  constructor(
    private readonly fields: Fields,
    private readonly isMany: boolean,
  ) {
    this.digests = digestsOfFields(fields);
  }

  /** Oldest first. */
  add(units: Iterable<Partial<ClosedUnit>>): this {
    for (const { header, text = '' } of units) if (header?.basis && !header.no_reuse) this.addUnit(header, text);
    return this;
  }

  ofText(basis: string): Known | undefined {
    return this.known.get(basis);
  }

  ofRow(basis: string, input: Record<string, unknown>, row: number): Known | undefined {
    if (this.known.size === 0) return undefined;
    const key = basis + digestOfRow(input);
    return this.known.get(`${key}:${row}`) ?? this.known.get(key);
  }

  /** How many of a table's rows have all their fields. */
  countKnown(basis: string, { text, places }: Document): number {
    const count = Object.keys(this.fields).length;
    return places.filter(
      ({ from, to, number }) => this.ofRow(basis, JSON.parse(text.slice(from, to)), number)?.names.length === count,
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
    for (const [row, { key, records }] of byRow) this.keep(basis + key, { records, names, checks: header.values, row });
    const empty = header.rows === undefined && byRow.size === 0 && this.isMany ? [''] : (header.empty_rows ?? []);
    for (const key of empty) this.keep(basis + key, { records: [], names });
  }

  /** Rows with the same cells may have been given different values, and each keeps its own. */
  private keep(key: string, known: Known): void {
    const first = this.known.get(key);
    this.known.set(first && first.row !== known.row ? `${key}:${known.row}` : key, known);
  }
}
