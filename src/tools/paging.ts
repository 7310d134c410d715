import * as z from 'zod';
import { headWithin } from '../models/tokens.js';
import { windowOf } from '../models/window.js';
import type { Settings } from '../workspace/settings.js';

export const pagingArguments = {
  offset: z.int().min(0).optional(),
  limit: z.int().min(1).optional(),
};

/** A page of a text, with the next offset. With no `limit`, its size follows the model's window. */
export function pageOf(
  text: string,
  { offset = 0, limit }: { offset?: number; limit?: number },
  settings: Settings,
): string {
  if (offset > 0 && offset >= text.length)
    return `[Nothing at offset ${offset}: the text has ${text.length} characters.]`;
  const start = isInsideCharacter(text, offset) ? offset - 1 : offset;
  const cut = start + (limit ?? headWithin(text.slice(start), pageTokens(settings)).length);
  const end = isInsideCharacter(text, cut) ? cut + 1 : cut;
  if (end >= text.length) return text.slice(start);
  return `${text.slice(start, end)}\n[Characters ${start}-${end} of ${text.length}. Read on with offset=${end}.]`;
}

/** Smaller than a result that the agent loop would move to a file, which would need another read. */
export const pageTokens = (settings: Settings): number => Math.min(12_000, windowOf(settings.model) * 0.15);

const isInsideCharacter = (text: string, index: number): boolean => (text.codePointAt(index - 1) ?? 0) > 0xffff;
