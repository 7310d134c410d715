import { parentPort, workerData } from 'node:worker_threads';
import initSqlJs, { type Database } from 'sql.js';
import type { SqlColumn, SqlValue } from './sql-tables.js';

// One query in a thread of its own, because only ending the thread stops an endless one.

export interface QueryJob {
  /** Only those that the query names. */
  tables: { name: string; columns: SqlColumn[]; rows: SqlValue[][] }[];
  sql: string;
  /** The same query with its quoted names in backticks. SQLite would take a misspelt `"name"` for text. */
  strictSql: string;
  limits: { rows: number; bytes: number; characters: number };
}

export interface QueryRows {
  columns: string[];
  rows: unknown[][];
  more: number;
  /** Some of the values in which `number()` found none. */
  notNumbers: string[];
}

/** `loaded` comes first, and starts the clock. */
export type QueryReply = 'loaded' | QueryRows | { error: string };

const AFFINITIES = { text: 'TEXT', date: 'TEXT', integer: 'INTEGER', boolean: 'INTEGER', number: 'REAL' };
const NUMBER = /^\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?\s*$/i;

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;
const reply = (message: QueryReply): void => parentPort?.postMessage(message);

/** Each column gets a type name of its own, by which a result's column is known to be that column, unchanged. */
function load(database: Database, tables: QueryJob['tables']): Map<string, SqlColumn> {
  const byType = new Map<string, SqlColumn>();
  database.run('PRAGMA temp_store = MEMORY; PRAGMA journal_mode = OFF; BEGIN');
  for (const { name, columns, rows } of tables) {
    const declared = columns.map((column) => {
      const type = `${AFFINITIES[column.type]}_${byType.size}`;
      byType.set(type, column);
      return `${quoted(column.name)} ${type}`;
    });
    database.run(`CREATE TABLE ${quoted(name)} (${declared})`);
    const insert = database.prepare(`INSERT INTO ${quoted(name)} VALUES (${columns.map(() => '?')})`);
    for (const row of rows.splice(0)) insert.run(row);
    insert.free();
  }
  database.run('COMMIT');
  return byType;
}

function select(database: Database, { sql, strictSql, limits }: QueryJob, byType: Map<string, SqlColumn>): QueryRows {
  const notNumbers = new Set<string>();
  database.create_function('number', (value: unknown) => {
    const text = String(value ?? '');
    if (NUMBER.test(text)) return Number(text);
    if (text.trim() && notNumbers.size < 3) notNumbers.add(text);
    return null;
  });
  database.run(`PRAGMA hard_heap_limit = ${limits.bytes}`);
  // A view can only be a SELECT, and `prepare` reads one statement. `run` would go on to a second.
  database.prepare(`CREATE TEMP VIEW " strict" AS ${strictSql}`).step();
  database.prepare(`CREATE TEMP VIEW " result" AS ${sql}`).step();
  database.run('PRAGMA query_only = ON');
  database.prepare('SELECT * FROM " strict"');
  const described = database.exec(`SELECT name, type FROM pragma_table_info(' result')`)[0]?.values ?? [];
  const origins = described.map(([, type]) => byType.get(String(type)));
  const statement = database.prepare('SELECT * FROM " result"');
  const get = statement.get.bind(statement) as (values: null, options: { useBigInt: true }) => unknown[];
  const rows: unknown[][] = [];
  let [more, characters] = [0, 0];
  while (statement.step()) {
    const hasRoom = more === 0 && rows.length < limits.rows;
    const cells = hasRoom ? get(null, { useBigInt: true }).map((cell, index) => plainValue(cell, origins[index])) : [];
    characters += cells.join().length;
    if (hasRoom && characters <= limits.characters) rows.push(cells);
    else more++;
  }
  return { columns: described.map(([name]) => String(name)), rows, more, notNumbers: [...notNumbers] };
}

function plainValue(value: unknown, origin: SqlColumn | undefined): unknown {
  if (value instanceof Uint8Array) return Buffer.from(value).toString('hex');
  if (typeof value !== 'number' && typeof value !== 'bigint') return value;
  const number = Number(value);
  if (origin?.type === 'boolean' && (number === 0 || number === 1)) return number === 1;
  if (origin?.spellings) return origin.spellings.get(number) ?? String(number);
  if (typeof value === 'bigint') return Number.isSafeInteger(number) ? number : String(value);
  if (!Number.isFinite(number)) return String(number);
  // So that 0.1 + 0.2 is 0.3.
  return origin || Number.isInteger(number) ? number : Number(number.toPrecision(15));
}

void initSqlJs().then(({ Database }) => {
  const job = workerData as QueryJob;
  try {
    const database = new Database();
    const byType = load(database, job.tables);
    reply('loaded');
    reply(select(database, job, byType));
  } catch (error) {
    reply({ error: error instanceof Error ? error.message : String(error) });
  }
});
