import { readCheckout } from '../../repo/checkout.js';
import { type Snapshot, snapshotOf } from '../../repo/snapshot.js';
import { fillTemplate } from '../../workspace/templates.js';
import type { Plan, PlanSubtask } from '../plan-file.js';
import { type CodeJob, type CodeRequest, codeJobOf } from './code-job.js';
import { asksForAPass, codePlan, sourcesFor } from './code-plan.js';

/** A coding job that another agent began in the user's checkout. It starts from that work, committed or not. */
export interface BegunJob extends CodeJob {
  snapshot?: Snapshot;
}

export async function begunJobOf(request: CodeRequest & { repo: string }): Promise<BegunJob> {
  const snapshot = await snapshotOf(readCheckout(request.repo, undefined).root);
  return { ...(await codeJobOf(request, snapshot?.branch)), snapshot };
}

/** `plan` has one subtask, which stays the first. */
export function withBegunJob(plan: Plan, job: BegunJob, folder: string): Plan {
  const { goal, language = 'en' } = plan;
  const { sources = [], format: _, ...subtask } = plan.subtasks[0] as PlanSubtask;
  const { reader, committed } = sourcesFor(
    { goal, sources: sources.map(({ source }) => source), folder },
    job,
    language,
  );
  const input = fillTemplate(`${language}/code-input.md`, { committed }) || undefined;
  const subtasks = [{ ...subtask, input, depends_on: reader && [reader.name] }];
  // What fails in work that is half done is that work's own.
  const code = codePlan({ ...plan, subtasks }, job, { mustPass: job.snapshot !== undefined || asksForAPass(goal) });
  return { ...code, subtasks: [...code.subtasks, ...(reader ? [reader] : [])] };
}
