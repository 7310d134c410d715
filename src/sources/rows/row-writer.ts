import { t } from '../../system/language.js';
import { fold } from '../../system/text.js';
import type { Document, Span } from '../document.js';
import { MAX_CHARACTERS, tooMany } from '../limits.js';

export const MAX_ROWS = 1_000_000;
/** SQLite takes 2,000, and fields are added to these. */
const MAX_COLUMNS = 1000;

/** The keys that a record has beside its columns. */
const RESERVED = ['_row', '_sheet', '_quote', '_quotes', '_source', '_evidence', '_conflicts', '_written'];

/** Makes a table's document, row by row. */
export class RowWriter {
  readonly columns: string[] = [];
  readonly notices: string[] = [];
  private readonly keys: string[] = [];
  private readonly taken = new Set(RESERVED);
  private text = '';
  private readonly lines: string[] = [];
  private readonly places: Span[] = [];
  private length = 0;

  /** Names become SQL columns, so they differ in more than letter case. One that is changed takes no other's name. */
  addColumns(names: string[]): void {
    const written = names.map(tidyName);
    if (this.columns.length + written.length > MAX_COLUMNS) throw tooMany(MAX_COLUMNS, t`columns`, t`Remove some.`);
    const given = new Set(written.map((name) => fold(name)));
    for (const one of written) {
      const stem = one || `column_${this.columns.length + 1}`;
      const isFree = (name: string): boolean => !this.taken.has(fold(name)) && (name === one || !given.has(fold(name)));
      let name = stem;
      for (let count = 2; !isFree(name); count++) name = `${stem}_${count}`;
      this.taken.add(fold(name));
      this.columns.push(name);
      this.keys.push(JSON.stringify(name));
    }
  }

  /** For one of several tables. Gives the index of each of its columns, which it shares with those of the same name. */
  shareColumns(names: string[]): number[] {
    const own = new RowWriter();
    own.addColumns(names);
    const known = new Map(this.columns.map((name, index) => [fold(name), index]));
    let next = this.columns.length;
    this.addColumns(own.columns.filter((name) => !known.has(fold(name))));
    return own.columns.map((name) => known.get(fold(name)) ?? next++);
  }

  /** Values by the index of their column. The line is written by hand, because an object puts keys such as `2024` first. */
  addRow(row: number, cells: [column: number, value: unknown][], sheet?: string): void {
    const members = cells.map(([column, value]) => `${this.keys[column]}:${JSON.stringify(value)}`);
    const [from, to] = [this.length, this.write(`{${members.join(',')}}\n`)];
    this.places.push(sheet === undefined ? { row, from, to } : { sheet, row, from, to });
  }

  addProblem(row: number, problem: string, sheet?: string): void {
    this.places.push({
      ...(sheet !== undefined && { sheet }),
      row,
      problem,
      from: this.length,
      to: this.write('{}\n'),
    });
  }

  document(): Document {
    const { places, columns, notices } = this;
    return { text: this.text + this.lines.join(''), places, columns, ...(notices.length > 0 && { notices }) };
  }

  private write(line: string): number {
    this.length += line.length;
    if (this.places.length === MAX_ROWS) throw tooMany(MAX_ROWS, t`rows`);
    // Every row repeats the column names, so a small file can make a long text.
    if (this.length > MAX_CHARACTERS) throw tooMany(MAX_CHARACTERS, t`characters as JSON rows`);
    // Joined as they come, because many small strings take several times the memory of their text.
    if (this.lines.push(line) === 1000) this.text += this.lines.splice(0).join('');
    return this.length;
  }
}

/** Without the spaces and line breaks that nobody sees in a header, or could type in a query. */
export function tidyName(name: string): string {
  return name
    .replace(/[\u200b\u2060\ufeff]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}
