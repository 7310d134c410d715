import * as z from 'zod';
import type { Model } from '../models/model.js';
import { jsonIn } from '../models/reply-json.js';
import { headWithin } from '../models/tokens.js';
import { fillTemplate } from '../workspace/templates.js';
import { clip, oneLine } from '../workspace/text.js';

export const PASS_MARK = 70;

export interface Review {
  /** 0 to 100. */
  score: number;
  reason: string;
}

const verdictSchema = z.object({
  score: z.union([z.number(), z.string().regex(/^\d+$/).transform(Number)]).pipe(z.number().min(0).max(100)),
  reason: z.string().catch(''),
});

/** A model's score for a result. A verdict that cannot be read scores 0, because it is no pass. */
export async function scoreWithModel(
  model: Model,
  work: { request: string; criteria: string[]; result: string; signal?: AbortSignal },
): Promise<Review> {
  const result = headWithin(work.result, model.contextTokens / 2);
  const content = fillTemplate('prompts/review.md', { ...work, result, isCut: result.length < work.result.length });
  const reply = await model.complete({ messages: [{ role: 'user', content }], signal: work.signal });
  const verdict = verdictSchema.safeParse(jsonIn(reply.text)).data;
  if (!verdict)
    return { score: 0, reason: `The reviewer's verdict could not be read: "${clip(oneLine(reply.text), 80)}"` };
  return { score: verdict.score, reason: clip(oneLine(verdict.reason), 500) };
}
