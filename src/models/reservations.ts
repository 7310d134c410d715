import { unlessAbandoned } from '../system/time-limit.js';
import type { ModelRequest, Usage } from './model.js';
import { estimateRequest } from './tokens.js';

/** The length that is assumed for a reply until one has been seen. */
const FIRST_REPLY_TOKENS = 4000;

/** What the calls in flight are likely to use. */
export interface Reserved {
  calls: number;
  tokens: number;
  cost: number;
}

export interface CallBudget {
  /** Fetches the spending that is recorded on another machine. */
  catchUp?(): Promise<void>;
  /** Whether something would be left of every cap after these calls. Throws if a cap is used up already. */
  hasRoomAfter(reserved: Reserved): boolean;
}

/** Holds a call back while the calls in flight may use up the budget. A call that would be alone never waits. */
export class Reservations {
  private readonly reserved: Reserved = { calls: 0, tokens: 0, cost: 0 };
  private largest: Usage | undefined;
  private readonly waiting: (() => void)[] = [];

  constructor(
    private readonly budget: CallBudget,
    private readonly priced: (usage: Usage) => number | undefined,
  ) {}

  /** Gives the function to call once the call has been charged, or has failed. */
  async reserve(request: ModelRequest): Promise<() => void> {
    await this.budget.catchUp?.();
    while (!this.budget.hasRoomAfter(this.reserved) && this.reserved.calls > 0)
      await unlessAbandoned(new Promise<void>((wake) => this.waiting.push(wake)), request.signal, 0);
    const likely = {
      input: Math.max(estimateRequest(request), this.largest?.input ?? 0),
      output: this.largest?.output ?? request.maxTokens ?? FIRST_REPLY_TOKENS,
    };
    this.add(likely, 1);
    return () => {
      this.add(likely, -1);
      for (const wake of this.waiting.splice(0)) wake();
    };
  }

  learn({ input, output }: Usage): void {
    const { largest = { input, output } } = this;
    this.largest = { input: Math.max(input, largest.input), output: Math.max(output, largest.output) };
  }

  private add(usage: Usage, calls: 1 | -1): void {
    this.reserved.calls += calls;
    this.reserved.tokens += calls * (usage.input + usage.output);
    this.reserved.cost += calls * (this.priced(usage) ?? 0);
  }
}
