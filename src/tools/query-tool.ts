import * as z from 'zod';
import { type QueryResult, runQuery } from '../results/query.js';
import { describeTable, type SqlTable } from '../results/sql-tables.js';
import { cellText } from '../results/table.js';
import { clip, oneLine } from '../system/text.js';
import { defineTool, type Tool } from './tool.js';

export const QUERY_TOOL = 'query_results';
const ROWS_SHOWN = 50;
const CELL_LENGTH = 300;
const SCHEMA_LENGTH = 2000;

const queryArguments = z.object({ sql: z.string() });

/** SQL over some results, for a model. `describe` makes its reply from a result. */
export function queryTool(tables: SqlTable[], describe: (result: QueryResult) => string = describeRows): Tool {
  const filled = tables.filter(({ count }) => count > 0);
  const schema = clip(filled.map(describeTable).join('\n'), SCHEMA_LENGTH);
  return defineTool({
    name: QUERY_TOOL,
    description: `Run one SQLite SELECT over the results, for an exact count, sum or selection. The tables:\n${schema}`,
    schema: queryArguments,
    run: async ({ sql }, signal) => describe(await runQuery(tables, sql, { rows: ROWS_SHOWN, signal })),
  });
}

export function describeRows({ columns, rows, more, notes = [] }: QueryResult): string {
  const cell = (value: unknown): string => (value === null ? 'NULL' : clip(oneLine(cellText(value)), CELL_LENGTH));
  const lines = [columns, ...rows].map((row) => row.map(cell).join(' | '));
  const ending = more ? [`(and ${more} more rows)`] : rows.length === 0 ? ['(no rows)'] : [];
  return [...lines, ...ending, ...notes].join('\n');
}
