import { parentPort, workerData } from 'node:worker_threads';
import type { Cleanup, CleanupOptions } from '../operations/housekeeping/cleanup.js';
import type { AggregateOptions } from '../operations/tasks/aggregate.js';
import type { FollowUp } from '../operations/tasks/followup.js';
import type { JobRequest, PlannedJob } from '../operations/tasks/new-job.js';
import { setLanguage } from '../system/language.js';
import type { Language } from '../system/text.js';
import { dataPage } from '../views/data-page.js';
import type { Workspace } from '../workspace/paths.js';
import { replyOf } from './thread-reply.js';

// The other end of off-thread.ts.

const operations = {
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
  async followUp(workspace: Workspace, options: { project: string; question: string }): Promise<FollowUp> {
    return (await import('../operations/tasks/followup.js')).followUp(workspace, options);
  },
  async planJob(workspace: Workspace, request: JobRequest): Promise<PlannedJob> {
    return (await import('../operations/tasks/new-job.js')).planJob(workspace, request);
  },
  async cleanup(workspace: Workspace, options: CleanupOptions): Promise<Cleanup> {
    return (await import('../operations/housekeeping/cleanup.js')).cleanup(workspace, options);
  },
};

export type ThreadOperations = typeof operations;

const { name, args, language } = workerData as {
  name: keyof ThreadOperations;
  args: [never, never];
  language: Language;
};
// These store what they write, so the browser's language holds only until they have their project.
setLanguage(language);
void replyOf(() => operations[name](...args)).then((reply) => parentPort?.postMessage(reply));
