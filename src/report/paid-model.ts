import { addCall, type Budget, type ModelCall, NOTHING_SPENT, overBudget, PER_CALL } from '../board/budget.js';
import type { Journal } from '../journal/journal.js';
import type { NewRecord } from '../journal/records.js';
import { connectModel } from '../models/connect.js';
import type { Model } from '../models/model.js';
import { withNetworkRetries } from '../models/patient.js';
import { metered } from '../subagent/meter.js';
import { digestOf } from '../system/digest.js';
import { Fault } from '../system/errors.js';
import type { Settings } from '../workspace/settings.js';

export interface Account {
  /** The project's, which has all of its model calls. */
  journal: Journal;
  /** That of the plan's run before this one. */
  earlier?: Journal;
  budget: Budget;
  settings: Settings;
  charge(call: ModelCall): void;
  onNotice?(text: string): void;
}

/** Meters each call, keeps within the project's budget, and answers a request that was paid for before from the journal. */
export function paidModel({ journal, earlier, budget, settings, charge, onNotice }: Account): Model {
  const spent = { ...NOTHING_SPENT };
  const replies = new Map<string, NewRecord<'aggregate_reply'>>();
  const inherited = [...(earlier?.readNew() ?? [])].filter((record) => record.type === 'aggregate_reply');
  const charged = metered(connectModel(settings), settings, charge);
  const model = withNetworkRetries(charged, settings.breaker, onNotice);
  return {
    ...model,
    async complete(request) {
      for (const record of journal.readNew()) {
        if (record.type === 'model_call') addCall(spent, record);
        if (record.type === 'aggregate_reply') replies.set(record.request, record);
      }
      const digest = digestOf(JSON.stringify([model.name, request.messages]));
      const known = replies.get(digest) ?? inherited.find((reply) => reply.request === digest && !reply.is_cut_off);
      // The next run looks only at this one's journal.
      if (known && !replies.has(digest))
        journal.append({ type: 'aggregate_reply', request: digest, text: known.text, is_cut_off: known.is_cut_off });
      if (known) return { text: known.text, isCutOff: known.is_cut_off, toolCalls: [], usage: { input: 0, output: 0 } };
      const reason = overBudget('project', budget, spent, PER_CALL);
      if (reason) throw new Fault('permanent', reason);
      const reply = await model.complete(request);
      if (!reply.text.trim()) throw new Fault('other', `${model.name} gave an empty reply.`);
      journal.append({ type: 'aggregate_reply', request: digest, text: reply.text, is_cut_off: reply.isCutOff });
      return reply;
    },
  };
}
