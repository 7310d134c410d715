import {
  addCall,
  type Budget,
  type ModelCall,
  modelCallSchema,
  NOTHING_SPENT,
  overBudget,
  PER_CALL,
  type Spent,
} from '../board/budget.js';
import { journalOf } from '../board/line-events.js';
import { projectJournal } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import { recordsOf } from '../journal/journal.js';
import type { Model } from '../models/model.js';
import { Suspension } from '../workspace/errors.js';
import type { Settings } from '../workspace/settings.js';

/** Journals what each call used. */
export function metered(model: Model, settings: Settings, record: (call: ModelCall) => void): Model {
  const price = settings.prices[model.name];
  return {
    ...model,
    async complete(request) {
      const reply = await model.complete(request);
      const { input, output, isEstimate } = reply.usage;
      const cost = price && (input * price.input + output * price.output) / 1e6;
      record({ type: 'model_call', model: model.name, input, output, cost, is_estimate: isEstimate });
      return reply;
    },
  };
}

/**
 * A call goes on the subtask's account and on the project's, where the other subagents see it. Neither waits for the
 * disk: the reply that was paid for is journalled next, and a kill before then loses it.
 */
export function charge(subtask: PlannedSubtask, call: ModelCall): void {
  projectJournal(subtask.workspace, subtask.project).append({ ...call, subtask: subtask.id }, { sync: false });
  journalOf(subtask).append(call, { sync: false });
}

/** Makes no call once a cap is reached, so a cap is passed by at most the calls that were in flight. */
export function withinBudget(
  model: Model,
  account: { subtask: PlannedSubtask; settings: Settings; spent: Spent; projectBudget: Budget },
): Model {
  const { subtask, settings, projectBudget } = account;
  const ledger = projectJournal(subtask.workspace, subtask.project);
  const own = { ...account.spent };
  const shared = { ...NOTHING_SPENT };
  const charged = metered(model, settings, (call) => {
    charge(subtask, call);
    addCall(own, call);
  });
  return {
    ...model,
    async complete(request) {
      for (const call of recordsOf(modelCallSchema, ledger.readNew())) addCall(shared, call);
      const reason =
        overBudget('subtask', subtask.plan.budget, own, PER_CALL) ??
        overBudget('project', projectBudget, shared, PER_CALL);
      if (reason) throw new Suspension('budget', reason);
      return charged.complete(request);
    },
  };
}
