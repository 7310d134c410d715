import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { isUrl } from '../sources/source.js';
import { endProcessTree, thisProcess } from '../system/processes.js';

// A hop on a worker may go on only while its board answers. The hop's own process sees to that, because the worker's may
// be dead or frozen. Each message is one character.

const ASK = '?';
const CLEARED = '!';
const ALIVE = '.';
const LEAVING = 'x';

/** What a hop on a worker is told besides its brief. */
export interface Remote {
  socket: string;
  /** The sources lie below this folder, at the paths that they have on the board's machine. */
  files: string;
  /** On the board's machine. */
  planFolder: string;
  lockMs: number;
}

export function carriedTo(files: string | undefined, location: string): string {
  return files === undefined || isUrl(location) ? location : join(files, resolve('/', location));
}

/** The hop's end. If it goes slack, the process ends, with all that it has started. */
export class WorkerLink {
  /** The worker wants to stop, so the hop should end at the next unit. */
  isLeaving = false;
  private readonly socket: Socket;
  private readonly silence: NodeJS.Timeout;
  private readonly waiting: (() => void)[] = [];

  constructor({ socket, lockMs }: Remote) {
    this.silence = setTimeout(die, lockMs);
    this.socket = connect(socket).setEncoding('utf8').on('error', die).on('close', die);
    this.socket.on('data', (text: string) => {
      this.silence.refresh();
      this.isLeaving ||= text.includes(LEAVING);
      for (const sign of text) if (sign === CLEARED) this.waiting.shift()?.();
    });
  }

  /** Settles once the board has all that the hop has written, and the hop has the board's news. */
  readonly settle = (): Promise<void> => {
    this.socket.write(ASK);
    return new Promise((resolve) => this.waiting.push(resolve));
  };

  close(): void {
    clearTimeout(this.silence);
    this.socket.off('close', die).destroy();
  }
}

function die(): void {
  void endProcessTree(thisProcess(), 0).finally(() => process.exit(1));
}

export interface TetherHold {
  socket: string;
  /** Lets the hop live for another lock's time. */
  renew(worker: { isLeaving: boolean }): void;
  close(): void;
}

/** The worker's end. `settle` gives false if the board did not answer. */
export async function holdTether(settle: () => Promise<boolean>): Promise<TetherHold> {
  // The path of a socket must be short.
  const folder = mkdtempSync(join(tmpdir(), 'openclaw-'));
  const socket = join(folder, 'hop');
  let hop: Socket | undefined;
  const stopListening = (): void => {
    server.close();
    rmSync(folder, { recursive: true, force: true });
  };
  const server = createServer((connection) => {
    stopListening();
    hop = connection.on('error', () => {});
    connection.on('data', async ({ length: asks }) => (await settle()) && connection.write(CLEARED.repeat(asks)));
  });
  await once(server.listen(socket), 'listening');
  return {
    socket,
    renew: ({ isLeaving }) => void hop?.write(isLeaving ? LEAVING : ALIVE),
    close() {
      stopListening();
      hop?.destroy();
    },
  };
}
