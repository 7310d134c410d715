import type { Token } from 'numfmt';

const DAY = 86_400_000;
/** The serial numbers of 1970-01-01, in the two systems. */
const [EPOCH_1900, EPOCH_1904] = [25_569, 24_107];
const YEAR_10000 = Date.UTC(10_000, 0);

type Writer = (value: number, stored: string) => string;

/** Writes ISO's form, whatever the format's. A time that the format hides is kept. `otherwise` writes what is no date. */
export function dateFormat(tokens: Token[], is1904: boolean, otherwise: Writer): Writer {
  const letters = tokens.map(({ type, value }) => (/^(?:DATETIME|DURATION)$/.test(type) ? value : '')).join(' ');
  const isDuration = tokens.some(({ type }) => type === 'DURATION');
  const hasTime = isDuration || /[hs]/i.test(letters);
  const hasDate = !isDuration && (!hasTime || /[ydeb]|mmm/i.test(letters));
  const [hasSeconds, hasFraction] = [/s/i.test(letters), tokens.some(({ type }) => type === 'ZERO')];
  return (value, stored) => {
    const total = hasFraction ? Math.round(value * DAY) : Math.round((value * DAY) / 1000) * 1000;
    if (!Number.isSafeInteger(total)) return otherwise(value, stored);
    // Hours that add up to more than a day are not a date in 1900.
    if (isDuration || (!hasDate && value < 366)) return (total < 0 ? '-' : '') + clockOf(Math.abs(total), hasSeconds);
    if (!is1904 && value >= 0 && value < 1) return hasTime || value > 0 ? clockOf(total, hasSeconds) : '0';
    // Excel counts a 29 February 1900, which there never was.
    const epoch = is1904 ? EPOCH_1904 : value > 0 && value < 60 ? EPOCH_1900 - 1 : EPOCH_1900;
    const moment = total - epoch * DAY;
    if (value < -600_000 || moment >= YEAR_10000) return otherwise(value, stored);
    const time = ((total % DAY) + DAY) % DAY;
    const date = new Date(moment).toISOString().slice(0, 10);
    return hasTime || time > 0 ? `${date} ${clockOf(time, hasSeconds)}` : date;
  };
}

function clockOf(milliseconds: number, hasSeconds: boolean): string {
  const hours = String(Math.floor(milliseconds / 3_600_000)).padStart(2, '0');
  const rest = new Date(milliseconds % 3_600_000).toISOString().slice(13, 23).replace('.000', '');
  return hours + (hasSeconds ? rest : rest.replace(/(?<=:\d\d):00$/, ''));
}
