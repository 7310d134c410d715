import { statSync } from 'node:fs';
import {
  addCall,
  type Balance,
  type ModelCall,
  NOTHING_SPENT,
  overBudget,
  PER_CALL,
  type Spent,
} from '../board/budget.js';
import { projectJournal } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import type { Journal } from '../journal/journal.js';
import type { CallBudget, Reserved } from '../models/reservations.js';
import { Suspension } from '../system/errors.js';
import type { Assignment } from './assignment.js';
import { charge } from './meter.js';

/** A project's calls, as far as they have been read from its journal. */
interface Ledger {
  stamp: string;
  journal: Journal;
  spent: Spent;
  /** The most that one call has used. */
  largest: { tokens: number; cost: number };
}

/** Kept between hops, because reading it whole for each would be quadratic. */
let lastLedger: Ledger | undefined;

function ledgerOf({ workspace, project }: PlannedSubtask): Ledger {
  const journal = projectJournal(workspace, project);
  const stats = statSync(journal.file, { throwIfNoEntry: false });
  const stamp = `${journal.file} ${stats?.ino} ${stats?.birthtimeMs}`;
  if (!stats || lastLedger?.stamp !== stamp)
    lastLedger = { stamp, journal, spent: { ...NOTHING_SPENT }, largest: { tokens: 0, cost: 0 } };
  return lastLedger;
}

/** What a hop may still spend, as the project's other subagents spend too. */
export class Account implements CallBudget {
  readonly catchUp: CallBudget['catchUp'];
  private readonly own: Spent;
  private readonly ledger: Ledger;

  constructor(private readonly assignment: Assignment) {
    this.catchUp = assignment.host.settle;
    this.own = { ...assignment.brief.progress.spent };
    this.ledger = ledgerOf(assignment.subtask);
  }

  readonly charge = (call: ModelCall): void => {
    charge(this.assignment.subtask, call);
    addCall(this.own, call);
  };

  /** The subtask's, then the project's. */
  balances(): [Balance, Balance] {
    const { journal, spent, largest } = this.ledger;
    for (const record of journal.readNew()) {
      if (record.type !== 'model_call') continue;
      addCall(spent, record);
      largest.tokens = Math.max(largest.tokens, record.input + record.output);
      largest.cost = Math.max(largest.cost, record.cost ?? 0);
    }
    const { subtask, brief } = this.assignment;
    return [
      { budget: subtask.plan.budget, spent: this.own },
      { budget: brief.project.budget, spent },
    ];
  }

  /** Says which cap is used up, if one is. */
  exhausted([own, shared] = this.balances()): string | undefined {
    return (
      overBudget('subtask', own.budget, own.spent, PER_CALL) ??
      overBudget('project', shared.budget, shared.spent, PER_CALL)
    );
  }

  hasRoomAfter(reserved: Reserved): boolean {
    const balances = this.balances();
    const reason = this.exhausted(balances);
    if (reason) throw new Suspension('budget', reason);
    const { brief, host } = this.assignment;
    // Counting the slots reads a folder, so it is left until the budget is nearly spent.
    if (this.fits(balances, reserved, brief.parallel)) return true;
    // Slots before spending: a call that ends between the two reads is then counted twice, and not missed.
    const others = host.slots.heldElsewhere();
    return this.fits(this.balances(), reserved, others);
  }

  /** Each call of another subagent is taken to be as large as the project's largest so far, or as this one's. */
  private fits([own, shared]: [Balance, Balance], reserved: Reserved, otherCalls: number): boolean {
    return (['tokens', 'cost'] as const).every((measure) => {
      // A new hop has seen no reply yet, but the subtask's earlier hops have.
      const inFlight = Math.max(reserved[measure], (reserved.calls * own.spent[measure]) / (own.spent.calls || 1));
      const perCall = Math.max(this.ledger.largest[measure], inFlight / (reserved.calls || 1));
      const left = ({ budget, spent }: Balance): number => (budget[measure] ?? Infinity) - spent[measure];
      return inFlight < Math.min(left(own), left(shared) - otherCalls * perCall);
    });
  }
}
