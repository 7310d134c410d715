import { connect, type Socket } from 'node:net';
import { recordEvent } from '../board/events.js';
import { subtaskOf } from '../board/project.js';
import { ProjectSlots } from '../models/slots.js';
import type { HopHost } from '../subagent/host.js';
import type { Brief } from '../subagent/launch/launcher.js';
import { Suspension } from '../system/errors.js';
import { endProcessTree, thisProcess } from '../system/processes.js';
import { workspaceAt } from '../workspace/paths.js';
import { copyOf } from './places.js';
import { SIGNS } from './worker-link.js';

/** Its `workspace` is the worker's mirror of the board. */
export interface WorkerBrief extends Brief {
  /** The worker's end of the link. */
  socket: string;
  /** The sources lie below this folder, at the paths that they have on the board's machine. */
  files: string;
  /** On the board's machine. */
  planFolder: string;
  lockMs: number;
}

/**
 * The host of a hop on a worker. The process exits, with all that it has started, when its worker's socket closes or
 * goes quiet. It sees to that itself, because the worker's process may be dead or frozen.
 */
export class WorkerHost implements HopHost {
  isLeaving = false;
  readonly planFolder: string;
  readonly slots: ProjectSlots;
  private readonly socket: Socket;
  private readonly silence: NodeJS.Timeout;
  private readonly settling: (() => void)[] = [];

  constructor(private readonly brief: WorkerBrief) {
    this.planFolder = brief.planFolder;
    this.slots = new ProjectSlots(workspaceAt(brief.workspace), brief.project.name, brief.parallel);
    this.silence = setTimeout(die, brief.lockMs);
    this.socket = connect(brief.socket).setEncoding('utf8').on('error', die).on('close', die);
    this.socket.on('data', (text: string) => {
      this.silence.refresh();
      this.isLeaving ||= text.includes(SIGNS.leaving);
      for (const sign of text) if (sign === SIGNS.settled) this.settling.shift()?.();
    });
  }

  locate(location: string): string {
    return copyOf(location, this.brief.files);
  }

  readonly settle = (): Promise<void> => {
    this.socket.write(SIGNS.settle);
    return new Promise((resolve) => this.settling.push(resolve));
  };

  /** Subagents can be approved and run only on the board's machine, so the next hop runs there. */
  beforeNesting(): never {
    const { workspace, project, plan } = this.brief;
    recordEvent(subtaskOf(workspaceAt(workspace), project, plan), { type: 'needs_board' });
    throw new Suspension('returned', 'Nothing was asked yet. Call it again the same way.');
  }

  close(): void {
    this.slots.close();
    clearTimeout(this.silence);
    this.socket.off('close', die).destroy();
  }
}

function die(): void {
  void endProcessTree(thisProcess(), 0).finally(() => process.exit(1));
}
