import { addCall, NOTHING_SPENT, overBudget, PER_CALL } from '../board/budget.js';
import { type Project, projectJournal } from '../board/project.js';
import type { NewRecord } from '../journal/records.js';
import { connectModel } from '../models/connect.js';
import { managed, type ReplyMemory } from '../models/managed.js';
import type { Model, ModelRequest } from '../models/model.js';
import { slotsOf } from '../models/slots.js';
import { chargeProject } from '../subagent/meter.js';
import { digestOf } from '../system/digest.js';
import { Fault } from '../system/errors.js';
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
  const spent = { ...NOTHING_SPENT };
  const replies = new Map<string, NewRecord<'aggregate_reply'>>();
  const keyOf = ({ messages }: ModelRequest): string => digestOf(JSON.stringify([model.name, messages]));

  function catchUp(): void {
    for (const record of journal.readNew()) {
      if (record.type === 'model_call') addCall(spent, record);
      if (record.type === 'aggregate_reply') replies.set(record.request, record);
    }
  }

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
      if (!text.trim() && !calls) throw new Fault('other', `${model.name} gave an empty reply.`);
      journal.append({ type: 'aggregate_reply', request: keyOf(request), text, is_cut_off: isCutOff, calls });
    },
  };

  function hasRoomAfter({ tokens, cost }: { tokens: number; cost: number }): boolean {
    catchUp();
    const budget = project?.budget ?? settings.budget;
    const reason = overBudget('project', budget, spent, PER_CALL);
    if (reason) throw new Fault('permanent', reason);
    const after = { ...spent, tokens: spent.tokens + tokens, cost: spent.cost + cost };
    return !overBudget('project', budget, after, PER_CALL);
  }

  return managed(model, {
    settings,
    memory,
    retry: { onNotice },
    gate: { run: workspace.run, accounts: accountsOf(workspace, project) },
    slots: project && slotsOf(workspace, project, settings),
    budget: { hasRoomAfter },
    charge: (call) => (project ? chargeProject(workspace, project, call) : journal.append(call)),
  });
}
