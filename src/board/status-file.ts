import { digestOf } from '../system/digest.js';
import { replaceFile } from '../system/durable.js';
import { Lease } from '../system/lease.js';
import { belowHeadOf } from './hand-front-matter.js';
import { readStatus } from './status-reader.js';
import type { StatusContent } from './status-text.js';
import type { Subtask } from './subtask.js';

/** Replaces the status file with what `change` gives, and no other writer of ours comes between. False if it was left as it is. */
export async function updateStatus(subtask: Subtask, change: () => StatusContent | undefined): Promise<boolean> {
  // `tasks append` reads the board and writes no status, so it is spared the template engine.
  const { renderStatus } = await import('./status-text.js');
  const file = subtask.files.status;
  return Lease.on(subtask.workspace, 'status', subtask.id).briefly(file, () => {
    const content = change();
    const text = content && renderStatus(subtask, content);
    if (!text || readStatus(file).digest === digestOf(text)) return false;
    replaceFile(file, belowHeadOf(file, text));
    return true;
  });
}
