import { statSync } from 'node:fs';
import {
  addCall,
  type Balance,
  type ModelCall,
  modelCallSchema,
  NOTHING_SPENT,
  overBudget,
  PER_CALL,
  type Spent,
} from '../board/budget.js';
import { journalOf } from '../board/line-events.js';
import { type Project, projectJournal } from '../board/project.js';
import type { Planned, PlannedSubtask } from '../board/subtask.js';
import { Journal, recordsOf } from '../journal/journal.js';
import type { Model, Usage } from '../models/model.js';
import { Suspension } from '../workspace/errors.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import type { Brief } from './launcher.js';

/** Journals what each call used. */
export function metered(model: Model, settings: Settings, record: (call: ModelCall) => void): Model {
  return {
    ...model,
    async complete(request) {
      const reply = await model.complete(request);
      const { input, output, isEstimate } = reply.usage;
      const cost = costOf(settings, model.name, reply.usage);
      record({ type: 'model_call', model: model.name, input, output, cost, is_estimate: isEstimate });
      return reply;
    },
  };
}

/** Undefined where no price is set. */
export function costOf(settings: Settings, model: string, { input, output }: Usage): number | undefined {
  const price = settings.prices[model];
  return price && (input * price.input + output * price.output) / 1e6;
}

/**
 * A call goes on the subtask's account and on the project's, where the other subagents see it, and on those of its
 * parents. None waits for the disk: the reply that was paid for is journalled next, and a kill before then loses it.
 */
export function charge(subtask: PlannedSubtask, call: ModelCall): void {
  journalOf(subtask).append(call, { sync: false });
  chargeAbove(subtask, call);
}

/** For a call that is in the subtask's own journal already. */
export function chargeAbove({ workspace, project, plan }: PlannedSubtask, call: ModelCall): void {
  projectJournal(workspace, project).append({ ...call, subtask: plan.id }, { sync: false });
  chargeEach(workspace, plan.parents, call);
}

/** For a call that belongs to no one subtask, such as the planner's. */
export function chargeProject(workspace: Workspace, project: Project, call: ModelCall): void {
  projectJournal(workspace, project.name).append(call);
  chargeEach(workspace, project.subtasks[0]?.parents ?? [], call);
}

function chargeEach(workspace: Workspace, payers: Planned['parents'], call: ModelCall): void {
  for (const payer of payers) {
    projectJournal(workspace, payer.project).append({ ...call, subtask: payer.id }, { sync: false });
    new Journal(workspace, payer.session_key).append(call, { sync: false });
  }
}

/** The project's accounts as far as this process has read them. Reading them whole for each hop would be quadratic. */
let accounts: { stamp: string; ledger: Journal; spent: Spent } | undefined;

function spentByProject({ workspace, project }: PlannedSubtask): Spent {
  const ledger = projectJournal(workspace, project);
  const stats = statSync(ledger.file, { throwIfNoEntry: false });
  const stamp = `${ledger.file} ${stats?.ino} ${stats?.birthtimeMs}`;
  if (accounts?.stamp !== stamp) accounts = { stamp, ledger, spent: { ...NOTHING_SPENT } };
  for (const call of recordsOf(modelCallSchema, accounts.ledger.readNew())) addCall(accounts.spent, call);
  return accounts.spent;
}

/** What a hop may still spend, as the project's other subagents spend too. */
export class Account {
  private readonly own: Spent;

  constructor(
    private readonly subtask: PlannedSubtask,
    private readonly brief: Brief,
  ) {
    this.own = { ...brief.line.spent };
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
