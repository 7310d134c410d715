import { recordEvent } from '../board/events.js';
import { projectJournal } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import { connectModel } from '../models/connect.js';
import type { GateOptions } from '../models/gate/gate.js';
import { Outage } from '../models/gate/outcomes.js';
import { managed } from '../models/managed.js';
import type { Model } from '../models/model.js';
import { Suspension } from '../system/errors.js';
import type { Settings } from '../workspace/settings.js';
import { Account } from './account.js';
import type { Assignment } from './assignment.js';

/** The model of a hop's skill: within the project's slots and both budgets. All of a hop's calls share one. */
export function hopModel(assignment: Assignment, settings: Settings): Model {
  const { subtask, host } = assignment;
  const budget = new Account(assignment);
  const gate = gateFor(subtask, host.run);
  const model = managed(connectModel(settings), { settings, gate, slots: host.slots, budget, charge: budget.charge });
  return {
    ...model,
    complete: (request) =>
      model.complete(request).catch((error: unknown) => {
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
