import type { DocumentWriter } from '../document-writer.js';
import { comment, pictureMark, repeated, tableRow } from '../markup.js';
import { imageOf } from '../pictures/images.js';
import { valueInHeader, widthOf } from '../rows/header.js';
import { doubtsOf } from './doubts.js';

import { drawingsOf } from './drawings.js';
import { Grid, type GridRow, isBanner, spreadOut } from './grid.js';
import { Sheet } from './sheet.js';
import { headerOf } from './sheet-header.js';
import { hasEmbeddedFile, noSavedValue, objectInCell, unreadEmbedded } from './unread.js';
import type { SheetEntry, Workbook } from './workbook.js';

/** `\f` stands for a page's number. */
const MARGIN_CODES: Record<string, string> = { '&&': '&', '&L': '\n', '&C': '\n', '&R': '\n', '&P': '\f', '&N': '\f' };

/** Gives the numbers of the header's rows. A sheet that holds nothing is left out. */
export async function writeSheetText(writer: DocumentWriter, workbook: Workbook, entry: SheetEntry): Promise<number[]> {
  const { archive } = workbook;
  const sheet = await Sheet.read(workbook, entry);
  const grid = new Grid(sheet);
  const header = headerOf(grid);
  const whole = { sheet: entry.name };
  let label = `[sheet "${entry.name}"${entry.isHidden ? ', hidden' : ''}]\n`;
  const add = (text: string, row?: number): void => {
    writer.add(text, { place: row ? { sheet: entry.name, row } : whole, label, isNextLine: !label });
    label = '';
  };
  for (const row of grid) {
    add(lineOf(row, row.number < (header?.rows[0] ?? 0)), row.number);
    for (const { isFormula } of row.unread)
      writer.addGap(isFormula ? noSavedValue() : objectInCell(), { ...whole, row: row.number });
  }
  const drawings = await drawingsOf(archive, sheet.relations);
  const hasText = header !== undefined || drawings.some(({ kind }) => kind === 'text');
  for (const drawn of drawings) {
    if (drawn.kind !== 'picture') add(drawn.text);
    else if (hasText && !drawn.isLarge) add(pictureMark(drawn.description));
    else {
      const { part, description } = drawn;
      const draw = async () => imageOf(await archive.bytes(part));
      add(
        writer.picture(
          { id: part, draw },
          { place: whole, description, isOptional: hasText && description.trim() !== '' },
        ),
      );
    }
  }
  for (const text of new Set([...sheet.margins].map(marginText))) if (text) add(`[printed on each page: ${text}]`);
  if (hasEmbeddedFile(sheet)) writer.addGap(unreadEmbedded(), whole);
  for (const doubt of doubtsOf(sheet)) writer.addNotice(doubt);
  return header && !valueInHeader(header.names) ? header.rows : [];
}

function lineOf(row: GridRow, isTitle: boolean): string {
  const cells = (isTitle ? row.cells : spreadOut(row, repeated)).map((text, at) => {
    const [url, comments] = [row.links[at], row.comments[at]];
    const linked = url ? `[${text.trim()}](${url})` : text;
    return comments ? [linked, ...comments.map((one) => comment(one.text, one.author))].join(' ') : linked;
  });
  return tableRow(isTitle || isBanner(row) ? cells.slice(0, widthOf({ cells })) : cells);
}

/** Without its codes for fonts and fields. It is empty if all that it does is number the pages. */
function marginText(coded: string): string {
  const text = coded
    .slice(0, 1000)
    .replace(/&(?:"[^"]*"|K[\dA-Fa-f+-]{6}|\d+|.)/g, (code) => MARGIN_CODES[code] ?? '')
    .replace(/(?:\p{L}+ )?\f(?: ?(?:\p{L}+|\/) ?\f)?/gu, '');
  return /[\p{L}\d]/u.test(text) ? text.replace(/\s+/g, ' ').trim() : '';
}
