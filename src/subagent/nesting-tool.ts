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

const requestSubagentsArguments = z.object({ goal: z.string() });

/** The way for our own agent to ask for subagents. It goes through the command that any other subagent would use. */
export function nestingTool({ subtask, task, host }: Assignment): Tool {
  return defineTool({
    name: 'request_subagents',
    description: 'Last resort: have subagents work on a goal. The user must approve; then call it again the same way.',
    schema: requestSubagentsArguments,
    async run({ goal }, signal) {
      host.beforeNesting?.();
      const argv = [
        process.execPath,
        CLI_FILE,
        '--workspace',
        subtask.workspace.root,
        '--json',
        'tasks',
        'run',
        '--',
        goal,
      ];
      const { stdout, problem } = await runProgram({ argv, cwd: task.cwd, signal });
      const reply = replySchema.safeParse(parseJson(stdout)).data;
      if (reply?.output) return readText(reply.output, MAX_REPORT_BYTES);
      if (reply?.approved === false) throw new Suspension('returned', 'The user is being asked.');
      throw new Fault('other', reply?.error ?? `The subagents ${problem}.`);
    },
  });
}
