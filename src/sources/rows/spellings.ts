import { t } from '../../system/language.js';
import { DateColumn, isoDate } from './date-column.js';
import { NumberColumn } from './number-column.js';
import { numberIn } from './numbers.js';
import { isPlaceholder, isTotal } from './placeholders.js';

/** No number or date is longer. */
const LONGEST = 60;
/** Names of columns whose cells only look like numbers. */
const CODE_NAME =
  /\b(?:ids?|codes?|zip|plz|sku|isbn|iban|ip|(?:tele)?phone|tel|telefon|fax|mobile|tags|list|sections?|versions?|release|build)$|^(?:id|phone|version)\b|(?:编号|电话|版本)$/;
const VERSION_NAME = /\b(?:versions?|build|ids?)$|版本$/;
const DATE_NAME = /\b(?:date|datum|fecha)\b|日期/;

class Column {
  readonly numbers = new NumberColumn();
  readonly dates = new DateColumn();
  /** The first cell, as long as all are what a spreadsheet makes of a date that has lost its format. */
  serial?: string | false;
}

interface Settled {
  /** By column, for those that need one. It gives back a placeholder as it is. */
  rewrites: (((cell: string) => string) | undefined)[];
  notices: string[];
}

/** Brings a table's numbers and dates to one spelling. It decides for a whole column, once it has seen every cell. */
export class Spellings {
  private readonly columns: Column[] = [];

  /** A cell that `isTyped` is stored as a number or a date, and says nothing of how the others are spelled. */
  see(index: number, cell: string, isTyped = false): void {
    this.columns[index] ??= new Column();
    const column = this.columns[index];
    const { numbers, dates } = column;
    if (!numbers.fits && !dates.fits) return;
    const written = cell.trim();
    const text = written.length > LONGEST ? 'text' : inAscii(written);
    if (!/^\d/.test(text) && (text === '' || isPlaceholder(text) || isTotal(text))) return;
    if (numbers.fits && !isTyped) numbers.see(text, written);
    if (dates.fits && !isTyped) dates.see(text, written);
    if (column.serial !== false) column.serial = /^[34]\d{4}(?:\.\d+)?$/.test(text) && (column.serial ?? text);
  }

  settle(names: string[], delimiter?: string): Settled {
    const words = names.map((name) =>
      name
        .replace(/(?<=[a-z])(?=[A-Z])|[_.#-]/g, ' ')
        .trim()
        .toLowerCase(),
    );
    const isCode = (index: number): boolean => CODE_NAME.test(words[index] ?? '');
    const marks = new Set(
      this.columns.flatMap(({ numbers }, index) => (isCode(index) ? [] : (numbers.sureMark ?? []))),
    );
    const orders = new Set(this.columns.flatMap(({ dates }) => dates.sureOrders));
    const notices: string[] = [];
    const rewrites = this.columns.map(({ numbers, dates, serial }, index) => {
      const { mark, doubt: ofNumbers } = isCode(index) ? {} : numbers.settle({ marks, delimiter });
      const { order, doubt: ofDates } = VERSION_NAME.test(words[index] ?? '') ? {} : dates.settle(orders);
      const ofSerials =
        serial &&
        DATE_NAME.test(words[index] ?? '') &&
        t`"${serial}" may be a spreadsheet's number for a date, and is kept as written. Format the column as dates, and save it again.`;
      const doubt = ofNumbers ?? ofDates ?? ofSerials;
      if (doubt) notices.push(t`column "${names[index]}": ${doubt}`);
      if (mark) return (cell: string) => numberIn(inAscii(cell.trim()), mark)?.plain ?? cell;
      return order && ((cell: string) => isoDate(inAscii(cell.trim()), order) ?? cell);
    });
    return { rewrites, notices };
  }
}

/** Not NFKC, which would make 102 of 10². */
function inAscii(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return text
    .replace(/[！-～]/g, (wide) => wide.normalize('NFKC'))
    .replace(/[^\S\r\n]/g, ' ')
    .replace(/[−–]/g, '-')
    .replaceAll('’', "'");
}
