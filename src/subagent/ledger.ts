import { statSync } from 'node:fs';
import { addCall, cappedTokensOf, type ModelCall, NOTHING_SPENT, type Spent } from '../board/budget.js';
import type { Journal } from '../journal/journal.js';
import type { Usage } from '../models/model.js';
import { digestOf } from '../system/digest.js';

/** About the most that today's models write in one reply, with their thinking. */
const LONGEST_REPLY_TOKENS = 128_000;
/** The replies to this many other subtasks tell as much about a subtask's next one as one of its own. */
const SUBTASKS_FOR_A_REPLY = 4;

/** What a project's calls to one model have been like. */
interface History {
  /** The most that one call has had of each. */
  largest: { input: number; output: number; tokens: number; cost: number };
  /** By subtask. */
  replies: Map<string | undefined, number>;
  isLastUnpriced: boolean;
}

export const modelKey = (name: string): string => digestOf(name).slice(0, 8);

/** Kept between hops, because reading it whole for each would be quadratic. */
let last: { stamp: string; ledger: Ledger } | undefined;

export function ledgerOf(journal: Journal): Ledger {
  const stats = statSync(journal.file, { throwIfNoEntry: false });
  const stamp = `${journal.file} ${stats?.ino} ${stats?.birthtimeMs}`;
  if (!stats || last?.stamp !== stamp) last = { stamp, ledger: new Ledger(journal) };
  return last.ledger;
}

/** A project's calls, as far as they have been read from its journal. */
export class Ledger {
  readonly spent: Spent = { ...NOTHING_SPENT };
  private readonly byName = new Map<string, History>();
  private readonly byKey = new Map<string, History>();

  constructor(private readonly journal: Journal) {}

  catchUp(): void {
    for (const call of this.journal.readNewOf('model_call')) this.add(call);
  }

  historyOf(model: string): History | undefined {
    return this.byName.get(model);
  }

  largestOf(key: string): History['largest'] | undefined {
    return this.byKey.get(key)?.largest;
  }

  /**
   * No less than the model's largest call so far. One short reply says little about the next, so the longest that is
   * possible is assumed at first, and half as much after each reply.
   */
  likelyUsage(model: string, subtask: string | undefined, prompt: number): Usage {
    const { largest, replies } = this.byName.get(model) ?? {};
    const known = (replies?.get(subtask) ?? 0) + Math.floor((replies?.size ?? 0) / SUBTASKS_FOR_A_REPLY);
    return {
      input: Math.max(prompt, largest?.input ?? 0),
      output: Math.max(Math.floor(LONGEST_REPLY_TOKENS / 2 ** known), largest?.output ?? 0),
    };
  }

  private add(call: ModelCall): void {
    addCall(this.spent, call);
    const history = this.byName.get(call.model) ?? this.newHistory(call.model);
    const { largest, replies } = history;
    largest.input = Math.max(largest.input, call.input);
    largest.output = Math.max(largest.output, call.output);
    largest.tokens = Math.max(largest.tokens, cappedTokensOf(call));
    largest.cost = Math.max(largest.cost, call.cost ?? 0);
    replies.set(call.subtask, (replies.get(call.subtask) ?? 0) + 1);
    history.isLastUnpriced = call.cost === undefined;
  }

  private newHistory(model: string): History {
    const history = { largest: { input: 0, output: 0, tokens: 0, cost: 0 }, replies: new Map(), isLastUnpriced: false };
    this.byName.set(model, history);
    this.byKey.set(modelKey(model), history);
    return history;
  }
}
