import * as z from 'zod';
import { parseJson } from '../system/documents.js';
import { Fault, Suspension } from '../system/errors.js';
import { runProgram } from '../system/programs.js';
import { readText } from '../system/read.js';
import { defineTool, type Tool } from '../tools/tool.js';
import { CLI_FILE } from '../workspace/paths.js';
import type { Assignment } from './assignment.js';

const MAX_REPORT_BYTES = 64 * 1024 * 1024;
const replySchema = z.object({
  approved: z.boolean().optional(),
  output: z.string().nullish(),
  error: z.string().optional(),
});

const goalArguments = z.object({ goal: z.string() });

/** The ways for our own agent to ask for more work. They go through the commands that any other subagent would use. */
export function nestingTools(assignment: Assignment): Tool[] {
  const requestSubagents = defineTool({
    name: 'request_subagents',
    description: 'Last resort: have subagents work on a goal. The user must approve; then call it again the same way.',
    schema: goalArguments,
    async run({ goal }, signal) {
      const { reply, problem } = await call(assignment, ['run', '--', goal], signal);
      if (reply?.output) return readText(reply.output, MAX_REPORT_BYTES);
      if (reply?.approved === false) throw new Suspension('returned', 'The user is being asked.');
      throw new Fault('other', reply?.error ?? `The subagents ${problem}.`);
    },
  });
  const proposeSubtask = defineTool({
    name: 'propose_subtask',
    description: 'Suggest follow-up work outside your task to the user.',
    schema: goalArguments,
    async run({ goal }, signal) {
      const { reply, problem } = await call(assignment, ['propose', '--', goal], signal);
      if (problem) throw new Fault('other', reply?.error ?? `The proposal ${problem}.`);
      return 'Proposed. Go on with your own task.';
    },
  });
  return [requestSubagents, proposeSubtask];
}

async function call({ subtask, task, host }: Assignment, words: string[], signal?: AbortSignal) {
  host.beforeNesting?.();
  const argv = [process.execPath, CLI_FILE, '--workspace', subtask.workspace.root, '--json', 'tasks', ...words];
  const { stdout, problem } = await runProgram({ argv, cwd: task.cwd, signal });
  return { reply: replySchema.safeParse(parseJson(stdout)).data, problem };
}
