import { connect, type Socket } from 'node:net';
import { recordEvent } from '../board/events.js';
import { subtaskOf } from '../board/project.js';
import { scratchFolder } from '../board/subtask.js';
import type { Slots } from '../models/slots.js';
import type { HopHost } from '../subagent/host.js';
import type { Brief } from '../subagent/launch/launcher.js';
import { Suspension } from '../system/errors.js';
import { endProcessTree, thisProcess } from '../system/processes.js';
import { onAbort, WaitClock } from '../system/time-limit.js';
import { workspaceAt } from '../workspace/paths.js';
import { copyOf } from './places.js';
import { type FromHop, latestOn, type ToHop } from './worker-link.js';

/** Its `workspace` is the worker's mirror of the board. */
export interface WorkerBrief extends Brief {
  /** The worker's end of the link. */
  socket: string;
  /** The sources lie below this folder, at the paths that they have on the board's machine. */
  files: string;
  /** The plan's folder on the board's machine. */
  planFolder: string;
  lockMs: number;
  /** The worker's own `run` folder. */
  run: string;
}

/**
 * The host of a hop on a worker. The process exits, with its children, when its worker's socket closes or goes quiet.
 * It does so itself, because the worker may be dead or frozen.
 */
export class WorkerHost implements HopHost {
  readonly planFolder: string;
  readonly run: string;
  /** The scratch folder goes back to the board, and comes with the next hop. */
  readonly transcripts: string;
  /** The relay takes them on the board's machine, where they count against the project's limit. */
  readonly slots: Slots = {
    take: (signal) => this.slots.waits.during(this.takeSlot(signal)),
    heldElsewhere: () => this.latest.heldElsewhere,
    waits: new WaitClock(),
  };
  private readonly socket: Socket;
  private readonly silence: NodeJS.Timeout;
  private readonly counts: FromHop = { settles: 0, asked: 0, freed: 0 };
  private latest: ToHop = { granted: 0, heldElsewhere: 0, settled: 0, isLeaving: false };
  private readonly settling: (() => void)[] = [];
  private readonly taking: (() => void)[] = [];
  private sending: NodeJS.Immediate | undefined;

  constructor(private readonly brief: WorkerBrief) {
    this.planFolder = brief.planFolder;
    this.run = brief.run;
    this.transcripts = scratchFolder({ workspace: workspaceAt(brief.workspace), id: brief.plan.id });
    this.silence = setTimeout(die, brief.lockMs);
    this.socket = connect(brief.socket).on('error', die).on('close', die);
    // It fails when the socket closes, which is handled just above.
    this.listen().catch(() => {});
  }

  get isLeaving(): boolean {
    return this.latest.isLeaving;
  }

  locate(location: string): string {
    return copyOf(location, this.brief.files);
  }

  readonly settle = (): Promise<void> => {
    this.count('settles');
    return new Promise((resolve) => this.settling.push(resolve));
  };

  /** Subagents can be approved and run only on the board's machine, so the next hop runs there. */
  beforeNesting(): never {
    const { workspace, project, plan } = this.brief;
    recordEvent(subtaskOf(workspaceAt(workspace), project, plan), { type: 'needs_board' });
    throw new Suspension('returned', 'Nothing was asked yet. Call it again the same way.');
  }

  close(): void {
    clearTimeout(this.silence);
    this.socket
      .off('close', die)
      .off('error', die)
      .on('error', () => {})
      .destroy();
  }

  private async listen(): Promise<void> {
    for await (const update of latestOn<ToHop>(this.socket)) {
      const { settled, granted } = this.latest;
      this.latest = update;
      this.silence.refresh();
      for (const resolve of this.settling.splice(0, update.settled - settled)) resolve();
      for (const grant of this.taking.splice(0, update.granted - granted)) grant();
    }
  }

  /** A request cannot be withdrawn, so the slot of one that was given up is freed when it comes. */
  private takeSlot(signal?: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      let isFreed = false;
      const free = (): void => {
        if (!isFreed) this.count('freed');
        isFreed = true;
      };
      const unfollow = onAbort(signal, () => reject(signal?.reason));
      this.taking.push(() => {
        unfollow();
        if (signal?.aborted) free();
        else resolve(free);
      });
      this.count('asked');
    });
  }

  /** All the requests of one turn of the event loop go in one message. */
  private count(request: keyof FromHop): void {
    this.counts[request]++;
    this.sending ??= setImmediate(() => {
      this.sending = undefined;
      if (this.socket.writable) this.socket.write(`${JSON.stringify(this.counts)}\n`);
    });
  }
}

function die(): void {
  void endProcessTree(thisProcess(), 0).finally(() => process.exit(1));
}
