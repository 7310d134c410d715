import * as z from 'zod';
import { placeSchema } from '../sources/place.js';
import { digestOf } from '../system/digest.js';

/**
 * Where a unit's quotations and names were found in its source. Each entry starts with an `evidenceKey`. Entries are
 * pairs because V8 keeps object keys in memory long after the object, and a report reads millions.
 */
export const evidenceSchema = z.object({
  /** For each quotation, whether the source holds it or, in a PDF, on which page. */
  quotes: z.array(z.tuple([z.string(), z.union([z.boolean(), z.int().positive()])])).optional(),
  /** For an item's name, the pages of a PDF that hold it. */
  pages: z.array(z.tuple([z.string(), z.array(z.int().positive())])).optional(),
  /** For a quotation or a name, its places where they are not pages. */
  places: z.array(z.tuple([z.string(), z.array(placeSchema)])).optional(),
  /** For a record's value with its quotation, where the source holds that, or false. */
  values: z.array(z.tuple([z.string(), z.union([z.literal(false), placeSchema])])).optional(),
});
export type Evidence = z.infer<typeof evidenceSchema>;

/** Keyed by the text, so that a quotation that was edited later no longer counts as checked. */
export function evidenceKey(text: string): string {
  return digestOf(text).slice(0, 12);
}

/** A value that was corrected later no longer counts as checked either. */
export function valueKey(value: unknown, quote: string): string {
  return evidenceKey(JSON.stringify([value, quote]));
}
