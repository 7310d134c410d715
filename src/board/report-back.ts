import { randomUUID } from 'node:crypto';
import { Lease } from '../system/lease.js';
import { redact } from '../system/secrets.js';
import { appendUnit, type UnitHeader, unitsOfAttempt } from './data-file.js';
import { type Claim, recordEvent } from './events.js';
import type { Checkpoint } from './return-tag.js';
import { markOf } from './state.js';
import { updateStatus } from './status-file.js';
import { readStatus, type Status } from './status-reader.js';
import type { StatusContent } from './status-text.js';
import type { Subtask } from './subtask.js';
import { TrackedSubtask } from './tracked-subtask.js';

// A subagent's three calls.

/** False, with nothing changed, if this attempt has that key already. Without a key the text is always new. */
export async function appendData(
  subtask: Subtask,
  { key, text, ...header }: Omit<UnitHeader, 'key'> & { key?: string; text: string },
): Promise<boolean> {
  const file = subtask.files.data;
  if (key === undefined) {
    appendUnit(file, { key: randomUUID().slice(0, 13), ...header }, text);
    return true;
  }
  return Lease.on(subtask.workspace, 'data', subtask.id).briefly(file, () => {
    const stored = redact(key);
    for (const unit of unitsOfAttempt(file, header.attempt)) if (unit.header.key === stored) return false;
    appendUnit(file, { key, ...header }, text);
    return true;
  });
}

export async function writeCheckpoint(subtask: Subtask, checkpoint: Checkpoint): Promise<void> {
  await updateStatus(subtask, () => recordCheckpoint(subtask, readStatus(subtask.files.status), checkpoint));
}

export async function writeReturn(subtask: Subtask, claim: Claim, hop: number | undefined): Promise<void> {
  await updateStatus(subtask, () => recordReturn(subtask, claim, hop));
}

// The same for a caller that is inside `updateStatus`. Each gives the new status.

export function recordCheckpoint(subtask: Subtask, status: Status, checkpoint: Checkpoint): StatusContent {
  recordEvent(subtask, { type: 'checkpoint', ...checkpoint });
  // A tag that has been judged would pass for a new one once the text around it changed.
  const isSpent = status.return && new TrackedSubtask(subtask).progress.judgedStatus === status.digest;
  const kept = isSpent ? undefined : status.return;
  const state = status.return ? (status.state ?? 'running') : 'running';
  return { ...checkpoint, mark: markOf(state, subtask.language), problem: status.problem, return: kept };
}

export function recordReturn(subtask: Subtask, claim: Claim, hop: number | undefined): StatusContent {
  recordEvent(subtask, { type: 'return', hop, ...claim });
  return { ...claim, mark: markOf(claim.tag === 'autopilot' ? 'running' : claim.tag, subtask.language), return: claim };
}
