import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { InputError } from '../system/errors.js';
import { PACKAGE_ROOT } from '../workspace/paths.js';
import type { ThreadOperations, ThreadReply } from './thread.js';

/** Runs an operation that reads all of a project's data in a thread of its own, so that the server goes on answering. */
export async function offThread<Name extends keyof ThreadOperations>(
  name: Name,
  ...args: Parameters<ThreadOperations[Name]>
): Promise<Awaited<ReturnType<ThreadOperations[Name]>>> {
  const thread = new Worker(join(PACKAGE_ROOT, 'dist/web/thread.js'), { workerData: { name, args } });
  const [reply] = (await once(thread, 'message')) as [ThreadReply];
  if ('error' in reply) throw reply.isInput ? new InputError(reply.error) : new Error(reply.error);
  return reply.result as Awaited<ReturnType<ThreadOperations[Name]>>;
}
