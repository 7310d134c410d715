import { journalOf } from '../board/events.js';
import { projectJournal } from '../board/project.js';
import { ANY_SERVER } from '../models/endpoint.js';
import type { WarmPool } from '../subagent/launch/warm-pool.js';
import { endProcessTree } from '../system/processes.js';
import type { QueuedHop, RelayAnswer, StreamItem } from './messages.js';
import type { Mirror } from './mirror.js';
import { Outbox } from './outbox.js';
import type { Uplink } from './uplink.js';
import type { WorkerBrief } from './worker-host.js';
import { openLink } from './worker-link.js';

/** Shorter than the board's grace period, so that the hop's last output still arrives. */
const STOP_GRACE_MS = 1000;

interface HopResult {
  isClean?: boolean;
  graceMs?: number;
  error?: unknown;
}

interface HostingOptions {
  job: QueuedHop;
  mirror: Mirror;
  uplink: Uplink;
  pool: WarmPool;
  lockMs: number;
  /** The worker's own `run` folder. */
  run: string;
  isLeaving(): boolean;
}

/** Runs a hop on a mirror in a subagent process, and forwards what it writes. Gives the items still to be sent. */
export async function hostHop({
  job,
  mirror,
  uplink,
  pool,
  lockMs,
  run,
  isLeaving,
}: HostingOptions): Promise<StreamItem[]> {
  const outbox = new Outbox(mirror);
  const { subtask, progress, lease } = outbox.tracked;
  const copyUpdates = updateWriter(mirror);
  let cutShort: (why: HopResult) => void = () => {};
  const cut = new Promise<HopResult>((resolve) => {
    cutShort = resolve;
  });
  const guarded = <T>(work: () => T): T | undefined => {
    try {
      return work();
    } catch (error) {
      return void cutShort({ error });
    }
  };
  const link = await openLink(async (slots) => {
    const items = guarded(() => outbox.collect({ isLast: false }));
    uplink.slots = slots;
    return items !== undefined && uplink.send(items);
  });
  const onAnswer = (answer: RelayAnswer): void => {
    guarded(() => copyUpdates(answer));
    link.tell({ isLeaving: isLeaving(), granted: answer.granted, heldElsewhere: answer.heldElsewhere });
    if (answer.isStopping) cutShort({ graceMs: STOP_GRACE_MS });
  };
  try {
    const subagent = await pool.launch();
    if (uplink.isLost || !uplink.answer || uplink.answer.isStopping) {
      subagent.keep();
      return [];
    }
    uplink.onAnswer = onAnswer;
    uplink.onBeat = () => guarded(() => outbox.collect({ isLast: false })) ?? [];
    void uplink.lost.then(() => cutShort({}));
    onAnswer(uplink.answer);
    lease.take(subagent.process);
    const { project, dependencies, checkpoint, parallel, sample } = job;
    const brief: WorkerBrief = {
      ...{ project, dependencies, checkpoint, parallel, sample, progress },
      workspace: subtask.workspace.root,
      plan: subtask.plan,
      socket: link.socket,
      files: mirror.files,
      planFolder: job.plan.cwd,
      run,
      lockMs,
    };
    const { isClean, graceMs = 0, error } = await Promise.race<HopResult>([subagent.run(brief), cut]);
    if (isClean) subagent.keep();
    else await endProcessTree(subagent.process, graceMs);
    if (error) throw error;
    return outbox.collect({ isLast: true });
  } finally {
    uplink.onAnswer = () => {};
    uplink.onBeat = () => [];
    link.close();
  }
}

/** Copies the board's updates to the mirror: notes to the hop's journal, and others' spending to the project's. */
function updateWriter({ subtask }: Mirror): (answer: RelayAnswer) => void {
  const ledger = projectJournal(subtask.workspace, subtask.project);
  let known = { notes: 0, tokens: 0, cost: 0 };
  return ({ notes, spent: { tokens, cost } }) => {
    for (const text of notes.slice(known.notes)) journalOf(subtask).append({ type: 'steered', text }, { sync: false });
    const more = { input: tokens - known.tokens, output: 0, cost: cost - known.cost, server: ANY_SERVER };
    if (more.input || more.cost) ledger.append({ type: 'model_call', model: 'others', ...more }, { sync: false });
    known = { notes: Math.max(known.notes, notes.length), tokens, cost };
  };
}
