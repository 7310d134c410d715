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

/** SQL over some results, which are read when the tool is first offered or called. `describe` makes its reply. */
export function queryTool(read: () => SqlTable[], describe: (result: QueryResult) => string = describeRows): Tool {
  let known: SqlTable[] | undefined;
  const tables = (): SqlTable[] => (known ??= read());
  const tool = defineTool({
    name: QUERY_TOOL,
    description: 'Run one SQLite SELECT over the results, for an exact count, sum or selection. The tables:',
    schema: queryArguments,
    run: async ({ sql }, signal) => describe(await runQuery(tables(), sql, { rows: ROWS_SHOWN, signal })),
  });
  return {
    ...tool,
    get description() {
      const filled = tables().filter(({ count }) => count > 0);
      return `${tool.description}\n${clip(filled.map(describeTable).join('\n'), SCHEMA_LENGTH)}`;
    },
  };
}

export function describeRows({ columns, rows, more, notes = [] }: QueryResult): string {
  const cell = (value: unknown): string => (value === null ? 'NULL' : clip(oneLine(cellText(value)), CELL_LENGTH));
  const lines = [columns, ...rows].map((row) => row.map(cell).join(' | '));
  const ending = more ? [`(and ${more} more rows)`] : rows.length === 0 ? ['(no rows)'] : [];
  return [...lines, ...ending, ...notes].join('\n');
}
