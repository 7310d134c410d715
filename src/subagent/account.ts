import { basename } from 'node:path';
import { addCall, type Balance, type Budget, capped, type ModelCall, overBudget, PER_CALL } from '../board/budget.js';
import { projectFile, readProject } from '../board/project.js';
import type { Journal } from '../journal/journal.js';
import type { ModelRequest } from '../models/model.js';
import { costOf, hasPrice, type Served } from '../models/prices.js';
import { type CallBudget, type Reserved, SharedReservations } from '../models/reservations.js';
import type { Slots } from '../models/slots.js';
import { estimateRequest } from '../models/tokens.js';
import { digestOf } from '../system/digest.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { stampOf } from '../system/read.js';
import { unlessAbandoned } from '../system/time-limit.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import { type Ledger, ledgerOf, modelKey } from './ledger.js';

/** How long a call that has to wait leaves it before it looks again, at first and at most. */
const POLL_MS = { least: 20, most: 200 };

export interface Payer {
  workspace: Workspace;
  settings: Settings;
  /** Has every call that counts against the project's budget. */
  journal: Journal;
  /** With no name, it is the hand-written subtasks. */
  project: { name?: string; budget: Budget };
  subtask?: Balance & { id: string };
  /** Where calls on workers show, since those cannot share their reservations. */
  slots?: Slots;
  /** The most calls that the project has in flight. */
  parallel?: number;
  /** Fetches the spending that is recorded on another machine. */
  catchUp?(): Promise<void>;
  record(call: ModelCall): void;
  /** What to throw when a cap allows no more calls. */
  refusal(reason: string): Error;
}

type Amount = Pick<Reserved, 'tokens' | 'cost'>;

/**
 * What one caller of one model may still spend, as the project's other processes spend too. A call starts only if
 * something would be left of each cap after all those in flight, so only the last can pass it.
 */
export class Account implements CallBudget {
  private readonly ledger: Ledger;
  private readonly shared: SharedReservations;
  private readonly own: Balance | undefined;
  private readonly project: Balance;
  private readonly inFlight = new Set<Amount>();
  private projectStamp: string | undefined;
  /** Calls are let in one at a time, so that only the first in line looks at the disk. */
  private line: Promise<unknown> = Promise.resolve();
  private wake = (): void => {};

  constructor(private readonly payer: Payer) {
    const { workspace, journal, project, subtask } = payer;
    this.ledger = ledgerOf(journal);
    this.shared = new SharedReservations(workspace, digestOf(basename(journal.file)).slice(0, 12));
    this.own = subtask && { budget: subtask.budget, spent: { ...subtask.spent } };
    this.project = { budget: project.budget, spent: this.ledger.spent };
  }

  readonly charge = (call: ModelCall): void => {
    this.payer.record(call);
    if (this.own) addCall(this.own.spent, call);
  };

  balances(): Balance[] {
    this.ledger.catchUp();
    return this.own ? [this.own, this.project] : [this.project];
  }

  /** Says why the caps allow no more calls to this model, if they allow none. */
  exhausted(served: Served): string | undefined {
    const balances = this.balances();
    const usedUp = (): string | undefined =>
      (this.own && overBudget('subtask', this.own.budget, this.own.spent, PER_CALL)) ??
      overBudget('project', this.project.budget, this.project.spent, PER_CALL);
    if (usedUp()) this.readCaps();
    const isUncounted =
      balances.some(({ budget }) => budget.cost !== undefined) &&
      this.ledger.historyOf(served.model)?.isLastUnpriced &&
      !hasPrice(this.payer.settings, served);
    return usedUp() ?? (isUncounted ? noPrice(served.model) : undefined);
  }

  check(served: Served): void {
    const reason = this.exhausted(served);
    if (reason) throw this.payer.refusal(reason);
  }

  async reserve(request: ModelRequest, served: Served): Promise<() => void> {
    await this.payer.catchUp?.();
    const admitted = this.line.then(() => this.admit(request, served));
    this.line = admitted.catch(() => {});
    return unlessAbandoned(admitted, request.signal, 0);
  }

  /**
   * For an agent program, whose calls cannot be held back: reserves its next call at once, as large as the largest so
   * far. While its cost is not known, no cap on cost has room beside it.
   */
  expect(served: Served, { isCostPending }: { isCostPending: boolean }): () => void {
    this.ledger.catchUp();
    const { tokens = 0, cost = 0 } = this.ledger.historyOf(served.model)?.largest ?? {};
    const [model, likely] = [modelKey(served.model), { tokens, cost: isCostPending ? Number.POSITIVE_INFINITY : cost }];
    this.inFlight.add(likely);
    this.shared.show(this.reserved(model));
    return () => void (this.inFlight.delete(likely) && this.shared.show(this.reserved(model)));
  }

  /** Whether something would be left after the others' calls in flight, each as large as the largest so far. */
  hasRoomForOneMore(served: Served): boolean {
    const known = (model: string): string => (this.ledger.largestOf(model) ? model : modelKey(served.model));
    const others = this.shared.others().map(({ model, calls }) => ({ model: known(model), calls, tokens: 0, cost: 0 }));
    return !this.exhausted(served) && this.fits(this.project, others);
  }

  private async admit(request: ModelRequest, served: Served): Promise<() => void> {
    const prompt = estimateRequest(request);
    const model = modelKey(served.model);
    for (let tries = 0; ; tries++) {
      request.signal?.throwIfAborted();
      this.ledger.catchUp();
      const likely = this.likely(served, prompt);
      const before = this.reserved(model);
      const release = (): void => {
        if (!this.inFlight.delete(likely)) return;
        this.shared.show(this.reserved(model));
        this.wake();
      };
      try {
        // It is shown before the others' are read, so of two calls that start together at least one sees the other.
        this.inFlight.add(likely);
        this.shared.show(this.reserved(model));
        if (this.hasRoomAfter(before, { served, likely })) return release;
      } catch (error) {
        release();
        throw error;
      }
      release();
      this.readCaps();
      await this.pause(Math.min(POLL_MS.least + tries, POLL_MS.most), request.signal);
    }
  }

  private likely(served: Served, prompt: number): Amount {
    const usage = this.ledger.likelyUsage(served.model, this.payer.subtask?.id, prompt);
    const tokens = usage.input + usage.output;
    const { largest } = this.ledger.historyOf(served.model) ?? {};
    const cost = costOf(this.payer.settings, served, usage)?.cost;
    // Only a reply shows what a model really charges for, so no cap on cost has room beside its first call.
    if (!largest) return { tokens, cost: cost === 0 ? 0 : Number.POSITIVE_INFINITY };
    return { tokens, cost: Math.max(largest.cost, cost ?? (tokens * largest.cost) / (largest.tokens || tokens)) };
  }

  private reserved(model: string): Reserved {
    const total = { model, calls: this.inFlight.size, tokens: 0, cost: 0 };
    for (const { tokens, cost } of this.inFlight) {
      total.tokens += tokens;
      total.cost += cost;
    }
    return total;
  }

  private hasRoomAfter(own: Reserved, { served, likely }: { served: Served; likely: Amount }): boolean {
    const { slots, parallel = 0 } = this.payer;
    // Reservations before spending: a call that ends between the two reads is then counted twice, and not missed.
    const others = this.shared.others();
    this.check(served);
    if ((this.own && !this.fits(this.own, [own])) || !this.fits(this.project, [own, ...others])) return false;
    // A slot may be held by a call that waits as this one does, so a call that would be alone never waits for those.
    if (!slots || own.calls === 0) return true;
    const fitsBeside = (calls: number): boolean => {
      const unseen = { model: '', calls, tokens: calls * likely.tokens, cost: calls * likely.cost };
      return calls <= 0 || this.fits(this.project, [own, ...others, unseen]);
    };
    // Counting the slots reads a folder, so it is left until the budget is nearly spent.
    if (fitsBeside(parallel)) return true;
    const unseen = others.reduce((left, { calls }) => left - calls, slots.heldElsewhere());
    this.ledger.catchUp();
    return fitsBeside(unseen);
  }

  /** A call may be held for minutes after it was reserved, so it counts as no less than the largest by now. */
  private fits({ budget, spent }: Balance, all: Reserved[]): boolean {
    return (['tokens', 'cost'] as const).every((measure) => {
      const cap = budget[measure];
      const amountOf = (one: Reserved): number =>
        Math.max(one[measure], one.calls * (this.ledger.largestOf(one.model)?.[measure] ?? 0));
      return cap === undefined || all.reduce((sum, one) => sum + amountOf(one), capped(spent, measure)) < cap;
    });
  }

  /** A person may have raised them since this caller began. */
  private readCaps(): void {
    const { workspace, project, subtask } = this.payer;
    const stamp = project.name && stampOf(projectFile(workspace, project.name));
    if (!project.name || stamp === this.projectStamp) return;
    this.projectStamp = stamp;
    try {
      const { budget, subtasks } = readProject(workspace, project.name, ({ id }) => id === subtask?.id);
      this.project.budget = budget;
      if (this.own && subtasks[0]) this.own.budget = subtasks[0].budget;
    } catch (error) {
      // Someone may be halfway through an edit.
      if (!(error instanceof InputError)) throw error;
    }
  }

  /** Until one of this caller's calls ends. The time is uneven, so that two who met do not meet again. */
  private async pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const woken = new Promise<void>((resolve) => {
      this.wake = resolve;
      timer = setTimeout(resolve, ms * (0.5 + Math.random()));
    });
    const wait = unlessAbandoned(woken, signal, 0).finally(() => clearTimeout(timer));
    // Like a wait for a slot, it does not count against the hop's time-out.
    await (this.payer.slots?.waits.during(wait) ?? wait);
  }
}

function noPrice(model: string): string {
  return t`The price of ${model} is unknown, so the cap on cost cannot be kept. Add it under prices in orchestrator.yaml (0 if it is free), and spawn again.`;
}
