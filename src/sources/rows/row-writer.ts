import { fold } from '../../system/text.js';
import type { Document, Span } from '../document.js';

const MAX_ROWS = 1_000_000;
/** SQLite takes 2,000, and fields are added to these. */
const MAX_COLUMNS = 1000;
/** Every row repeats the column names, so a small file can make a long text. */
const MAX_CHARACTERS = 128_000_000;

/** The keys that a record has beside its columns. */
const RESERVED = ['_row', '_quote', '_quotes', '_source', '_evidence', '_conflicts', '_written'];

/** Makes a table's document, row by row. */
export class RowWriter {
  private readonly columns: string[] = [];
  private readonly keys: string[] = [];
  private readonly taken = new Set(RESERVED);
  private text = '';
  private readonly lines: string[] = [];
  private readonly places: Span[] = [];
  private length = 0;

  /** Names become SQL columns, so they differ in more than letter case. One that is changed takes no other's name. */
  addColumns(written: string[]): void {
    if (this.columns.length + written.length > MAX_COLUMNS) throw tooMany(MAX_COLUMNS, 'columns', 'Remove some.');
    const given = new Set(written.map((name) => fold(name.trim())));
    for (const one of written) {
      const stem = one.trim() || `column_${this.columns.length + 1}`;
      const isFree = (name: string): boolean =>
        !this.taken.has(fold(name)) && (name === one.trim() || !given.has(fold(name)));
      let name = stem;
      for (let count = 2; !isFree(name); count++) name = `${stem}_${count}`;
      this.taken.add(fold(name));
      this.columns.push(name);
      this.keys.push(JSON.stringify(name));
    }
  }

  /** Values by the index of their column. The line is written by hand, because an object puts keys such as `2024` first. */
  addRow(number: number, cells: [column: number, value: unknown][]): void {
    const members = cells.map(([column, value]) => `${this.keys[column]}:${JSON.stringify(value)}`);
    this.places.push({ row: number, from: this.length, to: this.write(`{${members.join(',')}}\n`) });
  }

  addProblem(number: number, problem: string): void {
    this.places.push({ row: number, problem, from: this.length, to: this.write('{}\n') });
  }

  document(): Document {
    return { text: this.text + this.lines.join(''), places: this.places, columns: this.columns };
  }

  private write(line: string): number {
    this.length += line.length;
    if (this.places.length === MAX_ROWS) throw tooMany(MAX_ROWS, 'rows', 'Split it.');
    if (this.length > MAX_CHARACTERS) throw tooMany(MAX_CHARACTERS, 'characters as JSON rows', 'Split it.');
    // Joined as they come, because many small strings take several times the memory of their text.
    if (this.lines.push(line) === 1000) this.text += this.lines.splice(0).join('');
    return this.length;
  }
}

function tooMany(limit: number, things: string, advice: string): Error {
  return new Error(`has more than ${limit.toLocaleString('en')} ${things}, which is the limit. ${advice}`);
}
