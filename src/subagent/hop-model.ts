import { journalOf, recordEvent } from '../board/events.js';
import { projectJournal } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import { connectModel } from '../models/connect.js';
import type { GateOptions } from '../models/gate/gate.js';
import { Outage } from '../models/gate/outcomes.js';
import { managed } from '../models/managed.js';
import type { Model } from '../models/model.js';
import { estimateRequest } from '../models/tokens.js';
import { Suspension } from '../system/errors.js';
import type { Settings } from '../workspace/settings.js';
import { Account } from './account.js';
import type { Assignment } from './assignment.js';
import { charge } from './meter.js';

/** The model of a hop's skill: within the project's slots and both budgets. All of a hop's calls share one. */
export function hopModel(assignment: Assignment, settings: Settings): Model {
  const { brief, subtask, host } = assignment;
  const budget = hopAccount(assignment, settings);
  const gate = gateFor(subtask, host.run);
  const model = managed(connectModel(settings), { settings, gate, slots: host.slots, budget, charge: budget.charge });
  const { complete } = brief.sample ? measured(model, assignment) : model;
  return {
    ...model,
    complete: (request) =>
      complete(request).catch((error: unknown) => {
        // No step may retry it or run a substitute.
        throw error instanceof Outage ? new Suspension('outage', error.message) : error;
      }),
  };
}

/** Status shows the waits that it journals. */
export function gateFor(subtask: PlannedSubtask, run = subtask.workspace.run): GateOptions {
  return {
    run,
    accounts: projectJournal(subtask.workspace, subtask.project),
    onWait: (wait) => recordEvent(subtask, { type: 'server_wait', wait }, { sync: false }),
  };
}

export function hopAccount({ brief, subtask, host }: Assignment, settings: Settings): Account {
  const { workspace, plan } = subtask;
  return new Account({
    workspace,
    settings,
    journal: projectJournal(workspace, subtask.project),
    project: brief.project,
    subtask: { id: plan.id, budget: plan.budget, spent: brief.progress.spent },
    slots: host.slots,
    parallel: brief.parallel,
    catchUp: host.settle,
    record: (call) => charge(subtask, call),
    refusal: (reason) => new Suspension('budget', reason),
  });
}

/** Records what the forecast of the rest is made from. */
function measured(model: Model, { subtask, host }: Assignment): Model {
  const clock = (): number => performance.now() - host.slots.waits.ms;
  return {
    ...model,
    async complete(request) {
      const [prompt, started] = [estimateRequest(request), clock()];
      const reply = await model.complete(request);
      const { input, output } = reply.usage;
      const ms = Math.max(0, Math.round(clock() - started));
      journalOf(subtask).append({ type: 'call_sampled', prompt, input, output, ms }, { sync: false });
      return reply;
    },
  };
}
