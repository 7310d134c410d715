import type { Settings } from '../workspace/settings.js';
import { listingOf } from './price-table.js';
import { OPENAI_URL } from './prices.js';

/** For a model that the table does not have. */
export const USUAL_WINDOW = 128_000;
/** Longer prompts are read worse and often cost double, and some larger windows are partly kept for the reply. */
const LARGEST_LISTED_WINDOW = 200_000;

/** The context window to work in, in tokens: the stated one, or else the table's. */
export function windowOf(model: Pick<Settings['model'], 'name' | 'base_url' | 'context_tokens'>): number {
  if (model.context_tokens) return model.context_tokens;
  const listed = model.name ? listingOf(model.name, model.base_url ?? OPENAI_URL)?.window : undefined;
  return Math.min(listed ?? USUAL_WINDOW, LARGEST_LISTED_WINDOW);
}
