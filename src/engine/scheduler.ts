import { type PlannedStep, waitsFor } from '../skills/plan.js';
import { Suspension } from '../system/errors.js';
import type { Stopper } from '../system/time-limit.js';
import { type ActiveRun, Pause, type Question } from './run.js';
import type { RunState } from './run-state.js';
import { settleStep } from './settle-step.js';

/**
 * Starts each step the moment that the steps it waits for are settled, and returns when nothing more can run.
 * A failure stops the steps in flight, and is left as the stopper's reason. A question holds up only its dependants.
 */
export async function schedule(run: ActiveRun, stopper: Stopper): Promise<Question | undefined> {
  const { steps } = run.options.skill;
  const questions = new Map<string, Question>();
  const isSettled = new Map<string, Promise<boolean>>();

  async function whenReady(step: PlannedStep): Promise<boolean> {
    const before = await Promise.all(waitsFor(step).map((id) => isSettled.get(id)));
    if (run.state.settled.has(step.id)) return true;
    if (before.includes(false) || stopper.signal.aborted || run.suspension) return false;
    try {
      const status = reasonToLeaveOut(step, run.state);
      if (status) run.record({ type: 'step_finished', step: step.id, kind: step.kind, status, ms: 0 });
      else await settleStep(step, { run, scope: run.scope, signal: stopper.signal, settle: settleStep });
      return true;
    } catch (error) {
      if (error instanceof Pause) questions.set(step.id, error.question);
      else if (!(error instanceof Suspension)) stopper.stop(error);
      return false;
    }
  }

  // The steps are in running order, so each finds the promises of those that it waits for.
  for (const step of steps) isSettled.set(step.id, whenReady(step));
  await Promise.all(isSettled.values());
  return steps.map(({ id }) => questions.get(id)).find(Boolean);
}

/** A substitute that reaches this was not needed, because a failing step runs its substitute itself. */
function reasonToLeaveOut(step: PlannedStep, { settled }: RunState): 'blocked' | 'skipped' | undefined {
  const isBlocked = (id: string): boolean => settled.get(id)?.status === 'blocked';
  if (step.substituteFor !== undefined) return isBlocked(step.substituteFor) ? 'blocked' : 'skipped';
  const isChosen =
    step.routedFrom.length === 0 || step.routedFrom.some((id) => settled.get(id)?.chosen?.includes(step.id));
  return !isChosen || step.dependsOn.some(isBlocked) ? 'blocked' : undefined;
}
