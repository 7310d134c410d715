const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
const LATIN = 'abcdefghijklmnopqrstuvwxyz';
const ALPHABETS = new Map([
  ['lowerLetter', LATIN],
  ['upperLetter', LATIN.toUpperCase()],
  ['russianLower', 'абвгдежзиклмнопрстуфхцчшщыэюя'],
  ['russianUpper', 'АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ'],
]);
/** Larger numbers are written in digits, since letters would grow with them. */
const LARGEST_SPELLED = 3999;

/** A list's number, in a format as Word names it. Any other format gives the same number in digits. */
export function numeral(number: number, format: string): string {
  if (format === 'none') return '';
  if (format === 'decimalZero') return String(number).padStart(2, '0');
  if (number < 1 || number > LARGEST_SPELLED) return String(number);
  if (format === 'lowerRoman') return roman(number);
  if (format === 'upperRoman') return roman(number).toUpperCase();
  if (format === 'ordinal')
    return number + (Math.floor(number / 10) % 10 === 1 ? 'th' : (['th', 'st', 'nd', 'rd'][number % 10] ?? 'th'));
  const letters = ALPHABETS.get(format);
  // After z come aa, bb and cc.
  return letters?.charAt((number - 1) % letters.length).repeat(Math.ceil(number / letters.length)) ?? String(number);
}

/** After z come aa, ab and ac. */
export function columnLetters(number: number): string {
  return number < 1 ? '' : columnLetters(Math.floor((number - 1) / 26)) + LATIN.charAt((number - 1) % 26);
}

function roman(number: number): string {
  let [text, left] = ['', number];
  for (const [letters, value] of ROMAN) {
    text += letters.repeat(Math.floor(left / value));
    left %= value;
  }
  return text;
}
