import type * as z from 'zod';
import { Journal } from '../journal/journal.js';
import type { NewRecord, SubtaskEvent } from '../journal/records.js';
import type { causeSchema, claimSchema } from '../journal/subtask-records.js';
import type { Subtask } from './subtask.js';

export type Cause = z.infer<typeof causeSchema>;
export type Claim = z.infer<typeof claimSchema>;
export type Failure = NonNullable<NewRecord<'hop_end'>['failure']>;
export type StopReason = NewRecord<'hop_stop'>['why'];
export type Verdict = Omit<NewRecord<'verdict'>, 'type' | 'revision' | 'status_digest'>;

/** The subtask has failed too many times in a row. */
export function isBreakerTrip(cause?: Cause | null): boolean {
  return cause === 'breaker' || cause === 'source_down';
}

/** Skipping a source would move the subtask on. */
export function isSourceGap(cause?: Cause | null): boolean {
  return cause === 'sources' || cause === 'source_down';
}

export function journalOf(subtask: Subtask): Journal {
  return new Journal(subtask.workspace, subtask.sessionKey);
}

/** A journal reads its file's version before its first append. */
const appendedTo = new WeakMap<Subtask, Journal>();

export function recordEvent(subtask: Subtask, event: SubtaskEvent, options?: { sync: boolean }): void {
  const journal = appendedTo.get(subtask) ?? journalOf(subtask);
  appendedTo.set(subtask, journal);
  journal.append(event, options);
}
