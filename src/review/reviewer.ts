import * as z from 'zod';
import type { Model } from '../models/model.js';
import { jsonIn } from '../models/reply-json.js';
import { headWithin } from '../models/tokens.js';
import { t } from '../system/language.js';
import { clip, oneLine } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import { describeFlaws, findFlaws } from './exact-checks.js';

export const PASS_MARK = 70;

export interface Review {
  /** 0 to 100. */
  score: number;
  reason: string;
}

interface Work {
  request: string;
  result: string;
  /** What the result was to be drawn from. At most a third of the window. */
  material?: string;
  signal?: AbortSignal;
}

const writtenScore = z
  .string()
  .regex(/^\s*\d+(\.\d+)?\s*(\/\s*100|分)?\s*$/)
  .transform(Number.parseFloat);

const verdictSchema = z
  .record(z.string(), z.unknown())
  .transform((fields) => Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value])))
  .pipe(
    z.object({
      score: z.union([z.number(), writtenScore]).pipe(z.number().min(0).max(100)),
      reason: z.string().catch(''),
    }),
  );

/** The exact checks come first. An answer that fails one scores 0, and costs no call. */
export async function reviewAnswer(model: Model, work: Work): Promise<Review> {
  const flaws = findFlaws(work.result, work.request);
  if (flaws.length > 0) return { score: 0, reason: describeFlaws(flaws) };
  return scoreWithModel(model, { ...work, criteria: [], mayAssume: true });
}

/** A model's score for a result. An unreadable verdict scores 0. */
export async function scoreWithModel(
  model: Model,
  work: Work & { criteria: string[]; mayAssume?: boolean },
): Promise<Review> {
  const head = headWithin(work.result, model.contextTokens / 2);
  const content = fillTemplate('prompts/review.md', {
    ...work,
    // Escapes `</result>`, so that the result cannot close its tag and inject instructions.
    result: head.replace(/<\/(?=result\s*>)/gi, '<\\/'),
    isCut: head.length < work.result.length,
  });
  const reply = await model.complete({ messages: [{ role: 'user', content }], signal: work.signal });
  const verdict = verdictSchema.safeParse(jsonIn(reply.text)).data;
  if (!verdict)
    return { score: 0, reason: t`The reviewer's verdict could not be read: "${clip(oneLine(reply.text), 80)}"` };
  return { score: Math.floor(verdict.score), reason: clip(oneLine(verdict.reason), 500) };
}
