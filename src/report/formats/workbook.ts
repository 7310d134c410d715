import { type Counts, cellText } from '../../results/table.js';
import { clip, oneLine } from '../../system/text.js';
import { valueText } from '../cells.js';
import { inLargePieces } from '../output-file.js';
import type { Grid } from '../sheets.js';
import type { Words } from '../words.js';

/** Excel's own limits. */
const MAX_CELL = 32_767;
const MAX_ROWS = 1_048_576;
const MAX_COLUMNS = 16_384;
const MAX_SHEET_NAME = 31;
const END_OF_ROWS = '</sheetData>';
/** Markup, what XML cannot hold, and text that would pass for the `_x001B_` in which such characters are written. */
const NEEDS_ESCAPE = /[&<>\r]|(?![\t\n])[\p{Cc}\p{Cs}\ufffe\uffff]|_(?=x[\dA-Fa-f]{4}_)/gu;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\r': '&#13;' };

/**
 * An .xlsx file with a sheet for each grid. Text is stored as text, so no cell is a formula. write-excel-file holds a
 * sheet in memory many times over, so it makes the workbook with no rows, and they are streamed into that.
 */
export async function* asWorkbook(grids: Grid[], onCut: (grid: Grid) => void): AsyncGenerator<Uint8Array> {
  const [{ default: writeXlsx }, fflate] = await Promise.all([import('write-excel-file/node'), import('fflate')]);
  const taken = new Set(['history']);
  const sheets = grids.map((grid) => ({
    sheet: sheetName(grid.name, taken),
    data: [[{ value: '-', fontWeight: 'bold' as const }]],
    columns: widthsOf(grid).map((width) => ({ width })),
    stickyRowsCount: 1,
  }));
  const ready: Uint8Array[] = [];
  const zip = new fflate.Zip((error, chunk) => {
    if (error) throw error;
    ready.push(chunk);
  });
  for (const [path, bytes] of Object.entries(fflate.unzipSync(await writeXlsx(sheets).toBuffer()))) {
    const entry = new fflate.ZipDeflate(path);
    // The same results give the same file.
    entry.mtime = new Date(2000, 0);
    zip.add(entry);
    const grid = grids[Number(/worksheets\/sheet(\d+)\.xml$/.exec(path)?.[1]) - 1];
    const xml = fflate.strFromU8(bytes);
    for (const piece of grid ? inLargePieces(filled(xml, grid, () => onCut(grid))) : [xml]) {
      entry.push(Buffer.from(piece));
      yield* ready.splice(0);
    }
    entry.push(new Uint8Array(), true);
  }
  zip.end();
  yield* ready;
}

/** One grid for all the counts, if there are any. */
export function countsGrid(counts: Counts[], words: Words): Grid[] {
  const rows = (): unknown[][] =>
    counts.flatMap(({ table, field, values }) =>
      values.map(({ value, count }) => [table, field, value ?? valueText(value, words), count]),
    );
  return counts.length > 0 ? [{ name: words.counts, header: ['table', 'field', 'value', 'count'], rows }] : [];
}

/** The sheet with the grid in place of its one cell, whose style the header takes. */
function* filled(xml: string, grid: Grid, onCut: () => void): Generator<string> {
  const bold = /<c [^>]*?( s="\d+")/.exec(xml)?.[1];
  let number = 0;
  function rowOf(cells: unknown[], style = ''): string {
    number++;
    if (cells.length > MAX_COLUMNS) onCut();
    const written = cells.slice(0, MAX_COLUMNS).map((cell, column) => {
      const start = `<c r="${columnName(column)}${number}"${style}`;
      if (typeof cell === 'boolean') return `${start} t="b"><v>${Number(cell)}</v></c>`;
      // Excel keeps 15 digits, so a longer whole number, such as an id, is text.
      if (typeof cell === 'number' && Math.abs(cell) < 1e15) return `${start}><v>${cell}</v></c>`;
      const text = cellText(cell);
      if (text.length > MAX_CELL) onCut();
      return text && `${start} t="inlineStr"><is><t xml:space="preserve">${escaped(clip(text, MAX_CELL))}</t></is></c>`;
    });
    return `<row r="${number}">${written.join('')}</row>`;
  }
  yield xml.slice(0, xml.indexOf('<row ')) + rowOf(grid.header, bold);
  for (const row of grid.rows()) {
    if (number === MAX_ROWS) {
      onCut();
      break;
    }
    yield rowOf(row);
  }
  yield xml.slice(xml.indexOf(END_OF_ROWS));
}

function escaped(text: string): string {
  const code = (mark: string): string => mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  return text.replace(NEEDS_ESCAPE, (mark) => ENTITIES[mark] ?? `_x${code(mark)}_`);
}

function columnName(index: number): string {
  return (index >= 26 ? columnName(Math.floor(index / 26) - 1) : '') + String.fromCharCode(65 + (index % 26));
}

/** In characters, going by the first rows. */
function widthsOf({ header, rows }: Grid): number[] {
  let widths = header.slice(0, MAX_COLUMNS).map((name) => name.length);
  let seen = 0;
  for (const row of rows()) {
    widths = widths.map((width, column) => Math.max(width, cellText(row[column]).length));
    if (++seen === 100) break;
  }
  return widths.map((width) => Math.min(60, Math.max(8, width) + 2));
}

/** Excel refuses some characters in a name, and two names that differ only in case. */
function sheetName(wanted: string, taken: Set<string>): string {
  const plain = oneLine(wanted).replace(/[[\]/\\:*?']/g, '_') || '_';
  let name = clip(plain, MAX_SHEET_NAME);
  for (let count = 2; taken.has(name.toLowerCase()); count++)
    name = `${clip(plain, MAX_SHEET_NAME - ` ${count}`.length)} ${count}`;
  taken.add(name.toLowerCase());
  return name;
}
