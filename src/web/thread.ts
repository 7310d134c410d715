import { parentPort, workerData } from 'node:worker_threads';
import type { Cleanup, CleanupOptions } from '../operations/housekeeping/cleanup.js';
import type { AggregateOptions } from '../operations/tasks/aggregate.js';
import { InputError, messageOf } from '../system/errors.js';
import { dataPage } from '../views/data-page.js';
import { rank } from '../views/ranking.js';
import type { Workspace } from '../workspace/paths.js';

// The other end of off-thread.ts.

const operations = {
  rank,
  dataPage,
  async aggregate(
    workspace: Workspace,
    options: AggregateOptions,
  ): Promise<{ output: string; complete: boolean; notices: string[] }> {
    const { aggregate } = await import('../operations/tasks/aggregate.js');
    const notices: string[] = [];
    const { output, complete } = await aggregate(workspace, {
      ...options,
      onNotice: (text) => void notices.push(text),
    });
    return { output, complete, notices };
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
