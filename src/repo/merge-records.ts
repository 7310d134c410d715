import { existsSync } from 'node:fs';
import type { Journal } from '../journal/journal.js';
import type { NewRecord, RecordType } from '../journal/records.js';
import { clip, oneLine } from '../system/text.js';
import type { Placement } from './placement.js';

export type MergeRecord = NewRecord<Extract<RecordType, `merge_${string}`>>;

export const isMergeRecord = <One extends NewRecord>(record: One): record is One & MergeRecord =>
  record.type.startsWith('merge_');

export interface MergeStanding {
  state: 'waiting' | 'need_user' | 'done';
  branch: string;
  worktree: string;
  /** What stopped it: the files that conflict, or else the command that failed. */
  conflict?: string;
  command?: string;
}

/** How the last merge ended. It runs no git, so that a status stays quick. */
export function mergeStanding(journal: Journal, { branch, worktree }: Placement): MergeStanding {
  const last = [...journal.readNew()].findLast(isMergeRecord);
  // A merge whose worktree was cleaned up counts as abandoned.
  if (last?.type !== 'merge_stopped' || !existsSync(worktree))
    return { state: last?.type === 'merge_done' ? 'done' : 'waiting', branch, worktree };
  const short = (text?: string): string | undefined => text && clip(oneLine(text), 200);
  return {
    state: 'need_user',
    branch,
    worktree,
    conflict: short(last.files?.join(', ')),
    command: short(last.command),
  };
}
