import { setTimeout as sleep } from 'node:timers/promises';
import { owesMerge } from '../../board/owes-merge.js';
import { hasEnded } from '../../board/state.js';
import { mergeLease } from '../../housekeeping/worktrees.js';
import { sendMender } from '../../supervisor/mending/send-mender.js';
import type { Conclusion } from '../../supervisor/supervise.js';
import { mergeOf } from '../../views/status.js';
import { type Merge, merge } from './merge.js';

const LEASE_POLL_MS = 200;

/** The end of a spawn with `repo.merge`. What stops the merge goes to a mender, and `onEnd` gets any other result. */
export function mergeAtEnd(options: {
  /** A person asks for a mender, even if one has given up. */
  insists?: boolean;
  onNotice?(text: string): void;
  onEnd(merged: Merge): void;
}): Conclusion {
  let { insists } = options;
  const { onNotice } = options;
  return async (watch, signal) => {
    const { workspace, project } = watch;
    const views = [...watch.subtasks].map(([id, { progress }]) => ({ id, state: progress.state }));
    // Until it is finished, a branch may have moved since the last merge.
    const standing = project.finished_at ? mergeOf(workspace, project) : undefined;
    if (!project.repo || !views.every(({ state }) => hasEnded(state))) return false;
    if (!owesMerge({ project, views, merge: standing })) return false;
    while (mergeLease(workspace, project.name).liveOwner()) await sleep(LEASE_POLL_MS, undefined, { signal });
    const merged = await merge(workspace, { project: project.name, signal, onProgress: onNotice });
    const { stop, waived } = merged;
    const isSent = stop && (await sendMender(watch, { into: project.repo, stop, waived }, { insists, onNotice }));
    insists = false;
    if (!isSent) options.onEnd(merged);
    return isSent === true;
  };
}
