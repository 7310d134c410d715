/** Which comes first in a date such as `01/02/2024`. */
export type Order = 'day' | 'month';

const TIME = /(?:,? |T)(\d\d?):(\d\d)(:\d\d(?:\.\d+)?)?(?: ?([ap])\.?m\.?)?$/i;
const YEAR_FIRST =
  /^(\d{4})(?:([-/])(\d\d?)\2(\d\d?)|\. ?(\d\d)\. ?(\d\d)\.?| ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일号])$/;
/** With dots and a short year, only `31.12.24` is taken, since `1.2.24` may be a version. */
const YEAR_LAST = /^(?:(\d\d?)([-/]|\. ?)(\d\d?)\2(\d{4})|(\d\d?)(\/)(\d\d?)\/(\d\d)|(\d\d)([-.])(\d\d)\10(\d\d))$/;
const DAY_AND_NAME = /^(\d\d?)(?:st|nd|rd|th|er|\.)?[- ](?:de |of )?(\p{L}{3,10})\.?,?[- ](?:de )?(\d{4}|\d\d)$/u;
const NAME_AND_DAY = /^(\p{L}{3,10})\.?[- ](\d\d?)(?:st|nd|rd|th)?,?[- ](\d{4}|\d\d)$/u;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const LANGUAGES = ['en', 'en-GB', 'de', 'fr', 'es', 'it', 'pt', 'nl'];

interface WrittenDate {
  /** In ISO's form, with its time if it has one. Undefined in an order that gives no real date. */
  day?: string;
  month?: string;
  /** What stands between a day and a month that are both numbers, and come before the year. */
  separator?: string;
  hasShortYear: boolean;
}

export function dateIn(text: string): WrittenDate | undefined {
  const clock = TIME.exec(text);
  const time = clock ? timeOf(clock) : '';
  const date = text.slice(0, clock?.index).replace(WEEKDAY, '');
  const [year, month, day, separator] = partsOf(date) ?? [];
  if (!year || time === undefined) return undefined;
  const [one, other] = [isoOf(year, month, day), separator ? isoOf(year, day, month) : isoOf(year, month, day)];
  if (!one && !other) return undefined;
  return { day: one && one + time, month: other && other + time, separator, hasShortYear: year.length === 2 };
}

/** The year, month and day, taking the day to come first, and the separator if it may not. */
function partsOf(date: string): (string | undefined)[] | undefined {
  const groups = (pattern: RegExp): string[] | undefined => pattern.exec(date)?.slice(1).filter(Boolean);
  const first = groups(YEAR_FIRST);
  if (first) return [first[0], first.at(-2), first.at(-1)];
  const last = groups(YEAR_LAST);
  if (last) return [last[3], last[2], last[0], last[1]?.trim()];
  const named = groups(DAY_AND_NAME);
  if (named) return [named[2], monthOf(named[1]), named[0]];
  const american = groups(NAME_AND_DAY);
  return american && [american[2], monthOf(american[0]), american[1]];
}

function isoOf(year: string, month = '', day = ''): string | undefined {
  const [y, m, d] = [Number(year.padStart(4, '20')), Number(month), Number(day)];
  const isReal = y >= 1000 && y < 3000 && m >= 1 && m <= 12 && d >= 1 && Date.UTC(y, m - 1, d) < Date.UTC(y, m, 1);
  return isReal ? `${y}-${month.padStart(2, '0')}-${day.padStart(2, '0')}` : undefined;
}

function timeOf([, hour, minute, second = '', half]: RegExpExecArray): string | undefined {
  if (Number(hour) > (half ? 12 : 23) || Number(minute) > 59) return undefined;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hour);
  return ` ${String(hours).padStart(2, '0')}:${minute}${second}`;
}

let months: Map<string, string> | undefined;

function monthOf(name = ''): string | undefined {
  months ??= new Map(
    LANGUAGES.flatMap((language) => [...monthNames(language, 'long'), ...monthNames(language, 'short')]),
  );
  return months.get(name.toLowerCase());
}

function monthNames(language: string, month: 'long' | 'short'): [string, string][] {
  const { format } = new Intl.DateTimeFormat(language, { month, timeZone: 'UTC' });
  return Array.from({ length: 12 }, (_, at) => [
    format(Date.UTC(2000, at)).toLowerCase().replace('.', ''),
    `${at + 1}`,
  ]);
}
