import type { RunError } from '../journal/run-records.js';
import { readClocks } from '../system/clock.js';
import { messageOf, Suspension } from '../system/errors.js';
import { t } from '../system/language.js';
import { openStopper } from '../system/time-limit.js';
import { openConfirmation } from './confirmation.js';
import { finalTextOf, finishOf, structuredFailure } from './final-text.js';
import { policyRefusal } from './gates.js';
import { missingForStep, needsOfStep, requiredSteps } from './needs.js';
import { ActiveRun, type EngineOptions, type Question } from './run.js';
import type { StepResult } from './run-state.js';
import { schedule } from './scheduler.js';
import { hideSecretsOfRun } from './script-secrets.js';
import { StepError } from './step-error.js';

export type RunOutcome = { steps: StepResult[] } & (
  | { status: 'ok'; finalText: string }
  /** `finalText` is empty unless the skill's mode is `structured`. */
  | { status: 'failed'; error: RunError; finalText: string }
  /** `deadline` is an ISO time. */
  | { status: 'paused'; question: string; deadline?: string; form?: Question['form'] }
  | { status: 'suspended'; suspension: Suspension }
);

/**
 * Runs a skill as far as it will go. Starting and resuming are the same call: what the log holds is not done again.
 * Throws only the reason of `signal`, or a failure to write the journal.
 */
export async function runSkill(options: EngineOptions): Promise<RunOutcome> {
  const run = new ActiveRun(options);
  const { state } = run;
  const { skill, input } = options;
  if (state.end?.type === 'run_finished')
    return { status: 'ok', finalText: finalTextOf(state), steps: state.results() };

  const isEdited = state.start !== undefined && state.start.digest !== skill.digest;
  const hasCheckpoint = state.settled.size > 0 || state.end?.type === 'run_paused';
  if (isEdited && hasCheckpoint && !options.acceptEdits) return refuseEdit(run);
  hideSecretsOfRun(options);
  takeAnswer(run);
  if (!state.start || isEdited) {
    const plan = skill.steps.map(({ id, kind }): [string, typeof kind] => [id, kind]);
    run.record({ type: 'run_started', skill: skill.name, digest: skill.digest, input, ...options.unit, plan });
  }

  try {
    refuseIfBoundToFail(run);
    const confirmation = openConfirmation(run);
    return confirmation ? pauseOn(confirmation, run) : await runSteps(run);
  } catch (error) {
    if (error instanceof Suspension) return { status: 'suspended', suspension: error, steps: state.results() };
    if (!(error instanceof StepError) || error === options.signal?.reason) throw error;
    run.record({ type: 'run_failed', error: error.toRecord(), isStructured: skill.finalTextMode === 'structured' });
    return { status: 'failed', error: error.toRecord(), finalText: finalTextOf(state), steps: state.results() };
  }
}

async function runSteps(run: ActiveRun): Promise<RunOutcome> {
  const { skill, signal } = run.options;
  const seconds = skill.timeoutSeconds;
  const limit = seconds && {
    seconds,
    // Made only when needed, because an error's stack trace costs as much as a quick step.
    get reason() {
      return new StepError('run_timeout', t`the run took more than its timeout_seconds of ${seconds}`);
    },
  };
  const stopper = openStopper(signal, limit || undefined);
  try {
    const question = await schedule(run, stopper);
    stopper.signal.throwIfAborted();
    if (run.suspension) throw run.suspension;
    if (question) return pauseOn(question, run);
    run.record(await finishOf(run, stopper.signal));
    return { status: 'ok', finalText: finalTextOf(run.state), steps: run.state.results() };
  } finally {
    stopper.close();
  }
}

/** Records the user's answer, unless its deadline has passed. */
function takeAnswer(run: ActiveRun): void {
  const { end } = run.state;
  const { answer } = run.options;
  if (end?.type !== 'run_paused' || answer === undefined) return;
  const { deadline } = run.state.of(end.step);
  const isLate = deadline !== undefined && Date.parse(deadline) <= Date.now();
  if (!isLate) run.record({ type: 'run_answered', step: end.step, text: answer });
}

/** The deadline is set when the question is first shown. Asking again does not extend it. */
function pauseOn({ step, text, timeoutSeconds, form }: Question, run: ActiveRun): RunOutcome {
  const fresh = timeoutSeconds === undefined ? undefined : new Date(Date.now() + timeoutSeconds * 1000).toISOString();
  const deadline = run.state.of(step).deadline ?? fresh;
  const clocks = deadline === undefined ? undefined : readClocks();
  if (run.state.end?.type !== 'run_paused')
    run.record({ type: 'run_paused', step, question: text, deadline, clocks, form });
  return { status: 'paused', question: text, deadline, form, steps: run.state.results() };
}

/** Nothing is journaled, so the run is still there to resume once the edit is undone or accepted. */
function refuseEdit({ options: { skill }, state }: ActiveRun): RunOutcome {
  const message = t`${skill.file}, or a skill that it uses, was edited after this run began.`;
  const error = StepError.permanent('skill_changed', message).toRecord();
  const steps = state.results();
  const finalText = skill.finalTextMode === 'structured' ? structuredFailure(error, steps) : '';
  return { status: 'failed', error, finalText, steps };
}

/** Fails before any step runs if a required model, tool or program is missing. */
function refuseIfBoundToFail({ options, state }: ActiveRun): void {
  const { skill, catalog, settings } = options;
  const refusal = policyRefusal(skill, settings);
  if (refusal) throw refusal;
  const ahead = requiredSteps(skill).filter(({ id }) => !state.settled.has(id));
  const tools = [...options.tools.keys()];
  const missing: { code: string; message: string; step?: string }[] = ahead.flatMap((step) =>
    missingForStep(step, { skill, catalog, tools }).map(({ code, message }) => ({
      code,
      message: t`step ${step.id}: ${message}`,
      step: step.id,
    })),
  );
  const modelStep = ahead.find((step) => needsOfStep(step, skill, catalog).model);
  try {
    if (modelStep) options.model();
  } catch (error) {
    if (error instanceof Suspension) throw error;
    const why =
      modelStep?.kind === 'skill_exec' ? t` ${modelStep.skill} has no entrypoint, so an agent has to follow it.` : '';
    missing.unshift({ code: 'model_not_set', message: messageOf(error) + why });
  }
  const [first] = missing;
  if (!first) return;
  throw new StepError(first.code, missing.map(({ message }) => message).join('\n'), {
    kind: 'permanent',
    step: first.step,
  });
}
