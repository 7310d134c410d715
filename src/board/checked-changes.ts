import type { Flag, Stranded } from '../journal/change-records.js';
import type { NewRecord } from '../journal/records.js';
import { type Language, oneLine } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import { journalOf } from './events.js';
import type { Subtask } from './subtask.js';

export type CheckedChange = NewRecord<'change_checked'>;

/** What a subtask's journal says of its work on the repository. */
export interface CheckedChanges {
  last?: CheckedChange;
  committed?: CheckedChange;
  /** The keys of the flags that a person has said yes to. */
  accepted: Set<string>;
}

export function checkedChanges(subtask: Subtask): CheckedChanges {
  const changes: CheckedChanges = { accepted: new Set() };
  for (const record of journalOf(subtask).readNewOf('change_checked', 'flags_accepted')) {
    if (record.type === 'flags_accepted') for (const key of record.keys) changes.accepted.add(key);
    else changes.last = record;
    if (changes.last?.commit) changes.committed = changes.last;
  }
  return changes;
}

/** Their data is then an account of a change, and nothing to rank. */
export function haveChangedFiles(subtasks: Subtask[]): boolean {
  return subtasks.some((subtask) => subtask.plan?.repo && checkedChanges(subtask).last?.total.files);
}

export function describeFlag(flag: Flag, language: Language): string {
  return fillTemplate(`${language}/flag.md`, { ...flag, path: oneLine(flag.path) });
}

export function describeStranded({ kind, name }: Stranded, language: Language): string {
  return fillTemplate(`${language}/stranded.md`, { kind, name: oneLine(name) });
}
