import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { currentLanguage } from '../system/language.js';
import { PACKAGE_ROOT } from '../system/package-root.js';
import type { ThreadOperations } from './thread.js';
import { resultOf, type ThreadReply } from './thread-reply.js';

/** Runs an operation that reads all of a project's data in a thread of its own, so that the server goes on answering. */
export async function offThread<Name extends keyof ThreadOperations>(
  name: Name,
  ...args: Parameters<ThreadOperations[Name]>
): Promise<Awaited<ReturnType<ThreadOperations[Name]>>> {
  const workerData = { name, args, language: currentLanguage() };
  const thread = new Worker(join(PACKAGE_ROOT, 'dist/web/thread.js'), { workerData });
  const [reply] = (await once(thread, 'message')) as [ThreadReply];
  return resultOf(reply) as Awaited<ReturnType<ThreadOperations[Name]>>;
}
