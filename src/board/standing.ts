import type { Claim } from './events.js';
import type { Progress } from './progress.js';
import type { Checkpoint } from './return-tag.js';
import type { Status } from './status-reader.js';

// Where a subtask stands, from its journal and its status file together. Anyone may write the status file by hand.

/** The Return that awaits judgement, whether it came through `tasks return` or was written into the status file. */
export function claimOf(progress: Progress, status: Status): Claim | undefined {
  if (progress.state === 'closed') return undefined;
  const written = isJudged(progress, status) ? undefined : status.return;
  const isJournalled = written?.tag === progress.claim?.tag && !progress.claim?.isKept;
  const isNews = written && !isJournalled && !progress.shownTags.includes(written.tag);
  return isNews ? written : progress.claim;
}

/** The status file has the last word, unless it is broken or behind. The journal has the text that the file had to cut. */
export function checkpointOf(progress: Progress, status: Status): Checkpoint {
  const journalled = progress.checkpoint;
  // A kill, or a look, may come between a `done` in the journal and its status file.
  const lacksDone = (progress.claim?.tag ?? progress.state) === 'done' && status.return?.tag !== 'done';
  const isUseless = lacksDone || isJudged(progress, status) || (status.flaw !== undefined && status.total === 0);
  const { completed, total, next } = journalled && isUseless ? journalled : status;
  const isCut = journalled?.completed === completed && next.endsWith('…');
  return { completed, total, next: isCut ? journalled.next : next };
}

function isJudged(progress: Progress, status: Status): boolean {
  return status.digest !== undefined && status.digest === progress.judgedStatus;
}
