import { type Evidence, valueKey } from '../../results/evidence.js';
import { Quotable } from '../../results/quotable.js';
import { own } from '../../results/records.js';
import type { Document, Span } from '../../sources/document.js';
import { type Place, placeOf as placeOfSpan } from '../../sources/place.js';
import type { Stretch } from '../units/unit-ledger.js';
import type { Filled } from './record-form.js';

/** A shorter value is found in any text by chance. */
const SHORTEST_OWN_QUOTE = 4;
/** Up to this, a number may be a rating or a count, which the source need not spell out. */
const LARGEST_JUDGED_NUMBER = 100;
const NUMERAL = /[\p{N}百千万亿]|hundred|thousand|illion/iu;

/**
 * Looks each value's quotation up in the part that it was read from. A value that stands in the text is its own
 * quotation, if the model's is not there. `hasLines` if a place may name a line.
 */
export function checkValues(
  records: Filled[],
  source: Pick<Document, 'text' | 'places'> & { hasLines?: boolean },
  { part, alsoRead }: { part: Stretch; alsoRead: string[] },
): { records: Filled[]; values: Evidence['values'] } {
  const sections = sectionsOf(source, part);
  const [text, other] = [new Quotable(sections.map((section) => section.text)), new Quotable(alsoRead)];
  // Records mostly follow their source's order, which tells apart the places of words that it repeats.
  let [after, last] = [0, -1];
  const placeOf = (quote: string): Place | undefined => {
    const at = text.find(quote, after) ?? text.find(quote);
    if (at === undefined) return other.find(quote) === undefined ? undefined : {};
    last = at;
    return sections[text.sectionAt(at)]?.place;
  };
  const checks = new Map<string, Place | false>();
  const checked = records.map(({ values, quotes: given }) => {
    const quotes = { ...given };
    after = last + 1;
    for (const [name, value] of Object.entries(values)) {
      if (value === null) continue;
      // A small model makes up a year, and quotes any true line for it. A real one may stand in a heading.
      const isFigure = typeof value === 'number' && Math.abs(value) > LARGEST_JUDGED_NUMBER;
      if (isFigure && !NUMERAL.test(own(quotes, name) ?? '') && text.find(String(value)) === undefined)
        delete quotes[name];
      const place = placeOf(own(quotes, name) ?? '');
      const isText = typeof value === 'string' && value.length >= SHORTEST_OWN_QUOTE;
      const ofValue = !place && isText ? placeOf(value) : undefined;
      if (ofValue) quotes[name] = String(value);
      checks.set(valueKey(value, own(quotes, name) ?? ''), place ?? ofValue ?? false);
    }
    return { values, quotes };
  });
  return { records: withoutRepeats(checked, text), values: checks.size > 0 ? [...checks] : undefined };
}

/** A small model repeats itself. The same record counts as often as the text holds its quotation. */
function withoutRepeats(records: Filled[], text: Quotable): Filled[] {
  const lastFound = new Map<string, number>();
  return records.filter((record) => {
    const key = JSON.stringify(record);
    const at = text.find(Object.values(record.quotes)[0] ?? '', (lastFound.get(key) ?? -1) + 1);
    if (at === undefined) return !lastFound.has(key);
    lastFound.set(key, at);
    return true;
  });
}

function sectionsOf(
  { text, places, hasLines }: Parameters<typeof checkValues>[1],
  { from, to }: Stretch,
): { text: string; place: Place }[] {
  const whole: Span = { from, to };
  const spans = places.length > 0 ? places.filter((span) => span.from < to && span.to > from) : [whole];
  let [line, counted] = [1, 0];
  return spans.flatMap((span) => {
    const [start, place] = [Math.max(from, span.from), placeOfSpan(span)];
    const section = text.slice(start, Math.min(to, span.to));
    if (!hasLines || (place.page ?? place.slide ?? place.row)) return { text: section, place };
    for (let end = text.indexOf('\n', counted); end !== -1 && end < start; end = text.indexOf('\n', end + 1)) line++;
    counted = start;
    return section.split('\n').map((one, index) => ({ text: one, place: { ...place, line: line + index } }));
  });
}
