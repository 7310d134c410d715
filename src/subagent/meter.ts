import type { ModelCall } from '../board/budget.js';
import { journalOf } from '../board/events.js';
import { type Project, projectJournal } from '../board/project.js';
import type { Planned, PlannedSubtask } from '../board/subtask.js';
import { Journal } from '../journal/journal.js';
import type { Model, Usage } from '../models/model.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';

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
