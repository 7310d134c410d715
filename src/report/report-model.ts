import { type Project, projectJournal } from '../board/project.js';
import type { NewRecord } from '../journal/records.js';
import { connectModel } from '../models/connect.js';
import { managed, type ReplyMemory } from '../models/managed.js';
import type { Model, ModelRequest } from '../models/model.js';
import { slotsOf } from '../models/slots.js';
import { USUAL_WINDOW, windowOf } from '../models/window.js';
import { Account } from '../subagent/account.js';
import { chargeProject } from '../subagent/meter.js';
import { digestOf } from '../system/digest.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import type { Workspace } from '../workspace/paths.js';
import { loadSettings } from '../workspace/settings.js';
import { accountsOf } from './project-spending.js';

/** The model for criteria and synthesis. The project's journal has its spending and the replies that were paid for. */
export function reportModel(workspace: Workspace, project?: Project, onNotice?: (text: string) => void): Model {
  const settings = loadSettings(workspace);
  const model = connectModel(settings, settings.roles.write);
  const journal = accountsOf(workspace, project);
  const earlierRun = project?.follows ? projectJournal(workspace, project.follows).readNew() : [];
  const inherited = [...earlierRun].filter((record) => record.type === 'aggregate_reply');
  const replies = new Map<string, NewRecord<'aggregate_reply'>>();
  const keyOf = ({ messages }: ModelRequest): string => digestOf(JSON.stringify([model.name, messages]));

  function catchUp(): void {
    for (const record of journal.readNewOf('aggregate_reply')) replies.set(record.request, record);
  }

  catchUp();
  // A new table must not cut the data in other places, or the replies that were paid for would fit no request.
  const [paid] = [...replies.values(), ...inherited].filter((reply) => (reply.model ?? model.name) === model.name);
  const listed = windowOf({ ...model.endpoint.settings, context_tokens: undefined });
  const window = paid ? (paid.window ?? USUAL_WINDOW) : listed;

  const memory: ReplyMemory = {
    recall(request) {
      catchUp();
      const key = keyOf(request);
      const known = replies.get(key) ?? inherited.find((reply) => reply.request === key && !reply.is_cut_off);
      const reply = known && { text: known.text, isCutOff: known.is_cut_off, toolCalls: known.calls ?? [] };
      // The next run looks only at this one's journal.
      if (reply && !replies.has(key)) memory.keep(request, reply);
      return reply;
    },
    keep(request, { text, isCutOff, toolCalls = [] }) {
      const calls = toolCalls.length > 0 ? toolCalls.map(({ extra, ...call }) => call) : undefined;
      if (!text.trim() && !calls) throw new Fault('other', t`${model.name} gave an empty reply.`);
      const asked = { request: keyOf(request), model: model.name, window };
      journal.append({ type: 'aggregate_reply', ...asked, text, is_cut_off: isCutOff, calls });
    },
  };

  const slots = project && slotsOf(workspace, project, settings);
  const budget = new Account({
    workspace,
    settings,
    journal: accountsOf(workspace, project),
    project: project ?? { budget: settings.budget },
    slots,
    record: (call) => (project ? chargeProject(workspace, project, call) : journal.append(call)),
    refusal: (reason) => new Fault('permanent', reason),
  });
  const gate = { run: workspace.run, accounts: accountsOf(workspace, project) };
  return {
    ...managed(model, { settings, memory, retry: { onNotice }, gate, slots, budget, charge: budget.charge }),
    contextTokens: model.endpoint.settings.context_tokens ?? window,
  };
}
