import * as z from 'zod';
import { digestOf } from '../system/digest.js';

/**
 * What a unit's text was found to rest on, at the time when its source was read. Each entry starts with an `evidenceKey`.
 * They are pairs because V8 keeps an object's keys long after the object, and a report reads millions.
 */
export const evidenceSchema = z.object({
  /** For each quotation, whether the source holds it or, in a PDF, on which page. */
  quotes: z.array(z.tuple([z.string(), z.union([z.boolean(), z.int().positive()])])).optional(),
  /** For an item's name, the pages of a PDF that hold it. */
  pages: z.array(z.tuple([z.string(), z.array(z.int().positive())])).optional(),
});
export type Evidence = z.infer<typeof evidenceSchema>;

/** Of the words and not of their place, so a quotation that a person has edited since is no longer taken as checked. */
export function evidenceKey(text: string): string {
  return digestOf(text).slice(0, 12);
}
