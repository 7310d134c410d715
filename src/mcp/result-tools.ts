import * as z from 'zod';
import { diff } from '../operations/tasks/diff.js';
import { followUp } from '../operations/tasks/followup.js';
import { query } from '../operations/tasks/query.js';
import { projectField, READ_ONLY, type ToolServer } from './tool-server.js';

/** Few, to spare the caller's context. */
const DEFAULT_ROWS = 50;
const PATCH_LENGTH = 20_000;

export function addResultTools(tools: ToolServer): void {
  tools.tool('tasks_query', {
    description: 'Exact counts and rows from the results, by one SQLite SELECT. With no sql, lists the tables.',
    input: { project: projectField, sql: z.string().optional(), limit: z.int().min(1).default(DEFAULT_ROWS) },
    annotations: READ_ONLY,
    run: async ({ limit, ...args }, { signal }) =>
      (await query(tools.workspace, { ...args, rows: limit, signal })).report,
  });

  tools.tool('tasks_diff', {
    description: "A subtask's code change, or a project's merged one.",
    input: { id: z.string(), stat: z.boolean().optional(), paths: z.array(z.string()).optional() },
    annotations: READ_ONLY,
    run: async (args) => (await diff(tools.workspace, { ...args, limit: PATCH_LENGTH })).report,
  });

  tools.tool('tasks_followup', {
    description: 'Have a model answer a question from the results, with references. Reads no source again.',
    input: { project: projectField, question: z.string() },
    run: async (args, { signal, onProgress }) =>
      (await followUp(tools.workspace, { ...args, signal, onNotice: onProgress })).report,
  });
}
