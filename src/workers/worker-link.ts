import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The messages between a worker and the process of one of its hops. Each is one character. */
export const SIGNS = { settle: '?', settled: '!', alive: '.', leaving: 'x' };

/** A worker's end of the socket to a hop's process. `WorkerHost` has the other. */
export interface WorkerLink {
  socket: string;
  /** Lets the hop live for another lock's time. */
  renew(worker: { isLeaving: boolean }): void;
  close(): void;
}

/** `settle` gives false if the board did not answer. */
export async function openLink(settle: () => Promise<boolean>): Promise<WorkerLink> {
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
    connection.on('data', async ({ length: asks }) => (await settle()) && connection.write(SIGNS.settled.repeat(asks)));
  });
  await once(server.listen(socket), 'listening');
  return {
    socket,
    renew: ({ isLeaving }) => void hop?.write(isLeaving ? SIGNS.leaving : SIGNS.alive),
    close() {
      stopListening();
      hop?.destroy();
    },
  };
}
