import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { clip } from '../system/text.js';
import { type SqlColumn, type SqlTable, sqlName } from './sql-tables.js';

// SQLite answers many a mistaken query with a wrong result and no error. These checks come before it.

/** A comment, a text, a quoted name, a number, a word, or an operator. */
const TOKEN =
  /--.*|\/\*[\s\S]*?(?:\*\/|$)|'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^\]]*\]|\.?\d[\w.]*|[\w$\P{ASCII}]+|->>?|[<>=!]+|\S/gu;
/** In a query's shape, `@` is the column in question, `0` a number and `x` any other name. */
const AS_NUMBER =
  /\b(?:sum|avg|total|median|stdev|variance|round|abs) \( (?:distinct )?@ \)|@ (?:[<>]=?|(?:not )?between) (?:- )?0|0 [<>]=? @|@ [-+*/%] |[-+*/%] @/;
const MAY_BE_AS_NUMBER =
  /@ (?:=|x \() 0|@ (?:[<>]=?|(?:not )?between) |[<>]=? @|\b(?:min|max|sum|avg|total|cast) \([^)]*@|order by .*@|@.* order by 0/;
const SHAPE_WORDS =
  /^(?:sum|avg|total|median|stdev|variance|round|abs|min|max|cast|distinct|not|between|order|by|number)$/;

export interface CheckedQuery {
  /** Without its comments and its last semicolon. */
  sql: string;
  strictSql: string;
  /** The tables that it names. */
  named: SqlTable[];
  mayRead(column: SqlColumn): boolean;
  notes: string[];
}

export function checkQuery(written: string, tables: SqlTable[]): CheckedQuery {
  const sql = written.replace(TOKEN, (token) => (/^(?:--|\/\*)/.test(token) ? ' ' : token)).replace(/[\s;]+$/, '');
  const tokens: string[] = sql.match(TOKEN) ?? [];
  if (!/^(?:select|with|values)$/i.test(tokens[0] ?? '') || tokens.includes(';'))
    throw new InputError(t`A query is one SELECT statement. It can only read the results.`);
  const words = new Set(tokens.map(nameIn));
  const readsSchema = [...words].some((word) => /^(?:sqlite|pragma)_/.test(word));
  const named = tables.filter(({ name }) => readsSchema || words.has(name.toLowerCase()));
  const columns = named.flatMap((table) => table.columns).filter(({ name }) => words.has(name.toLowerCase()));
  const notes = [...new Set(columns.flatMap((column) => checkUse(column, columns, tokens) ?? []))];
  const readsAll = words.has('natural') || tokens.some((token, index) => token === '*' && tokens[index - 1] !== '(');
  const mayRead = ({ name }: SqlColumn): boolean => readsAll || words.has(name.toLowerCase());
  for (const { name, unbacked } of named.flatMap((table) => table.columns).filter(mayRead))
    if (unbacked)
      notes.push(t`Values of ${sqlName(name)} with no quotation in their source: ${unbacked}. The report marks them.`);
  if (tokens.includes('/') && !tokens.some((token) => /^(?:\d*\.\d+|real)$/i.test(token)))
    notes.push(t`Between whole numbers, / drops the remainder. To keep it, write 1.0 * a / b.`);
  // After a comparison, people do mean "bug" as text.
  const strictSql = sql.replace(TOKEN, (token, at: number) =>
    /^".*"$/s.test(token) && !/(?:=|<>|\blike)\s*$/i.test(sql.slice(Math.max(0, at - 20), at))
      ? `\`${unquoted(token).replaceAll('`', '``')}\``
      : token,
  );
  return { sql, strictSql, named, notes, mayRead };
}

/** Throws if the use is surely wrong, and gives a note if it may be. */
function checkUse(
  { name, type, misfit, choices }: SqlColumn,
  columns: SqlColumn[],
  tokens: string[],
): string | undefined {
  const key = name.toLowerCase();
  const shape = shapeOf(tokens, key);
  const column = sqlName(name);
  if (type === 'boolean' && /@ (?:==?|!=|<>) '/.test(shape))
    throw new InputError(t`${column} is a boolean. Compare it with true or false, with no quotation marks.`);
  const stray = choices && textsComparedWith(key, tokens).find((text) => !choices.includes(text));
  if (stray !== undefined)
    return t`'${clip(stray, 40)}' is not a choice of ${column}, which has ${clip(choices?.join(', ') ?? '', 200)}.`;
  if (type !== 'text' && type !== 'date') return undefined;
  // The name may also stand for another table's column, or for a value that the query computes.
  const isShared =
    columns.some((other) => other.name.toLowerCase() === key && other.type !== type) || / as @/.test(shape);
  const why = misfit === undefined ? '' : t`, because it holds ${JSON.stringify(clip(misfit, 40))}`;
  const cure =
    type === 'date'
      ? t`Compare it with a date such as '2026-01-31'.`
      : t`To use it as a number, write number(${column}).`;
  const advice = t`${column} is ${type === 'date' ? t`a date` : t`text`}${why}, so it compares and sorts as text. ${cure}`;
  const isAsNumber = AS_NUMBER.test(shape);
  if (isAsNumber && !isShared) throw new InputError(advice);
  return misfit !== undefined && (isAsNumber || MAY_BE_AS_NUMBER.test(shape)) ? advice : undefined;
}

/** From `column = 'a'`, `column <> 'a'` and `column IN ('a', 'b')`. */
function textsComparedWith(column: string, tokens: string[]): string[] {
  return tokens.flatMap((token, index) => {
    if (nameIn(token) !== column) return [];
    const at = index + (/^not$/i.test(tokens[index + 1] ?? '') ? 2 : 1);
    const operator = tokens[at] ?? '';
    const end = /^in$/i.test(operator) ? tokens.indexOf(')', at) : /^(?:==?|!=|<>)$/.test(operator) ? at + 2 : at;
    const values = tokens.slice(at + 1, end).filter((one) => one !== '(' && one !== ',');
    return values.every((one) => one.startsWith("'")) ? values.map(unquoted) : [];
  });
}

function shapeOf(tokens: string[], column: string): string {
  const shapes = tokens.map((token, index) => {
    if (token.startsWith("'")) return "'";
    if (/^\.?\d/.test(token)) return '0';
    const name = nameIn(token);
    if (name === column && tokens[index + 1] !== '(') return '@';
    return SHAPE_WORDS.test(name) || /^(?:as$|[-+*/%<>=!(),.])/i.test(token) ? name : 'x';
  });
  return shapes
    .join(' ')
    .replace(/\S+ \. @/g, '@')
    .replace(/number \((?:[^()]|\([^()]*\))*\)/g, 'x');
}

function nameIn(token: string): string {
  return unquoted(token).toLowerCase();
}

function unquoted(token: string): string {
  const quote = /^["`'[](?=.)/s.exec(token)?.[0];
  return quote ? token.slice(1, -1).replaceAll(quote + quote, quote === '[' ? '[[' : quote) : token;
}
