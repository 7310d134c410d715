import { t } from '../../system/language.js';
import { dateIn, type Order } from './dates.js';

const ISO = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.+Z-]*)?$/;
const cure = (): string => t`so the column is kept as written. Save its dates as year-month-day, as in 2024-12-31.`;

/** Finds, from all cells of a column, whether they are dates and whether the day or the month comes first. */
export class DateColumn {
  fits = true;
  private isChanged = false;
  /** For each order, a cell that can be read in no other. */
  private readonly proof: Partial<Record<Order, string>> = {};
  private twofold?: string;
  private shortYear?: string;
  private hasOnlyDots = true;

  /** The orders that the column shows by itself. Dots say nothing of how another column's slashes are meant. */
  get sureOrders(): Order[] {
    return this.fits && !this.hasOnlyDots ? (Object.keys(this.proof) as Order[]) : [];
  }

  see(text: string, written: string): void {
    if (text === written && ISO.test(text)) return;
    const date = dateIn(text);
    if (!date) this.fits = false;
    if (!date) return;
    this.isChanged = true;
    if (date.hasShortYear) this.shortYear ??= written;
    if (date.separator && date.separator !== '.') this.hasOnlyDots = false;
    if (!date.day || !date.month) this.proof[date.day ? 'day' : 'month'] ??= written;
    else if (date.day !== date.month) this.twofold ??= written;
  }

  /** The order to rewrite the cells in, or why they are ambiguous, or nothing if they are to stay. */
  settle(orders: Set<Order>): { order?: Order; doubt?: string } {
    const { proof, twofold, shortYear } = this;
    if (!this.fits || !this.isChanged) return {};
    if (shortYear) return { doubt: t`"${shortYear}" has a year of two digits, ${cure()}` };
    if (proof.day && proof.month)
      return { doubt: t`"${proof.day}" has the day first and "${proof.month}" the month, ${cure()}` };
    if (proof.month) return { order: 'month' };
    // Those who write dots put the day first.
    if (proof.day || !twofold || this.hasOnlyDots) return { order: 'day' };
    const [order] = orders.size === 1 ? orders : [];
    return order ? { order } : { doubt: t`"${twofold}" may have the day or the month first, ${cure()}` };
  }
}

/** Undefined if the cell is no date. */
export function isoDate(text: string, order: Order): string | undefined {
  return ISO.test(text) ? text : dateIn(text)?.[order];
}
