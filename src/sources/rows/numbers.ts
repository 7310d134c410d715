/** The mark before a number's fraction. */
export type Mark = '.' | ',';

const UNIT = String.raw`[A-Z]{0,2}\p{Sc}|%|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|SEK|NOK|DKK|PLN|CZK|kr\.?|zł|Kč|元|円|[km]?g|[kcm]?m|m?l|kWh|°[CF]`;
const SIMPLE = /^-?(0|[1-9]\d*)(?:([.,])(\d+))?$/;
const PARTS = new RegExp(
  String.raw`^(\()?([-+])?((?:${UNIT}) ?)?(-)?(\d(?:[\d.,' ]*\d)?)(?:[eE]([-+]\d{1,3}))?(-)?( ?(?:${UNIT}))?(\))?$`,
  'u',
);
/** A leading zero marks a code. Groups are of three digits or, in India, of two and then three. */
const DIGITS: Record<Mark, RegExp> = {
  '.': /^(0|[1-9]\d*|[1-9]\d{0,2}([,' ])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}(?=\.))(?:\.(\d+))?$/,
  ',': /^(0|[1-9]\d*|[1-9]\d{0,2}([.' ])\d{3}(?:\2\d{3})*)(?:,(\d+))?$/,
};
/** From here on, a spreadsheet shows a long id with an exponent, and its last digits are lost. */
const LOSSY_EXPONENT = 11;

export interface WrittenNumber {
  /** With a decimal point and no groups. Its unit stays. */
  plain: string;
  /** As written. */
  whole: string;
  fraction: string;
  /** It has a minus sign, a unit or an exponent, as no code or list does. */
  isQuantity: boolean;
  /** It is negative by brackets or a sign at its end, which may also be a note's number or a grade. */
  isLedger: boolean;
}

/** Undefined if the text is no number with this mark. */
export function numberIn(text: string, mark: Mark): WrittenNumber | undefined {
  // Most numbers are as simple as this, and are read several times as fast.
  const simple = SIMPLE.exec(text);
  if (simple && (simple[2] ?? mark) === mark) {
    const plain = mark === ',' ? text.replace(',', '.') : text;
    return { plain, whole: simple[1] ?? '', fraction: simple[3] ?? '', isQuantity: text[0] === '-', isLedger: false };
  }
  const [, open, sign = '', before = '', minus, digits = '', power, last, after = '', close] = PARTS.exec(text) ?? [];
  const [, whole, group, fraction = ''] = DIGITS[mark].exec(digits) ?? [];
  if (!whole || !open !== !close || [open, sign, minus, last].filter(Boolean).length > 1) return undefined;
  // A phone number.
  if (sign === '+' && group && !fraction) return undefined;
  if (power && (Number(power) >= LOSSY_EXPONENT || Number(power) < -20 || whole.length > 1)) return undefined;
  const bare = whole.replace(/\D/g, '') + (fraction && `.${fraction}`);
  const isLedger = Boolean(open || last);
  return {
    plain: (isLedger || minus ? '-' : sign) + before + (power ? decimalOf(Number(`${bare}e${power}`)) : bare) + after,
    whole,
    fraction,
    isQuantity: Boolean(sign === '-' || minus || before || after || power),
    isLedger,
  };
}

/** To the 15 digits that a spreadsheet keeps. Only a very large or small number has an exponent. */
export function decimalOf(value: number): string {
  const text = String(Number(value.toPrecision(15)));
  const [, sign, digits, power] = /^(-?)([\d.]+)e-(1?\d)$/.exec(text) ?? [];
  return digits ? `${sign}0.${'0'.repeat(Number(power) - 1)}${digits.replace('.', '')}` : text;
}
