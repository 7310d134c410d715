import * as z from 'zod';
import { redact } from '../system/secrets.js';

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
export function redactDocument({ text, places }: Document): Document {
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
