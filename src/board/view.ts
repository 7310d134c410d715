import { existsSync, statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { steadyClock } from '../system/clock.js';
import { t, withLanguage } from '../system/language.js';
import type { Language } from '../system/text.js';
import { expandHome } from '../workspace/paths.js';
import type { Spent } from './budget.js';
import type { Cause, Claim } from './events.js';
import { type Gap, gistOfGaps, listGaps, skippedGaps } from './gaps.js';
import { awaitedBy, isMet } from './links.js';
import type { OpenHop, Progress } from './progress.js';
import type { Project } from './project.js';
import { stoppedByPerson } from './reopening.js';
import type { Checkpoint, Tag } from './return-tag.js';
import { needsPerson, type State } from './state.js';
import { type BoardFiles, earlierDataFile, outputFolder, type Subtask } from './subtask.js';
import { secondsLeft } from './time-left.js';
import type { TrackedSubtask } from './tracked-subtask.js';
import { readWaitReasons } from './wait-reasons.js';

/** A model may well think for this long. */
export const NOTABLE_SILENCE_SECONDS = 120;

const WAITS = { outage: () => t`waiting for the server`, rate: () => t`held to the rate limit` };

/** What is shown of a subtask. Its fields are those of `tasks status --json`. */
export interface SubtaskView extends Checkpoint {
  id: string;
  name: string;
  project: string | null;
  state: State;
  tag: Tag | null;
  failures: number;
  hop: number;
  /** For a running subtask: how long since it wrote to its journal, status or data. */
  silent_seconds: number | null;
  /** For a running subtask: an estimate, once a few of its units have finished. */
  seconds_left?: number;
  /** For a running subtask: the worker that has it, if that is on another machine. */
  worker: string | null;
  /** For a running subtask: the steps or tools that it is at. */
  activity: string | null;
  /** For a subtask whose calls wait for their server: whether that is down or limits the rate, and a sentence that says so. */
  server_wait?: OpenHop['serverWait'];
  /** What its agent program was denied in this attempt. */
  denied?: string[];
  /** What a person has said to steer it, and whether a hop has been handed each. */
  notes: { text: string; is_read: boolean }[];
  /** Why the subtask stopped or last failed, or what is wrong with its status file. */
  problem: string | null;
  cause: Cause | null;
  /** For the head of a family, its members too. */
  depends_on: string[];
  /** It is closed, and its dependants go on without it. */
  left_out?: Progress['left_out'];
  /** For the head of a family: the ids of its members so far. */
  members?: string[];
  /** For the head of a family: how many of its members are in each state. */
  member_states?: Partial<Record<State, number>>;
  /** For a member: the id of its head. */
  family?: string;
  /** For a member of a family that repeats. */
  round?: number;
  /** It is the subtask that found its family's work, run again. */
  is_check?: boolean;
  /** A redo that is not done yet. Until it is, the results are those in the file `earlier`. */
  redo?: { request: string; earlier: string };
  /** The projects that its subagents have asked for. */
  children?: string[];
  skipped: string[];
  /** The rows and pages that had failed when their source was skipped. */
  skipped_gaps?: Omit<Gap, 'reason'>[];
  /** What was read, but maybe not as it was meant. */
  notices?: { source: string; reason: string }[];
  /** The units that failed and were given up. */
  gaps: Gap[];
  spent: Spent;
  files: BoardFiles;
}

/** In the subtask's language, whoever asks, like the reasons that its journal holds. */
export function viewOf(tracked: TrackedSubtask): SubtaskView {
  return withLanguage(tracked.subtask.language, () => currentView(tracked));
}

function currentView(tracked: TrackedSubtask): SubtaskView {
  const { subtask, progress, status, claim } = tracked;
  const { state, problem, cause } = stateOf(tracked);
  const isQueued = state === 'running' && progress.open?.isQueued;
  const silence = state === 'running' && !isQueued ? secondsOfSilence(tracked) : null;
  const isWaiting = (isQueued || state === 'waiting') && !claim;
  const waitReason =
    isWaiting && subtask.project && readWaitReasons(subtask.workspace, subtask.project)?.get(subtask.id);
  const serverWait = state === 'running' || (state === 'waiting' && claim) ? progress.open?.serverWait : undefined;
  const isSilent = silence !== null && silence >= NOTABLE_SILENCE_SECONDS;
  // A program that rewrites its status in place leaves it empty for a moment.
  const flaw = tracked.flaw || (progress.open && state === 'running') ? undefined : status.flaw;
  const { completed, total, next } = tracked.checkpoint;
  return {
    id: subtask.id,
    name: subtask.name,
    project: subtask.project ?? null,
    state,
    tag: claim?.tag ?? (state === 'done' || needsPerson(state) ? (state as Tag) : null),
    completed,
    total,
    failures: (!subtask.plan && status.failures) || progress.failures,
    next,
    hop: progress.hop,
    silent_seconds: silence,
    seconds_left: state === 'running' ? secondsLeft(progress, { completed, total, next }, Date.now()) : undefined,
    worker: (state === 'running' && progress.open?.worker) || null,
    activity: isQueued
      ? t`queued for a worker`
      : (state === 'running' && (serverWait ? WAITS[serverWait.kind]() : progress.open?.activity)) || null,
    server_wait: serverWait,
    denied: progress.denials,
    notes: progress.notes.map((text, index) => ({ text, is_read: index < progress.notesRead })),
    problem:
      [
        isSilent && t`No sign of life for ${Math.floor(silence / 60)} min.`,
        serverWait?.kind === 'outage' && serverWait.text,
        waitReason,
        problem,
        flaw,
      ]
        .filter(Boolean)
        .join(' ') || null,
    cause: cause ?? (claim ? claim.cause : progress.cause) ?? null,
    depends_on: subtask.plan ? awaitedBy(subtask.plan) : [],
    left_out: progress.left_out,
    members: subtask.plan?.rule && (subtask.plan.members ?? []),
    family: subtask.plan?.family?.head,
    round: subtask.plan?.round?.number,
    is_check: subtask.plan?.family?.is_check,
    redo: progress.redo && {
      request: progress.requests?.at(-1) ?? '',
      earlier: earlierDataFile(subtask, progress.redo.attempt),
    },
    children: progress.children,
    skipped: [...new Set(progress.skipped)],
    skipped_gaps: skippedGaps(progress),
    notices:
      progress.notices.size > 0
        ? [...progress.notices].flatMap(([source, all]) => all.map((reason) => ({ source, reason })))
        : undefined,
    gaps: state === 'done' ? [] : listGaps(progress, state === 'blocked' || state === 'closed'),
    spent: { ...progress.spent },
    files: subtask.files,
  };
}

/** The problem, for a place that has one line for it. */
export function shortProblem(
  { cause, gaps, problem, server_wait, redo }: SubtaskView,
  language: Language,
): string | null {
  if (server_wait) return WAITS[server_wait.kind]();
  if (redo && !problem) return t`a redo is pending`;
  if (cause === 'outage') return t`the server stayed away`;
  return cause === 'sources' && gaps.length > 0 ? gistOfGaps(gaps, language) : problem;
}

/** The subtasks that a waiting one cannot start before. A head's own members go without saying. */
export function unmetOf({ id, state, depends_on }: SubtaskView, byId: Map<string, SubtaskView>): SubtaskView[] {
  if (state !== 'waiting') return [];
  return depends_on.flatMap((other) => byId.get(other) ?? []).filter((one) => !isMet(one) && one.family !== id);
}

/** One sentence for each kind of wait, however many subtasks share it. */
export function serverWaits(views: SubtaskView[]): string[] {
  return [...new Map(views.flatMap(({ server_wait: wait }) => (wait ? [[wait.kind, wait.text]] : []))).values()];
}

/** A status file that was cleaned up is not a broken one. */
export function viewIn(project: Project | undefined, tracked: TrackedSubtask): SubtaskView {
  if (project?.cleaned_at && !existsSync(tracked.subtask.files.status))
    tracked.status = { completed: 0, total: 0, next: '', ...tracked.progress.checkpoint };
  return viewOf(tracked);
}

type Standing = { state: State; problem?: string; cause?: Cause };

function stateOf(tracked: TrackedSubtask): Standing {
  if (tracked.progress.state === 'closed') return { state: 'closed', problem: tracked.progress.reason };
  if (tracked.flaw) return { state: 'blocked', problem: tracked.flaw };
  if (!tracked.subtask.plan) return handWrittenState(tracked);
  const standing = plannedState(tracked);
  const { state, cause, reason } = stoppedByPerson();
  const isHeld = tracked.progress.isHeld && standing.state === 'waiting' && tracked.claim?.tag !== 'done';
  return isHeld ? { state, cause, problem: reason } : standing;
}

function secondsOfSilence({ progress, subtask: { files } }: TrackedSubtask): number | null {
  if (!progress.open) return null;
  const { lastSignAt, clockAtStart = Number.NEGATIVE_INFINITY } = progress.open;
  // No longer than the hop has run, though the wall clock may have been set forward.
  const ms = Math.min(Date.now() - lastSignAt, steadyClock() - clockAtStart);
  return Math.max(0, Math.floor(Math.min(ms / 1000, secondsSinceWritten(files))));
}

export function secondsSinceWritten({ status, data }: BoardFiles): number {
  const times = [status, data].map(
    (file) => (existsSync(file) && statSync(file, { throwIfNoEntry: false })?.mtimeMs) || 0,
  );
  return Math.max(0, (Date.now() - Math.max(...times)) / 1000);
}

function plannedState({ subtask, progress, claim, lease, status }: TrackedSubtask): Standing {
  if (progress.open && lease.liveOwner()) return { state: 'running', problem: progress.reason };
  if (progress.open && progress.proposal)
    return { state: 'waiting', problem: t`It has asked for subagents of its own.` };
  if (claim?.tag === 'done') {
    const needsChecking =
      subtask.plan?.acceptance.length ||
      subtask.plan?.delivery ||
      subtask.plan?.repo ||
      progress.builtOn ||
      progress.outdatedInHop ||
      missingFiles(subtask, claim).length;
    return needsChecking
      ? { state: 'waiting', problem: t`It says that it is done, which has yet to be checked.` }
      : { state: 'done' };
  }
  if (claim)
    return claim.tag === 'autopilot'
      ? { state: 'waiting' }
      : { state: claim.tag, problem: status.problem ?? claim.next };
  return {
    state: progress.open ? 'waiting' : progress.state,
    problem: progress.open?.ending?.failure?.message ?? progress.reason,
  };
}

function handWrittenState({ status }: TrackedSubtask): Standing {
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
