import type { JournalRecord, SubtaskEvent } from '../journal/records.js';
import type { BuiltOn } from '../journal/subtask-records.js';
import type { Clocks } from '../system/clock.js';
import { NOTHING_SPENT, type Spent } from './budget.js';
import type { Cause, Claim, Failure, StopReason } from './events.js';
import type { FailedUnits } from './gaps.js';
import type { Checkpoint, Tag } from './return-tag.js';
import type { State } from './state.js';

/** A hop that has started and has no verdict yet. Its process may be alive or not. */
export interface OpenHop {
  /** Moved on by the time that the machine has slept since. */
  startedAt: number;
  clockAtStart?: number;
  lastSignAt: number;
  /** By the steady clock, once it has ended or been stopped on this machine. */
  ranMs?: number;
  /** Spent waiting for model slots or for the server. */
  waitedMs?: number;
  serverWait?: JournalRecord<'server_wait'>['wait'];
  /** Since when the server has been away, and for how long it was before that. */
  awaySince?: number;
  awayMs?: number;
  /** The data file's size when it started. */
  dataBytes: number;
  /** It finished a step or a tool call. */
  hasProgressed: boolean;
  /** The steps or tools that it is at. */
  activity?: string;
  isQueued?: boolean;
  /** The one that took it, if it runs on another machine. */
  worker?: string;
  stoppedFor?: StopReason;
  /** A person skipped sources while it ran. */
  hasSkips?: boolean;
  /** It ended by itself, and said so. */
  ending?: { failure?: Failure };
}

export type Outdated = Extract<SubtaskEvent, { type: 'outdated' }>;

/** What has happened to a subtask: the fold of its journal. */
export interface Progress {
  state: State;
  /** Rises with each decision, each Return and each act of a person. */
  revision: number;
  /** The number of the latest hop. */
  hop: number;
  attempt: number;
  /** The attempt is new, and its first hop counts from 0. */
  startsOver?: boolean;
  /** The attempt is there because a dependency's data has changed, and not because the last was refused. */
  isForNewInput?: boolean;
  /** While it is made again: the result that its dependants had. */
  builtOn?: BuiltOn;
  /** Its input changed while a hop was open. That takes effect after the hop's verdict. */
  outdatedInHop?: Outdated;
  /** A head that looks at its new input before it waits for its members. */
  regrows?: boolean;
  /** A redo that is not done yet. `attempt` made the earlier result, whose input may have been `outdated` since. */
  redo?: { attempt: number; checkpoint?: Checkpoint; outdated?: Outdated };
  /** What a person has asked for in redos. Each holds for all later attempts. */
  requests?: string[];
  /** A subagent proposed it, and a person has said yes. */
  isAllowed?: boolean;
  /** The projects that its subagents have asked for. */
  children?: string[];
  failures: number;
  refusals: number;
  open?: OpenHop;
  /** A Return that awaits judgement. */
  claim?: Claim & { isKept?: boolean };
  /** The last Return that was judged. It is kept if it could not be checked, and is judged again after a retry. */
  judged?: Claim & { isKept?: boolean };
  /** Tags that we put in the status file to show a verdict. They are nobody's claim. */
  shownTags: Tag[];
  /** The digest of the status file that was last judged. While it is on disk, it is behind the journal. */
  judgedStatus?: string;
  /** The highest `completed` that any hop of this attempt started with. */
  bestCompleted: number;
  checkpoint?: Checkpoint;
  reason?: string;
  cause?: Cause;
  /** The subagents that the latest hop asked for. */
  proposal?: { project: string; outline: string };
  feedback?: string;
  wakeAt?: number;
  /** When the wait for `wakeAt` began. */
  wait?: { from: number; clocks?: Clocks };
  answers: { question: string; text: string }[];
  /** What a person has said to steer it, and how many of those a hop has been handed. */
  notes: string[];
  notesRead: number;
  /** A person has stopped it, so it gets no hop until it is reopened. */
  isHeld?: boolean;
  /** It is closed, and its dependants go on without it. */
  left_out?: JournalRecord<'closed'>['left_out'];
  /** For the head of a family: what it last asked for, and what a person has allowed or declined. */
  growth?: { asked: string[]; refused: string[]; decided: Map<string, boolean> };
  /** What its agent program was denied in this attempt. */
  denials?: string[];
  needsBoard?: boolean;
  skipped: string[];
  /** The source that the latest hop ended for. */
  waitingSource?: string;
  failed: FailedUnits;
  /** By source, what its reader was unsure of. */
  notices: Map<string, string[]>;
  /** The open hop's time is not in it yet. */
  spent: Spent;
}

export function newProgress(): Progress {
  const counts = { revision: 0, hop: 0, attempt: 1, failures: 0, refusals: 0, bestCompleted: 0, notesRead: 0 };
  return {
    state: 'waiting',
    ...counts,
    shownTags: [],
    answers: [],
    notes: [],
    skipped: [],
    failed: new Map(),
    notices: new Map(),
    spent: { ...NOTHING_SPENT },
  };
}
