import * as z from 'zod';
import { followUp } from '../operations/tasks/followup.js';
import { query } from '../operations/tasks/query.js';
import { projectField, READ_ONLY, type ToolServer } from './tool-server.js';

/** Few, to spare the caller's context. */
const DEFAULT_ROWS = 50;

export function addResultTools(tools: ToolServer): void {
  tools.tool('tasks_query', {
    description: 'Exact counts and rows from the results, by one SQLite SELECT. With no sql, lists the tables.',
    input: { project: projectField, sql: z.string().optional(), limit: z.int().min(1).default(DEFAULT_ROWS) },
    annotations: READ_ONLY,
    run: async ({ limit, ...args }, { signal }) =>
      (await query(tools.workspace, { ...args, rows: limit, signal })).report,
  });

  tools.tool('tasks_followup', {
    description: 'Have a model answer a question from the results, with references. Reads no source again.',
    input: { project: projectField, question: z.string() },
    run: async (args, { signal, onProgress }) =>
      (await followUp(tools.workspace, { ...args, signal, onNotice: onProgress })).report,
  });
}
