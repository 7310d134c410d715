import { t } from '../../system/language.js';
import type { Unread } from '../document.js';
import { DocumentWriter } from '../document-writer.js';
import type { Reader } from '../reader.js';
import { noHeader } from '../rows/header.js';
import { RowWriter } from '../rows/row-writer.js';
import { type Table, writeTable } from '../rows/table.js';
import { sheetTable } from '../workbook/sheet-rows.js';
import { writeSheetText } from '../workbook/sheet-text.js';
import { openWorkbook } from '../workbook/workbook.js';

export const xlsxDocument: Reader = async (bytes, context) => {
  const workbook = await openWorkbook(bytes, context);
  const writer = new DocumentWriter(context);
  const headers = new Map<string | undefined, number[]>();
  for (const sheet of workbook.sheets) headers.set(sheet.name, await writeSheetText(writer, workbook, sheet));
  const document = await writer.finish();
  for (const span of document.places) if (headers.get(span.sheet)?.includes(span.row ?? 0)) span.heading = true;
  return document;
};

/** The rows of every sheet, each under its own header. */
export const xlsxRows: Reader = async (bytes, context) => {
  const workbook = await openWorkbook(bytes, context);
  const writer = new RowWriter();
  const gaps: Unread[] = [];
  const rowless: Table[] = [];
  const read: { name: string; columns: number[] }[] = [];
  for (const sheet of workbook.sheets) {
    const { table, hasRows, ...found } = await sheetTable(workbook, sheet);
    gaps.push(...found.gaps);
    writer.notices.push(...found.notices);
    if (table && hasRows) read.push({ name: sheet.name, columns: writeTable(writer, table) });
    else if (table) rowless.push(table);
  }
  const first = new Set(read[0]?.columns);
  const unlike = read.find(({ columns }) => !columns.some((column) => first.has(column)));
  if (unlike)
    writer.notices.push(
      t`sheet "${unlike.name}": shares no column with sheet "${read[0]?.name}", and the rows of both are read. To read only one, name the sheet.`,
    );
  // As in a CSV file, a header alone still names the columns.
  const only = writer.columns.length === 0 ? rowless.shift() : undefined;
  if (only) writeTable(writer, only);
  if (writer.columns.length === 0 && gaps.length === 0) throw new Error(noHeader());
  for (const { sheet } of rowless)
    writer.notices.push(
      t`sheet "${sheet}": has no row below its header, and is left out. If that is data, add a row of names above it.`,
    );
  return { ...writer.document(), ...(gaps.length > 0 && { gaps }) };
};
