import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { expandHome } from '../workspace/paths.js';
import type { Spent } from './budget.js';
import type { Cause, Claim } from './line-events.js';
import type { Checkpoint, Tag } from './return-tag.js';
import { needsPerson, type State } from './state.js';
import { type BoardFiles, outputFolder, type Subtask } from './subtask.js';
import type { TrackedLine } from './tracked-line.js';

/** What is shown of a line. Its fields are those of `tasks status --json`. */
export interface LineView extends Checkpoint {
  id: string;
  name: string;
  project: string | null;
  state: State;
  tag: Tag | null;
  failures: number;
  hop: number;
  /** Why the line stopped or last failed, or what is wrong with its status file. */
  problem: string | null;
  cause: Cause | null;
  depends_on: string[];
  skipped: string[];
  spent: Spent;
  files: BoardFiles;
}

export function viewOf(tracked: TrackedLine): LineView {
  const { subtask, line, status, claim } = tracked;
  const { state, problem } = subtask.plan ? plannedState(tracked) : handWrittenState(tracked);
  const { completed, total, next } = tracked.checkpoint;
  return {
    id: subtask.id,
    name: subtask.name,
    project: subtask.project ?? null,
    state,
    tag: claim?.tag ?? (state === 'done' || needsPerson(state) ? (state as Tag) : null),
    completed,
    total,
    failures: line.failures,
    next,
    hop: line.hop,
    problem: [problem, status.flaw].filter(Boolean).join(' ') || null,
    cause: (claim ? claim.cause : line.cause) ?? null,
    depends_on: subtask.plan?.depends_on ?? [],
    skipped: [...line.skipped],
    spent: { ...line.spent },
    files: subtask.files,
  };
}

function plannedState({ subtask, line, claim, lease, status }: TrackedLine): { state: State; problem?: string } {
  if (line.state === 'closed') return { state: 'closed', problem: line.reason };
  if (line.open && lease.liveOwner()) return { state: 'running', problem: line.reason };
  if (claim?.tag === 'done') {
    const needsChecking =
      subtask.plan?.acceptance.length || subtask.plan?.delivery || missingFiles(subtask, claim).length;
    return needsChecking
      ? { state: 'waiting', problem: 'It says that it is done, which has yet to be checked.' }
      : { state: 'done' };
  }
  if (claim)
    return claim.tag === 'autopilot'
      ? { state: 'waiting' }
      : { state: claim.tag, problem: status.problem ?? claim.next };
  return { state: line.open ? 'waiting' : line.state, problem: line.open?.ending?.failure?.message ?? line.reason };
}

function handWrittenState({ line, status }: TrackedLine): { state: State; problem?: string } {
  if (line.state === 'closed') return { state: 'closed', problem: line.reason };
  const tag = status.return?.tag;
  const state = tag === 'autopilot' ? 'waiting' : (tag ?? status.state ?? (status.flaw ? 'blocked' : 'waiting'));
  return { state, problem: status.problem };
}

/** The files that a Return names and that are not on disk. */
export function missingFiles(subtask: Subtask, claim: Claim): string[] {
  const { workspace, files, plan } = subtask;
  const folders = [workspace.root, workspace.tasks, outputFolder(subtask), plan?.cwd ?? workspace.root];
  const isOwnFile = (name: string): boolean =>
    !isAbsolute(name) && Object.values(files).some((file) => file.endsWith(name));
  return claim.files.filter(
    (name) => !isOwnFile(name) && !folders.some((folder) => existsSync(resolve(folder, expandHome(name)))),
  );
}
