import { join } from 'node:path';
import { SIMPLE_UP_TO } from '../planner/complexity.js';
import { type Draft, lowConfidenceCount } from '../review/answer.js';
import { cleanUp } from '../review/clean-up.js';
import type { Flaw } from '../review/exact-checks.js';
import { MAX_ANSWER_CHARACTERS, truncate } from '../review/output-limit.js';
import { PASS_MARK, type Review } from '../review/reviewer.js';
import { reviewAndHeal } from '../review/self-heal.js';
import { replaceFile } from '../system/durable.js';
import { redact } from '../system/secrets.js';
import { clip } from '../system/text.js';
import { commandLine } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import type { AskContext, Execution, Models } from './context.js';
import type { AskOutcome } from './response.js';

const FLAWS_LOGGED = 20;

type Drafted = Extract<Execution, { status: 'drafted' }>;

/** Reviews and heals a draft (unless the request is simple), cleans it up and cuts it to the length limit. */
export async function finish(context: AskContext, models: Models, drafted: Drafted): Promise<AskOutcome> {
  const givenUp = drafted.givenUp?.map(({ name }) => name).join(', ');
  // With a closed subtask there is no review, because a rewrite would invent the missing work.
  const isReviewed = context.rating.complexity > SIMPLE_UP_TO && !givenUp;
  const { draft, review } = isReviewed ? await reviewed(context, models, drafted) : unreviewed(context, drafted.draft);
  const score = review?.score;
  const shown = draft.text.trim() ? withinLimit(context, draft) : undefined;
  const rejected = (error: string): AskOutcome => ({ status: 'rejected', ...shown, score, error });
  const count = lowConfidenceCount(draft.text);
  if (count > 0) context.journal.logOnce('low_confidence', { count });

  if (givenUp) return rejected(explain(context, { why: 'closed', detail: givenUp }));
  if (!shown) return rejected(explain(context, { why: 'empty' }));
  if (review && review.score < PASS_MARK)
    return rejected(explain(context, { why: 'low_score', detail: review.reason, score }));
  return { status: 'answered', ...shown, score };
}

/** Why there is no good answer, and what to do, in the request's language. */
export function explain(
  { workspace, request, sources, language }: AskContext,
  cause: { why: 'empty' | 'low_score' | 'closed' | 'question' | 'resumable'; detail?: string; score?: number },
): string {
  const again = commandLine(workspace, 'ask', request, ...sources.flatMap((source) => ['--source', source]));
  return redact(fillTemplate(`${language}/ask-stopped.md`, { ...cause, again, passMark: PASS_MARK }));
}

function reviewed(
  context: AskContext,
  models: Models,
  { draft, material }: Drafted,
): Promise<{ draft: Draft; review: Review }> {
  const { journal, request, signal } = context;
  return reviewAndHeal(draft, {
    ...{ request, material, signal },
    model: models.remembered,
    onReview: (review, attempt) =>
      journal.logOnce(review.score >= PASS_MARK ? 'review_passed' : 'review_failed', { attempt, ...review }),
    onHeal: (strategy, attempt, { reason }) => journal.logOnce('heal_triggered', { attempt, strategy, reason }),
    onCleanUp: (removed) => logRemoved(context, removed),
  });
}

function unreviewed(context: AskContext, draft: Draft): { draft: Draft; review?: Review } {
  const { text, removed } = cleanUp(draft.text, context.request);
  logRemoved(context, removed);
  return { draft: { ...draft, text } };
}

function logRemoved({ journal }: AskContext, removed: Flaw[]): void {
  for (const { kind, text } of removed.slice(0, FLAWS_LOGGED))
    journal.logOnce(kind === 'question' ? 'question_dropped' : 'placeholder_marked', { text: clip(text, 200) });
}

function withinLimit({ workspace, journal, language }: AskContext, draft: Draft): Pick<AskOutcome, 'content' | 'file'> {
  const text = redact(draft.text).trimEnd();
  if (text.length <= MAX_ANSWER_CHARACTERS && !draft.isCutOff) return { content: text };
  const file = join(workspace.outputs, `${journal.id}.answer.md`);
  replaceFile(file, `${text}\n`);
  journal.logOnce('output_truncated', { characters: text.length, cut_off_by_server: draft.isCutOff, file });
  return { content: truncate(text, language), file };
}
