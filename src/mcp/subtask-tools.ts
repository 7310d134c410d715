import * as z from 'zod';
import { TAGS } from '../journal/subtask-records.js';
import {
  answer,
  close,
  flagsAcceptedBy,
  type Intervention,
  proposalApprovedBy,
  retry,
} from '../operations/tasks/intervene.js';
import { redo } from '../operations/tasks/redo.js';
import { append, checkpoint, returnTag, thisCaller } from '../operations/tasks/report-back.js';
import { describeRetried, retryAll } from '../operations/tasks/retry-all.js';
import { skip } from '../operations/tasks/skip.js';
import { steer } from '../operations/tasks/steer.js';
import { stopSubtask } from '../operations/tasks/stop-subtask.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { asToolCall, idField as id, type ToolServer } from './tool-server.js';

/** The user's actions on one subtask, and the three calls that a subagent reports with. */
export function addSubtaskTools(tools: ToolServer): void {
  const { workspace } = tools;
  // Set when our client is itself a subagent that we started.
  const caller = thisCaller();
  const completed = z.string().optional().describe('As in 3/10');

  tools.tool('tasks_answer', {
    description: "Give the user's answer to a subtask's question.",
    input: { id, text: z.string() },
    async run(args, { confirm, whyNot }) {
      // This answer would approve nested subagents, so the user confirms it directly if the client allows.
      const outline = proposalApprovedBy(workspace, args.id, args.text);
      if (confirm && outline !== undefined) {
        const question = t`${args.id} asks for more subagents:\n${outline}\nAllow them?`;
        if (!(await confirm(question))) return `The subtask still waits for an answer: ${whyNot()}.`;
      }
      const flags = flagsAcceptedBy(workspace, args.id, args.text);
      if (confirm && flags !== undefined && !(await confirm(t`${args.id}: ${flags}\nAccept that?`)))
        return 'The user did not accept, and the subtask still waits for an answer.';
      return describe(await answer(workspace, args.id, args.text));
    },
  });
  tools.tool('tasks_retry', {
    description: 'Reopen a subtask that stopped, or with `all` each blocked one, once the user has said so.',
    input: { id: id.optional(), all: z.boolean().optional(), project: z.string().optional() },
    async run(args) {
      if (!args.all && args.id === undefined) throw new InputError('Give the id of a subtask, or all: true.');
      if (!args.all) return describe(await retry(workspace, args.id ?? ''));
      const result = await retryAll(workspace, args.project ?? args.id);
      const next = asToolCall({ verb: result.next ? 'spawn' : 'wait', project: result.project.name });
      return describeRetried(result) + (result.retried.length > 0 ? `\nNext: ${next}` : '');
    },
  });
  tools.tool('tasks_skip', {
    description: 'Go on without a subtask, or only without a source or glob of it, once the user has said so.',
    input: { id, source: z.string().optional() },
    run: async (args) => describe(await skip(workspace, args.id, args.source === undefined ? [] : [args.source])),
  });
  tools.tool('tasks_redo', {
    description: "Send a done subtask back with the user's request for changes.",
    input: { id, text: z.string() },
    run: async (args) => describe(await redo(workspace, args.id, args.text)),
  });
  tools.tool('tasks_steer', {
    description: "Give a running subagent the user's note for its next turn.",
    input: { id, text: z.string() },
    run: async (args) => (await steer(workspace, args.id, args.text)).message,
  });
  tools.tool('tasks_stop_subtask', {
    description: 'Stop one subtask and keep its work, once the user has said so. tasks_retry goes on from there.',
    input: { id },
    run: async (args) => describe(await stopSubtask(workspace, args.id)),
  });
  tools.tool('tasks_close', {
    description: 'Give a subtask up, once the user has said so. Its data is kept.',
    input: { id },
    run: async (args) => describe(await close(workspace, args.id)),
  });

  tools.tool('tasks_append', {
    description: "For a subagent: add results to the subtask's data file.",
    input: { id, text: z.string(), unit: z.string().optional().describe('A key. Repeating one changes nothing') },
    run: async (args) => ((await append(workspace, { ...args, caller })) ? 'Appended.' : 'That unit is there already.'),
  });
  tools.tool('tasks_checkpoint', {
    description: 'For a subagent: record progress.',
    input: { id, completed, next: z.string().optional() },
    async run(args) {
      const { view, told } = await checkpoint(workspace, { ...args, caller });
      return `Recorded ${view.completed}/${view.total}.\n${told}`.trimEnd();
    },
  });
  tools.tool('tasks_return', {
    description:
      'For a subagent: end the hop. autopilot goes on in a fresh one; partial, blocked and need_user wait for the user.',
    input: {
      id,
      tag: z.enum(TAGS),
      next: z.string().optional().describe('What comes next, or why the user is needed'),
      completed,
      proof: z.string().optional().describe('For a delivery: channel=…; message_id=…; location=…'),
      files: z.array(z.string()).optional().describe('Files that you wrote'),
    },
    async run(args) {
      const { view, isRefused } = await returnTag(workspace, { ...args, caller });
      if (isRefused) throw new InputError(`Not accepted as done. ${view.problem ?? ''}`);
      return `Returned ${args.tag}.`;
    },
  });
}

function describe({ view, next, notice }: Intervention): string {
  const call = asToolCall({ verb: next ? 'spawn' : 'wait', project: view.project ?? undefined });
  return `${notice ? `${notice}\n` : ''}${view.id}: ${view.state}${view.project ? `\nNext: ${call}` : ''}`;
}
