import * as z from 'zod';
import { headWithin } from '../models/tokens.js';
import type { Settings } from '../workspace/settings.js';

export const pagingArguments = {
  offset: z.int().min(0).optional(),
  limit: z.int().min(1).optional(),
};

/** Part of a text, and how to read on. With no `limit` it is as much as sits easily in the model's window. */
export function pageOf(
  text: string,
  { offset = 0, limit }: { offset?: number; limit?: number },
  settings: Settings,
): string {
  if (offset > 0 && offset >= text.length)
    return `[Nothing at offset ${offset}: the text has ${text.length} characters.]`;
  const start = isInsideCharacter(text, offset) ? offset - 1 : offset;
  // Below the size at which the agent loop moves a result to a file, which would have to be read in its turn.
  const tokens = Math.min(12_000, settings.model.context_tokens * 0.15);
  const cut = start + (limit ?? headWithin(text.slice(start), tokens).length);
  const end = isInsideCharacter(text, cut) ? cut + 1 : cut;
  if (end >= text.length) return text.slice(start);
  return `${text.slice(start, end)}\n[Characters ${start}-${end} of ${text.length}. Read on with offset=${end}.]`;
}

const isInsideCharacter = (text: string, index: number): boolean => (text.codePointAt(index - 1) ?? 0) > 0xffff;
