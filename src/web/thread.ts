import { parentPort, workerData } from 'node:worker_threads';
import type { Cleanup, CleanupOptions } from '../operations/housekeeping/cleanup.js';
import type { AggregateOptions } from '../operations/tasks/aggregate.js';
import { InputError, messageOf } from '../system/errors.js';
import { rank } from '../views/ranking.js';
import type { Workspace } from '../workspace/paths.js';

// The other end of off-thread.ts.

const operations = {
  rank,
  async aggregate(workspace: Workspace, options: AggregateOptions): Promise<{ output: string; notices: string[] }> {
    const { aggregate } = await import('../operations/tasks/aggregate.js');
    const notices: string[] = [];
    const { output } = await aggregate(workspace, { ...options, onNotice: (text) => void notices.push(text) });
    return { output, notices };
  },
  async cleanup(workspace: Workspace, options: CleanupOptions): Promise<Cleanup> {
    return (await import('../operations/housekeeping/cleanup.js')).cleanup(workspace, options);
  },
};

export type ThreadOperations = typeof operations;
export type ThreadReply = { result: unknown } | { error: string; isInput: boolean };

async function replyTo({ name, args }: { name: keyof ThreadOperations; args: [never, never] }): Promise<ThreadReply> {
  try {
    return { result: await operations[name](...args) };
  } catch (error) {
    return { error: messageOf(error), isInput: error instanceof InputError };
  }
}

void replyTo(workerData).then((reply) => parentPort?.postMessage(reply));
