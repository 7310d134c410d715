import { columnProblems } from '../results/fields.js';
import { isUrl } from '../sources/source.js';
import { peekTable } from '../sources/tables.js';
import { Fault, InputError } from '../system/errors.js';
import type { CheckedPlan } from './check-plan.js';

/**
 * Opens the tables that a plan reads by row, checks their columns against its fields, and notes how many rows each has.
 * One that cannot be read, and a URL, are left to the run, where they are gaps that hold up nothing else.
 */
export async function withRowCounts(checked: CheckedPlan): Promise<CheckedPlan> {
  const problems: string[] = [];
  const sources = checked.sources.map((own) => [...own]);
  for (const [index, subtask] of checked.plan.subtasks.entries()) {
    if (subtask.each !== 'row' || subtask.command) continue;
    const own = sources[index] ?? [];
    for (const [at, source] of own.entries()) {
      const peek = isUrl(source.location) ? undefined : await peekTable(source.location).catch(unlessFault);
      if (!peek) continue;
      own[at] = { ...source, rows: peek.rows };
      for (const problem of columnProblems(subtask, peek.columns))
        problems.push(`subtask "${subtask.name}": ${source.location} ${problem}`);
    }
  }
  if (problems.length > 0) throw InputError.listing(`${checked.label} needs mending`, problems);
  return { ...checked, sources };
}

export function unlessFault(error: unknown): undefined {
  if (error instanceof Fault) return undefined;
  throw error;
}
