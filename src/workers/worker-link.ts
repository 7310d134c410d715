import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RelayAnswer, SlotCounts } from './messages.js';

// A worker and the process of one of its hops send each other lines of JSON. Each holds totals, and replaces the last.

export interface FromHop extends SlotCounts {
  /** How often it has asked to settle. */
  settles: number;
}

/** Each message resets the hop's `lockMs` time-out. */
export interface ToHop extends Pick<RelayAnswer, 'granted' | 'heldElsewhere'> {
  settled: number;
  isLeaving: boolean;
}

/** The latest message of each read. Those that come while the caller is busy are read together. */
export async function* latestOn<Message>(socket: Socket): AsyncGenerator<Message> {
  let rest = '';
  for await (const text of socket.setEncoding('utf8')) {
    const lines = `${rest}${text}`.split('\n');
    rest = lines.pop() as string;
    if (lines.length > 0) yield JSON.parse(lines.at(-1) as string);
  }
}

/** A worker's end of the socket. `WorkerHost` has the other. */
export interface WorkerLink {
  socket: string;
  tell(update: Partial<ToHop>): void;
  close(): void;
}

/**
 * `exchange` sends the counts and all that the hop has written, and gives false if the board did not answer.
 * One runs at a time, and the next serves all that the hop's units have asked meanwhile.
 */
export async function openLink(exchange: (slots: SlotCounts) => Promise<boolean>): Promise<WorkerLink> {
  // The path of a socket must be short.
  const folder = mkdtempSync(join(tmpdir(), 'openclaw-'));
  const socket = join(folder, 'hop');
  const sent: ToHop = { granted: 0, heldElsewhere: 0, settled: 0, isLeaving: false };
  let hop: Socket | undefined;
  const tell = (update: Partial<ToHop>): void => {
    Object.assign(sent, update);
    hop?.write(`${JSON.stringify(sent)}\n`);
  };
  const stopListening = (): void => {
    server.close();
    rmSync(folder, { recursive: true, force: true });
  };
  const serve = async (connection: Socket): Promise<void> => {
    for await (const { settles, ...slots } of latestOn<FromHop>(connection))
      if ((await exchange(slots)) && settles > sent.settled) tell({ settled: settles });
  };
  const server = createServer((connection) => {
    stopListening();
    hop = connection.on('error', () => {});
    // It fails when the hop's process dies, which its launcher reports.
    serve(connection).catch(() => {});
  });
  await once(server.listen(socket), 'listening');
  return {
    socket,
    tell,
    close() {
      stopListening();
      hop?.destroy();
    },
  };
}
