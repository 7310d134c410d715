import * as z from 'zod';
import { agentReturnSchema } from '../journal/subtask-records.js';
import { Suspension } from '../system/errors.js';
import { defineTool, type Tool } from '../tools/tool.js';

export const BOARD_TOOL_NAMES = ['append_data', 'checkpoint', 'return_tag'];

/** A return tag as an agent gives it. */
export type AgentReturn = z.infer<typeof agentReturnSchema>;

export interface BoardCalls {
  /** False if all of it had been saved before. */
  append(text: string): boolean;
  checkpoint(checkpoint: { next: string; completed?: number; total?: number }): Promise<void>;
  return(said: AgentReturn): void;
}

const appendDataArguments = z.object({ text: z.string() });

const checkpointArguments = z.object({
  next: z.string(),
  completed: z.int().min(0).optional(),
  total: z.int().min(0).optional(),
});

/** The subagent's three calls, as tools. */
export function boardTools(calls: BoardCalls): Tool[] {
  const appendData = defineTool({
    name: 'append_data',
    description: 'Save results now, in the data format. Saved results are kept: do not give them again.',
    schema: appendDataArguments,
    savesResults: true,
    run: ({ text }) => (calls.append(text) ? 'Saved.' : 'That was saved already.'),
  });
  const checkpoint = defineTool({
    name: 'checkpoint',
    description: 'Record how far you are and what is next.',
    schema: checkpointArguments,
    run: (args) => calls.checkpoint(args).then(() => 'Recorded.'),
  });
  const returnTag = defineTool({
    name: 'return_tag',
    description:
      'Stop. done: all results are saved. autopilot: go on with an empty context. partial, blocked, need_user: a person must act; say why in next.',
    schema: agentReturnSchema,
    endsTask: (args) => args.tag === 'done',
    run(said) {
      calls.return(said);
      throw new Suspension('returned', `Returned ${said.tag}.`);
    },
  });
  return [appendData, checkpoint, returnTag];
}
