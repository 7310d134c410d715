import * as z from 'zod';
import { SUBTASK_GRANTS } from '../journal/grants.js';
import { rescue } from '../operations/hosts/rescue.js';
import { resume } from '../operations/hosts/resume.js';
import { assess, renderAssessment } from '../operations/tasks/assess.js';
import { asToolCall, codeFields, READ_ONLY, type ToolServer } from './tool-server.js';

/** Tools for the caller's context window: assess it, rescue work from it, and resume after compaction. */
export function addContextTools(tools: ToolServer): void {
  const { workspace } = tools;
  const figure = z.number().min(0).optional();

  tools.tool('tasks_assess', {
    description: 'Say whether work should move to the board, and why.',
    input: {
      message: z.string().optional().describe("The user's request"),
      sources: figure,
      turns: figure,
      output_length: figure.describe('In characters'),
      context_used: z.number().min(0).max(1).optional(),
      parts: figure.describe('Independent parts or stages'),
      browsing: z.boolean().optional(),
    },
    annotations: READ_ONLY,
    run: ({ output_length: outputLength, context_used: contextUsed, ...signs }) =>
      renderAssessment(assess({ ...signs, outputLength, contextUsed }), { rescue: 'tasks_rescue', plan: 'tasks_plan' }),
  });

  tools.tool('tasks_rescue', {
    description: 'Before your context is compacted, save unfinished work to the board, ready to spawn.',
    input: {
      name: z.string().describe('A short name'),
      goal: z.string().optional(),
      next: z.string().optional().describe('The first step that is not done'),
      notes: z.array(z.string()).optional().describe("The user's decisions and preferences"),
      results: z.string().optional().describe('All results so far, as Markdown'),
      transcript: z.string().optional().describe('The path of a conversation, in place of goal and next'),
      sources: z.array(z.string()).optional().describe('Files or URLs still to be read'),
      grants: z.array(z.enum(SUBTASK_GRANTS)).optional(),
      ...codeFields,
    },
    async run(args, { signal, onNotice }) {
      const { name: project } = (await rescue(workspace, { ...args, signal, onNotice })).project;
      return [
        `Saved to the board: ${project}`,
        `To have a subagent go on: ${asToolCall({ verb: 'spawn', project })}`,
        `After compaction: ${asToolCall({ verb: 'resume', project })}`,
      ].join('\n');
    },
  });

  tools.tool('tasks_resume', {
    description:
      'Call this first after compaction or in a new session. Gives the goal, notes, what is done, what is running, and the next call.',
    input: { project: z.string().optional() },
    annotations: READ_ONLY,
    run: ({ project }) => resume(workspace, { project, format: asToolCall }).brief,
  });
}
