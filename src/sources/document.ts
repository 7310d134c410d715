import * as z from 'zod';
import { holdsSecret, redact } from '../system/secrets.js';

/** `text.slice(from, to)` is what the source has there, without the label that the text puts before it. */
const span = { from: z.int().nonnegative(), to: z.int().nonnegative() };

const placeSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('page'), number: z.int().positive(), ...span }),
  /** Numbered as a spreadsheet does. One with a `problem` could not be read, and its text is only a placeholder. */
  z.object({ kind: z.literal('row'), number: z.int().positive(), problem: z.string().optional(), ...span }),
]);
/** A stretch of a document that a reference can name. */
export type Place = z.infer<typeof placeSchema>;

export const documentSchema = z.object({
  /** What a model is given, with LF line ends. */
  text: z.string(),
  /** In the order of the text. They do not overlap. */
  places: z.array(placeSchema),
  /** Of a table that was read as rows. Then each row is one line of the text, a JSON object, and one place. */
  columns: z.array(z.string()).optional(),
});
/** A source as it was read. It is plain JSON, so it can be stored. */
export type Document = z.infer<typeof documentSchema>;

/** The document with `redact` applied to its text, and its places moved to match. */
export function redactDocument({ text, places, columns }: Document): Document {
  if (columns) return redactTable(text, places, columns);
  const clean = redact(text);
  if (clean === text) return { text, places };
  let [read, written] = [0, 0];
  const move = (offset: number): number => {
    written += redact(text.slice(read, offset)).length;
    read = offset;
    return written;
  };
  const moved = places.map((place) => ({ ...place, from: move(place.from), to: move(place.to) }));
  // The lengths differ if a secret runs from one place into the next. No places are better than wrong ones.
  return { text: clean, places: move(text.length) === clean.length ? moved : [] };
}

const JSON_STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/g;

/** Redacts value by value, so that each line stays JSON, and a secret is found though JSON has escaped a part of it. */
function redactTable(text: string, places: Place[], columns: string[]): Document {
  const redactValue = (json: string): string => {
    const value = String(JSON.parse(json));
    return redact(value) === value ? json : JSON.stringify(redact(value));
  };
  if (!holdsSecret(text) && !holdsSecret(JSON.stringify([columns, places.filter((place) => 'problem' in place)])))
    return { text, places, columns };
  let clean = '';
  const moved = places.map((place): Place => {
    const [from, line] = [clean.length, text.slice(place.from, place.to)];
    clean += holdsSecret(line) ? line.replace(JSON_STRING_OR_NUMBER, redactValue) : line;
    const problem = place.kind === 'row' && place.problem;
    return { ...place, ...(problem && { problem: redact(problem) }), from, to: clean.length };
  });
  return { text: clean, places: moved, columns: columns.map(redact) };
}
