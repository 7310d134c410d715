import { readData, type Unit, wholeOf } from '../../board/data-file.js';
import { earlierDataFile } from '../../board/subtask.js';
import { headWithin } from '../../models/tokens.js';
import { redact } from '../../system/secrets.js';
import { fillTemplate } from '../../workspace/templates.js';
import type { Assignment } from '../assignment.js';

type Share = NonNullable<Assignment['share']>;

/** Read once for each hop. */
const byHop = new WeakMap<object, { all: Unit[]; byKey: Map<string, Unit[]> }>();

/** The dependencies that a person has skipped, their requests for changes, and the result that a redo replaces. */
export function changesByHand(assignment: Assignment, earlierTokens: number): string {
  const { progress, dependencies } = assignment.brief;
  const whole = earlierResult(assignment);
  const text = headWithin(whole, earlierTokens);
  return fillTemplate('prompts/changes.md', {
    without: dependencies.filter(({ is_skipped }) => is_skipped).map(({ name }) => name),
    requests: progress.requests,
    repo: assignment.task.repo,
    earlier: { text, file: text.length < whole.length && earlierFileOf(assignment) },
  }).trim();
}

export function earlierFileOf({ subtask, brief: { progress } }: Assignment): string | undefined {
  return progress.redo && earlierDataFile(subtask, progress.redo.attempt);
}

/** What a redo replaces. A call that reads a `share` is shown only that one's results, or it would repeat the others'. */
function earlierResult(assignment: Assignment): string {
  const { share } = assignment;
  const file = earlierFileOf(assignment);
  if (!file) return '';
  const { all, byKey } = byHop.get(assignment.subtask) ?? indexed(file);
  byHop.set(assignment.subtask, { all, byKey });
  const units = share ? (byKey.get(redact(share.key)) ?? []).filter((unit) => overlaps(unit, share)) : all;
  return units.map(({ text }) => text).join('\n');
}

function indexed(file: string): { all: Unit[]; byKey: Map<string, Unit[]> } {
  const all = [...readData(file)].filter(({ text }) => text);
  const byKey = new Map<string, Unit[]>();
  for (const unit of all)
    if (unit.header && !byKey.get(wholeOf(unit.header))?.push(unit)) byKey.set(wholeOf(unit.header), [unit]);
  return { all, byKey };
}

function overlaps({ header }: Unit, { from, to }: Share): boolean {
  const start = header?.read_from ?? 0;
  // What an agent saved on the way has only its start.
  const end = header?.read_to ?? (header?.part_of ? start + 1 : Number.POSITIVE_INFINITY);
  return start < Math.max(to, 1) && from < end;
}
