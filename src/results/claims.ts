import type { Fields } from './fields.js';
import { parseResult, resultText } from './items.js';
import { recordsIn, type StoredRecord } from './records.js';
import { cellText } from './table.js';

/** The bundled skill that judges a claim. */
export const VERIFY_SKILL = 'verify-claim';
/** For a verifier whose plan gives it none. */
export const VERIFY_GOAL = 'Check each claim against its source.';

/** An item or a record of a unit, as something that is true of its source or not. */
export interface Statement {
  text: string;
  row?: number;
  /** Its first line in the unit's `resultText`, and the line after its last. */
  lines: [from: number, to: number];
}

const linesOf = (text: string): string[] => resultText(text).split(/\r\n?|\n/);

export function statementsIn(text: string, fields: Fields | undefined): Statement[] {
  if (!fields) return parseResult(text).items.map(({ written, lines }) => ({ text: written, lines }));
  return linesOf(text).flatMap((line, at): Statement[] => {
    const [record] = recordsIn(line, fields);
    if (!record || 'problem' in record) return [];
    const stated = statedIn(record);
    return stated ? [{ text: stated, row: record.row, lines: [at, at + 1] }] : [];
  });
}

/** Empty for a record with no value, which claims nothing. */
export function statedIn({ values }: StoredRecord): string {
  return Object.entries(values)
    .flatMap(([name, value]) => (value === null ? [] : `${name}: ${cellText(value)}`))
    .join('; ');
}

export function withoutStatements(text: string, statements: Statement[]): string {
  const lines: (string | undefined)[] = linesOf(text);
  for (const statement of statements) lines.fill(undefined, ...statement.lines);
  return lines.filter((line) => line !== undefined).join('\n');
}
