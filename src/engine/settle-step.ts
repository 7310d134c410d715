import type { NewRecord } from '../journal/records.js';
import type { RunError } from '../journal/run-records.js';
import type { Step } from '../skills/step.js';
import { t } from '../system/language.js';
import { evaluateCondition } from '../template/template.js';
import { attemptStep } from './attempts.js';
import type { StepCall } from './run.js';
import { StepError } from './step-error.js';

type StepEnd = Omit<NewRecord<'step_finished'>, 'type' | 'step' | 'kind' | 'child'>;
type StepFailure = Pick<NewRecord<'step_failed'>, 'error' | 'ms' | 'attempts'>;

/**
 * Runs a step to its end: its condition, attempts, recovery and routes. Throws a `StepError` if it fails and cannot
 * recover, and lets a `Pause` or a `Suspension` through.
 */
export async function settleStep(step: Step, call: StepCall): Promise<void> {
  const { run } = call;
  // A run that was killed during the substitute resumes at the substitute.
  const earlier = step.onFailure === undefined ? undefined : run.state.of(step.id).failure;
  const tried = earlier ?? (await attemptStep(step, call));
  const ending: StepEnd = 'status' in tried ? tried : await recoverFrom(step, tried, call);
  const chosen = step.routes.length > 0 ? chooseRoute(step, ending, call) : undefined;
  const output = ending.merged || ending.mirrors || ending.replyOf ? undefined : ending.output;
  const { id, kind } = step;
  await run.recordFinished({ type: 'step_finished', step: id, kind, child: call.child, ...ending, output, chosen });
}

async function recoverFrom(step: Step, failure: StepFailure, call: StepCall): Promise<StepEnd> {
  const { run, signal } = call;
  const { error, ms, attempts } = failure;
  const isFinal = (): boolean => signal.aborted || error.code === 'user_input_cancelled';
  const substitute = run.options.skill.steps.find(({ id }) => id === step.onFailure);
  const goOn: StepEnd = { status: 'failed', ms, attempts, error, output: error.message };
  if (step.continueOnError && !substitute && !isFinal()) return goOn;

  if (failure !== run.state.of(step.id).failure) recordFailure(step, failure, call);
  if (!substitute || isFinal()) throw runErrorOf(step, error);
  try {
    if (!run.state.settled.has(substitute.id)) await settleStep(substitute, call);
    return { ...goOn, mirrors: substitute.id, output: run.state.outputs[substitute.id] };
  } catch (second) {
    const mayGoOn = second instanceof StepError && second.code !== 'user_input_cancelled' && !isFinal();
    if (!mayGoOn || !step.continueOnError) throw second;
    const { id, kind } = substitute;
    run.record({ type: 'step_finished', step: id, kind, status: 'failed', ms: 0, error: second.toRecord() });
    return goOn;
  }
}

/** The targets of the first route that holds. They are journaled, so that a resumed run cannot choose otherwise. */
function chooseRoute(step: Step, { output = '', ms }: StepEnd, call: StepCall): string[] {
  const { scope } = call;
  scope.outputs[step.id] = output;
  try {
    const holds = step.routes.find(({ when, label }) =>
      when ? evaluateCondition(when, scope) : (label ?? output) === output,
    );
    return holds?.to ?? [];
  } catch (cause) {
    const error = { ...StepError.from(cause, 'route_failed').toRecord(), code: 'route_failed' };
    recordFailure(step, { error, ms }, call);
    throw runErrorOf(step, error);
  } finally {
    delete scope.outputs[step.id];
  }
}

function recordFailure({ id, kind }: Step, failure: StepFailure, { run, child }: StepCall): void {
  run.record({ type: 'step_failed', step: id, kind, child, ...failure });
}

function runErrorOf({ id }: Step, error: RunError): StepError {
  return new StepError(error.code, t`step ${id}: ${error.message}`, { ...error, step: id });
}
