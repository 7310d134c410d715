import * as z from 'zod';
import { t } from '../system/language.js';

const count = z.int().positive();

/** Where something stands in a source, in the terms of its format. */
export const placeSchema = z.object({
  /** The name of a file inside a mail. The other keys are then about that file. */
  attachment: z.string().optional(),
  page: count.optional(),
  slide: count.optional(),
  sheet: z.string().optional(),
  /** As a spreadsheet numbers it. */
  row: count.optional(),
  /** The nearest heading above, in a format that has no pages. */
  section: z.string().optional(),
  line: count.optional(),
});
export type Place = z.infer<typeof placeSchema>;

const KEYS = placeSchema.keyof().options;

/** The keys of a place alone, in one order. */
export function placeOf(holder: Place): Place {
  return Object.fromEntries(KEYS.flatMap((key) => (holder[key] === undefined ? [] : [[key, holder[key]]])));
}

/** The same for equal places, and empty for a source as a whole. */
export function keyOfPlace(place: Place): string {
  return KEYS.some((key) => place[key] !== undefined) ? JSON.stringify(KEYS.map((key) => place[key])) : '';
}

const NAMED = {
  attachment: (name: string) => t`attachment "${name}"`,
  sheet: (name: string) => t`sheet "${name}"`,
  section: (name: string) => t`section "${name}"`,
};
const NUMBERED = {
  page: (ranges: string, isMany: boolean) => t`page${isMany ? 's' : ''} ${ranges}`,
  slide: (ranges: string, isMany: boolean) => t`slide${isMany ? 's' : ''} ${ranges}`,
  row: (ranges: string, isMany: boolean) => t`row${isMany ? 's' : ''} ${ranges}`,
  line: (ranges: string, isMany: boolean) => t`line${isMany ? 's' : ''} ${ranges}`,
};

/** Such as `pages 2–4, 9`, `sheet "Q1", row 7` or `attachment "a.pdf", page 2`. The places are in order, and of one kind. */
export function describePlaces(places: Place[]): string {
  const [first = {}] = places;
  const names = (['attachment', 'sheet', 'section'] as const).flatMap((key) =>
    first[key] === undefined ? [] : NAMED[key](first[key]),
  );
  const numbered = (['page', 'slide', 'row', 'line'] as const).flatMap((key) => {
    const numbers = [...new Set(places.flatMap((place) => place[key] ?? []))];
    return numbers.length === 0 ? [] : NUMBERED[key](rangesOf(numbers), numbers.length > 1);
  });
  return [...names, ...numbered].reduce((text, part) => (text ? t`${text}, ${part}` : part), '');
}

export function rangesOf(numbers: number[]): string {
  const ranges: [from: number, to: number][] = [];
  for (const number of numbers) {
    const last = ranges.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else ranges.push([number, number]);
  }
  return ranges.map(([from, to]) => (from === to ? from : `${from}–${to}`)).join(', ');
}
