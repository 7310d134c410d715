import { t } from '../../system/language.js';
import { describePlaces } from '../place.js';
import type { RowWriter } from './row-writer.js';
import type { BodyRow, Survey } from './survey.js';

/** A CSV file, or a sheet. */
export interface Table {
  /** The rows below the header. */
  body: Iterable<BodyRow>;
  /** It has seen all of them. */
  survey: Survey;
  sheet?: string;
  delimiter?: string;
}

/** Cells stay text, and those that a row lacks are empty. Gives the indexes of the writer's columns that it has. */
export function writeTable(writer: RowWriter, { body, survey, sheet, delimiter }: Table): number[] {
  const kept = survey.used.flatMap((isUsed, index) => (isUsed ? [index] : []));
  const columns = writer.shareColumns(kept.map((index) => survey.names[index] ?? ''));
  const names: string[] = [];
  for (const [at, index] of kept.entries()) names[index] = writer.columns[columns[at] ?? 0] ?? '';
  const { rewrites, notices } = survey.spellings.settle(names, delimiter);
  const inSheet = (notice: string): string =>
    sheet === undefined ? notice : t`${describePlaces([{ sheet }])}, ${notice}`;
  writer.notices.push(...[...survey.doubts, ...notices].map(inSheet));
  for (const { number: row, cells, typed, problem } of body) {
    const cellAt = (index: number, at: number): [number, string] => {
      const cell = cells[index] ?? '';
      return [columns[at] ?? 0, typed?.[index] ? cell : (rewrites[index]?.(cell) ?? cell)];
    };
    if (problem) writer.addProblem(row, problem, sheet);
    else writer.addRow(row, kept.map(cellAt), sheet);
  }
  return columns;
}
