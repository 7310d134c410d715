import * as z from 'zod';
import { optionalSection } from './setting-shapes.js';

const rate = z.number().min(0);

/** US dollars for a million tokens. */
const priceSchema = optionalSection({
  input: rate,
  /** Default for both: `input`. */
  cached_input: rate.optional(),
  cache_write: rate.optional(),
  output: rate,
  /** Default: `output`. */
  thinking: rate.optional(),
});
export type Price = z.infer<typeof priceSchema>;

/** By model name. */
export const pricesSchema = z.record(z.string(), priceSchema).default({});
