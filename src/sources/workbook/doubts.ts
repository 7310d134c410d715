import { t } from '../../system/language.js';
import { describePlaces } from '../place.js';
import { columnName } from './ranges.js';
import type { Sheet } from './sheet.js';
import { recalculate } from './unread.js';

const LONGEST_LIST = 100;

/** Notices of what is read from a sheet, but may not be what a person sees in it. */
export function doubtsOf({ name, hiddenRows, hiddenColumns, zeros, zeroRows }: Sheet): string[] {
  const doubts: string[] = [];
  const add = (where: string, doubt: string): number =>
    doubts.push(t`${describePlaces([{ sheet: name }])}, ${shortened(where)}: ${doubt}`);
  const rows = (numbers: number[]): string => describePlaces(numbers.map((row) => ({ row })));
  if (hiddenRows.length > 0)
    add(rows(hiddenRows), t`hidden or filtered out, and read too. To leave a row out, delete it.`);
  if (hiddenColumns.length > 0)
    add(
      t`column${hiddenColumns.length > 1 ? 's' : ''} ${hiddenColumns.map(columnName).join(', ')}`,
      t`hidden, and read too. To leave a column out, delete it.`,
    );
  if (zeros === 'doubtful' && zeroRows.length > 0)
    add(rows(zeroRows), t`has a formula that is read as 0, which may only stand in for its value. ${recalculate()}`);
  return doubts;
}

/** Cut between its items, since half a number would be another number. */
function shortened(list: string): string {
  return list.length > LONGEST_LIST ? t`${list.slice(0, list.lastIndexOf(',', LONGEST_LIST))} and more` : list;
}
