import { queryTables } from '../../report/query-tables.js';
import { markdownTable } from '../../report/table.js';
import { type QueryLimits, type QueryResult, runQuery } from '../../results/query.js';
import { describeTable, type SqlColumn } from '../../results/sql-tables.js';
import { cellText } from '../../results/table.js';
import { t } from '../../system/language.js';
import { oneLine } from '../../system/text.js';
import type { Workspace } from '../../workspace/paths.js';
import { readResults } from './results.js';

export interface Queried {
  project: string;
  complete: boolean;
  columns: string[];
  /** With no SQL, one for each column of each table. */
  rows: Record<string, unknown>[];
  /** How many rows are left out. */
  more: number;
  /** What the results lack, and where the query may not do what was meant. */
  notes: string[];
  /** All of the above, for a person or a model. */
  report: string;
}

/** Runs SQL over a project's results or, with none, lists the tables. */
export async function query(
  workspace: Workspace,
  { project: name, sql, ...limits }: { project?: string; sql?: string } & QueryLimits,
): Promise<Queried> {
  const { project, findings, complete, warning } = readResults(workspace, name);
  const tables = queryTables(findings);
  const columnRow = (table: string) => (column: SqlColumn) => [table, column.name, column.type];
  const result: Omit<QueryResult, 'sql'> =
    sql === undefined
      ? { columns: ['table', 'column', 'type'], rows: tables.flatMap((one) => one.columns.map(columnRow(one.name))) }
      : await runQuery(tables, sql, limits);
  const { columns, more = 0 } = result;
  const notes = [...(result.notes ?? []).map((note) => `⚠️ ${note}`), ...(warning ? [warning] : [])];
  const rest = t`Rows left out: ${more}`;
  return {
    project: project.name,
    complete,
    columns,
    rows: result.rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index]]))),
    more,
    notes,
    get report() {
      const shown =
        sql === undefined
          ? tables.map((table) => oneLine(describeTable(table))).join('\n')
          : markdownTable(
              columns,
              result.rows.map((row) => row.map(cellText)),
              oneLine,
            );
      return [shown, ...(more > 0 ? [rest] : []), ...notes].join('\n\n');
    },
  };
}
