import type { Line } from './line.js';
import type { Claim } from './line-events.js';
import type { Checkpoint } from './return-tag.js';
import type { Status } from './status-reader.js';

// Where a line stands, from its journal and its status file together. Anyone may write the status file by hand.

/** The Return that awaits judgement, whether it came through `tasks return` or was written into the status file. */
export function claimOf(line: Line, status: Status): Claim | undefined {
  if (line.state === 'closed') return undefined;
  const written = isJudged(line, status) ? undefined : status.return;
  const isJournalled = written?.tag === line.claim?.tag && !line.claim?.isKept;
  const isNews = written && !isJournalled && !line.shownTags.includes(written.tag);
  return isNews ? written : line.claim;
}

/** The status file has the last word, unless it is broken or behind. The journal has the text that the file had to cut. */
export function checkpointOf(line: Line, status: Status): Checkpoint {
  const journalled = line.checkpoint;
  // A kill, or a look, may come between a `done` in the journal and its status file.
  const lacksDone = (line.claim?.tag ?? line.state) === 'done' && status.return?.tag !== 'done';
  const isUseless = lacksDone || isJudged(line, status) || (status.flaw !== undefined && status.total === 0);
  const { completed, total, next } = journalled && isUseless ? journalled : status;
  const isCut = journalled?.completed === completed && next.endsWith('…');
  return { completed, total, next: isCut ? journalled.next : next };
}

function isJudged(line: Line, status: Status): boolean {
  return status.digest !== undefined && status.digest === line.judgedStatus;
}
