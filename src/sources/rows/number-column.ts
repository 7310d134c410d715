import { t } from '../../system/language.js';
import { type Mark, numberIn, type WrittenNumber } from './numbers.js';

/** What the rest of the file says of its numbers. */
interface NumberHints {
  /** The marks that other columns are sure to have. */
  marks: Set<Mark>;
  delimiter?: string;
}

/** What a column's cells show when they are read with one mark. */
class Reading {
  fits = true;
  /** A cell that reading it so would change. */
  changed?: string;
  hasFraction = false;
  hasGroups = false;
  hasLedger = false;
  isQuantity = false;
  /** A cell has a fraction that could not be the second item of a list, as in `1,05`. */
  hasSureFraction = false;
  allHaveCents = true;
  allAscend = true;
  /** Of the digits before the mark, with their groups. */
  readonly lengths = new Set<number>();

  add(written: string, number?: WrittenNumber): void {
    if (!number) this.fits = false;
    if (!number) return;
    const { plain, whole, fraction, isQuantity, isLedger } = number;
    const hasGroups = /\D/.test(whole);
    if (plain !== written) this.changed ??= written;
    this.hasFraction ||= fraction !== '';
    this.hasGroups ||= hasGroups;
    this.hasLedger ||= isLedger;
    this.isQuantity ||= isQuantity;
    this.hasSureFraction ||= fraction !== '' && (hasGroups || isQuantity || whole === '0' || fraction[0] === '0');
    this.allHaveCents &&= fraction.length === 2;
    this.allAscend &&= fraction === '' || Number(whole) < Number(fraction);
    this.lengths.add(whole.length);
  }
}

/** Finds, from all cells of a column, whether they are numbers and which mark they have. */
export class NumberColumn {
  /** Every cell is a number with one mark or the other. */
  fits = true;
  /** For each mark, a cell that is no number with it. */
  private readonly against: Partial<Record<Mark, string>> = {};
  private readonly readings = { '.': new Reading(), ',': new Reading() };
  /** A cell that is another number with each mark, such as `1,234`. */
  private twofold?: string;

  /** The mark that the column shows by itself. */
  get sureMark(): Mark | undefined {
    const { '.': point, ',': comma } = this.readings;
    if (point.fits === comma.fits) return undefined;
    if (point.fits) return point.hasFraction || point.hasGroups ? '.' : undefined;
    return comma.hasSureFraction || (comma.allHaveCents && !comma.allAscend) ? ',' : undefined;
  }

  /** `text` is the cell in ASCII's digits and signs. */
  see(text: string, written: string): void {
    const { '.': point, ',': comma } = this.readings;
    const one = point.fits ? numberIn(text, '.') : undefined;
    const other = comma.fits ? numberIn(text, ',') : undefined;
    if (!one) this.against['.'] ??= written;
    if (!other) this.against[','] ??= written;
    if (!one && !other) this.fits = (numberIn(text, '.') ?? numberIn(text, ',')) !== undefined;
    point.add(written, one);
    comma.add(written, other);
    if (one && other && one.plain !== other.plain) this.twofold ??= written;
  }

  /** The mark to rewrite the cells with, or why they are ambiguous, or nothing if they are to stay. */
  settle({ marks, delimiter }: NumberHints): { mark?: Mark; doubt?: string } {
    const { '.': point, ',': comma } = this.readings;
    const [usual] = marks.size === 1 ? marks : [];
    const { twofold } = this;
    if (!this.fits) return {};
    if (!point.fits && !comma.fits)
      return {
        doubt: t`"${this.against['.']}" has a decimal comma and "${this.against[',']}" a point, so the column is kept as written. If it holds numbers, save all with a decimal point.`,
      };
    if (point.fits && comma.fits && twofold) {
      if (usual) return this.rewrittenWith(usual);
      // Where nothing speaks of decimal commas, `1.234` is as a clean file has it.
      if (!comma.hasFraction && delimiter !== ';' && !marks.has(',')) return this.rewrittenWith('.');
      const [large, small] = [twofold.replace(/[.,]/, ''), twofold.replace(',', '.')];
      return {
        doubt: t`"${twofold}" may be ${large} or a fraction, so the column is kept as written. Save it with no thousands separator, and with a decimal point, as in ${large} or ${small.replace(/\d+$/, '$&0')}.`,
      };
    }
    if (point.fits) return this.rewrittenWith('.');
    const isDecimal = this.sureMark === ',' || usual === ',' || (delimiter === ';' && !marks.has('.'));
    if (isDecimal || !comma.hasFraction || comma.hasGroups) return this.rewrittenWith(',');
    if (usual === '.' && delimiter !== ';') return {};
    return {
      doubt: t`"${comma.changed}" may be a list or have a decimal comma, so the column is kept as written. If it holds numbers, save them with a decimal point.`,
    };
  }

  private rewrittenWith(mark: Mark): { mark?: Mark } {
    const { changed, hasFraction, hasGroups, hasLedger, isQuantity, lengths } = this.readings[mark];
    if (changed === undefined) return {};
    if (hasFraction || isQuantity) return { mark };
    if (hasLedger && !hasGroups) return {};
    // Phone numbers, addresses and ids are grouped too, but are all long, or all of one length.
    const isCode = /\d[.\s]\d/.test(changed) && (Math.min(...lengths) > 7 || (lengths.size === 1 && !this.twofold));
    return isCode ? {} : { mark };
  }
}
