import type { Model } from '../models/model.js';
import { headWithin } from '../models/tokens.js';
import { fillTemplate } from '../workspace/templates.js';
import { type Draft, writeAnswer } from './answer.js';
import { cleanUp } from './clean-up.js';
import type { Flaw } from './exact-checks.js';
import { PASS_MARK, type Review, reviewAnswer } from './reviewer.js';

const STRATEGIES = ['detailed_reasoning', 'reverse_reasoning', 'degraded_mode'] as const;
type Strategy = (typeof STRATEGIES)[number];

interface Healing {
  model: Model;
  request: string;
  /** What the answer is to be drawn from. At most a third of the window. */
  material?: string;
  signal?: AbortSignal;
  onReview(review: Review, attempt: number): void;
  onHeal(strategy: Strategy, attempt: number, cause: Review): void;
  onCleanUp(removed: Flaw[]): void;
}

interface Healed {
  draft: Draft;
  review: Review;
}

/**
 * Reviews a draft and rewrites it with each strategy until it passes. The result passes the exact checks or is empty.
 */
export async function reviewAndHeal(first: Draft, healing: Healing): Promise<Healed> {
  const review = async (draft: Draft, attempt: number): Promise<Review> => {
    const verdict = await reviewAnswer(healing.model, { ...healing, result: draft.text });
    healing.onReview(verdict, attempt);
    return verdict;
  };
  const drafts = [first];
  let latest: Healed = { draft: first, review: await review(first, 0) };
  for (const strategy of STRATEGIES) {
    if (latest.review.score >= PASS_MARK) break;
    const attempt = drafts.length;
    healing.onHeal(strategy, attempt, latest.review);
    const rewritten = await rewrite(latest, strategy, healing);
    drafts.push(rewritten);
    const draft = strategy === 'degraded_mode' ? salvage(drafts, healing) : rewritten;
    latest = { draft, review: await review(draft, attempt) };
  }
  return latest;
}

function rewrite({ draft, review }: Healed, strategy: Strategy, healing: Healing): Promise<Draft> {
  const { model, request, material, signal } = healing;
  const previous = headWithin(draft.text, model.contextTokens / 3);
  const isCut = previous.length < draft.text.length;
  const task = fillTemplate('prompts/ask-heal.md', { request, material, previous, isCut, review, strategy });
  return writeAnswer(model, { request, task, signal });
}

/** The latest draft that is not empty after clean-up. */
function salvage(drafts: Draft[], { request, onCleanUp }: Healing): Draft {
  for (const draft of drafts.toReversed()) {
    const { text, removed } = cleanUp(draft.text, request);
    onCleanUp(removed);
    if (text.trim()) return { ...draft, text };
  }
  return { text: '', isCutOff: false };
}
