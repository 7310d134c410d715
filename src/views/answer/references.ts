import type { Reference } from '../../report/references.js';
import { WORDS, withPlace } from '../../report/words.js';
import { placeOf } from '../../sources/place.js';
import { shortNamesOf } from '../../sources/short-names.js';
import { digestOf } from '../../system/digest.js';
import type { Language } from '../../system/text.js';

/** A reference as a person is shown it, with what asks for its passage. */
export interface ShownReference {
  number: number;
  /** Its source's short name, and its place there. */
  name: string;
  location: string;
  /** Stands for the source in a request, which may name no path. */
  source: string;
  /** A `Place` in JSON. */
  place: string;
}

export const idOfSource = (location: string): string => digestOf(location).slice(0, 16);

/** Gives the references that have the given numbers. Their names tell apart all the sources of the list. */
export function referencesIn(all: Reference[], language: Language): (numbers: number[]) => ShownReference[] {
  const names = shortNamesOf(all.map(({ source }) => source));
  const byNumber = new Map(all.map((one) => [one.number, one]));
  return (numbers) =>
    numbers
      .flatMap((number) => byNumber.get(number) ?? [])
      .map((one) => ({
        number: one.number,
        name: withPlace(names.get(one.source) ?? '', one, WORDS[language]),
        location: one.source,
        source: idOfSource(one.source),
        place: JSON.stringify(placeOf(one)),
      }));
}
