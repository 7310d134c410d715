import * as z from 'zod';
import type { Model } from '../models/model.js';
import { jsonIn } from '../models/reply-json.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { languageOf } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import type { TranscriptExcerpt } from './transcript.js';

const MAX_REPLY_TOKENS = 8000;

/** What a rescue saves from a conversation. */
export interface HandOff {
  goal: string;
  /** Decisions and preferences. */
  notes: string[];
  /** The user's later messages, kept only if no model has summarised them as notes. */
  requests: string[];
  results: string;
  /** The first step that is not done. */
  next: string;
}

export function verbatimHandOff({ firstRequest, laterRequests, latestTurns }: TranscriptExcerpt): HandOff {
  const language = languageOf(firstRequest);
  // Quoted, so that a list in a turn is not counted among the findings.
  const quoted = latestTurns.map(({ role, text }) => `${role}: ${text}`.replace(/^/gm, '> '));
  return {
    goal: firstRequest,
    notes: [],
    requests: laterRequests,
    results: quoted.join('\n\n'),
    next: fillTemplate(`${language}/after-transcript.md`, {}),
  };
}

const lines = z.union([z.string().transform((text) => [text]), z.array(z.string())]).nullish();
const replySchema = z.object({
  goal: z.string().trim().min(1),
  notes: lines,
  results: lines,
  next: z.string().trim().min(1),
});

/** Makes one call with no repair, because compaction is imminent. Throws a `Fault` for an unusable reply. */
export async function extractHandOff(excerpt: TranscriptExcerpt, model: Model, signal: AbortSignal): Promise<HandOff> {
  const { text } = await model.complete({
    messages: [{ role: 'user', content: fillTemplate('prompts/rescue.md', excerpt) }],
    maxTokens: Math.min(MAX_REPLY_TOKENS, Math.floor(model.contextTokens / 4)),
    signal,
  });
  const reply = replySchema.safeParse(jsonIn(text)).data;
  if (!reply) throw new Fault('other', t`Its reply is not the JSON that was asked for.`);
  return { ...reply, notes: reply.notes ?? [], requests: [], results: (reply.results ?? []).join('\n') };
}
