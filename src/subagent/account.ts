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
import type { Model } from '../models/model.js';
import { Suspension } from '../system/errors.js';
import type { Settings } from '../workspace/settings.js';
import type { Brief } from './launch/launcher.js';
import { charge, metered } from './meter.js';

/** The project's accounts as far as this process has read them. Reading them whole for each hop would be quadratic. */
let accounts: { stamp: string; ledger: Journal; spent: Spent } | undefined;

function spentByProject({ workspace, project }: PlannedSubtask): Spent {
  const ledger = projectJournal(workspace, project);
  const stats = statSync(ledger.file, { throwIfNoEntry: false });
  const stamp = `${ledger.file} ${stats?.ino} ${stats?.birthtimeMs}`;
  if (accounts?.stamp !== stamp) accounts = { stamp, ledger, spent: { ...NOTHING_SPENT } };
  for (const record of accounts.ledger.readNew()) if (record.type === 'model_call') addCall(accounts.spent, record);
  return accounts.spent;
}

/** What a hop may still spend, as the project's other subagents spend too. */
export class Account {
  private readonly own: Spent;

  constructor(
    private readonly subtask: PlannedSubtask,
    private readonly brief: Brief,
  ) {
    this.own = { ...brief.progress.spent };
  }

  charge(call: ModelCall): void {
    charge(this.subtask, call);
    addCall(this.own, call);
  }

  /** The subtask's, then the project's. */
  balances(): [Balance, Balance] {
    return [
      { budget: this.subtask.plan.budget, spent: this.own },
      { budget: this.brief.project.budget, spent: spentByProject(this.subtask) },
    ];
  }

  /** Says which cap is used up, if one is. */
  exhausted(): string | undefined {
    const [own, shared] = this.balances();
    return (
      overBudget('subtask', own.budget, own.spent, PER_CALL) ??
      overBudget('project', shared.budget, shared.spent, PER_CALL)
    );
  }
}

/**
 * Makes no call once a cap is reached, so a cap is passed by at most the calls that were in flight.
 * `catchUp` fetches the others' spending, where that is on another machine.
 */
export function withinBudget(model: Model, settings: Settings, account: Account, catchUp?: () => Promise<void>): Model {
  const charged = metered(model, settings, (call) => account.charge(call));
  return {
    ...model,
    async complete(request) {
      await catchUp?.();
      const reason = account.exhausted();
      if (reason) throw new Suspension('budget', reason);
      return charged.complete(request);
    },
  };
}
