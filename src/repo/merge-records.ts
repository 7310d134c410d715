import { existsSync } from 'node:fs';
import * as z from 'zod';
import { type Journal, recordsOf } from '../journal/journal.js';
import { clip, oneLine } from '../system/text.js';
import type { Placement } from './placement.js';

export const mergeRecordSchema = z.discriminatedUnion('type', [
  /** `tip` is the commit of the step's branch or, for the last step, of the integration branch. */
  z.object({
    type: z.literal('merge_passed'),
    branch: z.string().optional(),
    tip: z.string(),
    commands: z.array(z.string()),
    on: z.string(),
  }),
  z.object({
    type: z.literal('merge_stopped'),
    why: z.string(),
    command: z.string().optional(),
    files: z.array(z.string()).optional(),
  }),
  z.object({ type: z.literal('merge_waived'), command: z.string() }),
  z.object({ type: z.literal('merge_done') }),
]);
export type MergeRecord = z.infer<typeof mergeRecordSchema>;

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
  const last = [...recordsOf(mergeRecordSchema, journal.readNew())].at(-1);
  // A person who has cleaned up its worktree has given that merge up.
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
