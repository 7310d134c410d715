import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { PACKAGE_ROOT } from '../system/package-root.js';
import { clip } from '../system/text.js';
import { onAbort } from '../system/time-limit.js';
import { checkQuery } from './query-check.js';
import type { QueryJob, QueryReply, QueryRows } from './query-thread.js';
import { type SqlTable, sqlName } from './sql-tables.js';

const DEFAULT_ROWS = 10_000;
const DEFAULT_SECONDS = 10;
const MAX_SQL_LENGTH = 20_000;
const MEMORY_MB = 256;
const MAX_CHARACTERS = 50_000_000;

export interface QueryResult {
  sql: string;
  columns: string[];
  rows: unknown[][];
  /** How many rows are left out. */
  more?: number;
  /** Where the result may not be what was meant. */
  notes?: string[];
}

export interface QueryLimits {
  rows?: number;
  seconds?: number;
  signal?: AbortSignal;
}

/** Runs one SELECT. A query that is wrong, or that meets a limit, is an `InputError`. */
export async function runQuery(tables: SqlTable[], written: string, limits: QueryLimits = {}): Promise<QueryResult> {
  if (written.length > MAX_SQL_LENGTH) throw new InputError(t`A query may have ${MAX_SQL_LENGTH} characters at most.`);
  const { sql, strictSql, named, mayRead, notes } = checkQuery(written, tables);
  const job: QueryJob = {
    tables: named.map(({ name, columns, rows }) => ({ name, columns, rows: rows(columns.map(mayRead)) })),
    sql,
    strictSql,
    limits: { rows: limits.rows ?? DEFAULT_ROWS, bytes: MEMORY_MB * 2 ** 20, characters: MAX_CHARACTERS },
  };
  const reply = await inThread(job, limits);
  if ('error' in reply) throw new InputError(explained(reply.error, tables, named));
  const { columns, rows, more, notNumbers } = reply;
  const examples = notNumbers.map((text) => JSON.stringify(clip(text, 40))).join(', ');
  if (examples) notes.push(t`number() gave NULL for values that are no plain number, such as ${examples}.`);
  return { sql: written.trim(), columns, rows, ...(more > 0 && { more }), ...(notes.length > 0 && { notes }) };
}

async function inThread(
  job: QueryJob,
  { seconds = DEFAULT_SECONDS, signal }: QueryLimits,
): Promise<QueryRows | { error: string }> {
  // The caller's flags, such as `--input-type`, may be ones that a thread refuses.
  const thread = new Worker(join(PACKAGE_ROOT, 'dist/results/query-thread.js'), { workerData: job, execArgv: [] });
  let timer: NodeJS.Timeout | undefined;
  let removeListener = (): void => {};
  try {
    return await new Promise((resolve, reject) => {
      const tooSlow = (): void => reject(new InputError(t`The query was stopped after ${seconds} s. Make it simpler.`));
      removeListener = onAbort(signal, () => reject(signal?.reason));
      thread.on('error', reject).on('message', (reply: QueryReply) => {
        if (reply === 'loaded') timer = setTimeout(tooSlow, Math.min(seconds * 1000, 2 ** 31 - 1));
        else resolve(reply);
      });
    });
  } finally {
    clearTimeout(timer);
    removeListener();
    await thread.terminate();
  }
}

function explained(error: string, tables: SqlTable[], named: SqlTable[]): string {
  const listed = (entries: { name: string }[]): string =>
    clip(entries.map(({ name }) => sqlName(name)).join(', '), 2000);
  if (/out of memory|too big/.test(error)) return t`The query needs more than ${MEMORY_MB} MB. Make it simpler.`;
  const reason = error
    .replace(/^no such table: (?:main\.|temp\.)?(.*)/s, (_, name) => t`no such table: ${name}`)
    .replace(/^no such column: (.*)/s, (_, name) => t`no such column: ${name}`)
    .replace(/^near (".*"): syntax error$/s, (_, word) => t`near ${word}: syntax error`);
  const said = t`The query failed: ${reason}.`;
  if (!error.startsWith('no such column') || named.length === 0)
    return /^no such (?:table|column)|near "-"/.test(error) ? t`${said} The tables are: ${listed(tables)}.` : said;
  const columns = named.map((table) => t`${sqlName(table.name)} has: ${listed(table.columns)}.`);
  return t`${said} ${columns.join(' ')} Text goes in single quotes.`;
}
