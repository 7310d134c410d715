import { setTimeout as sleep } from 'node:timers/promises';
import type { RunError } from '../journal/run-records.js';
import type { Step, StepKind } from '../skills/step.js';
import { Suspension } from '../system/errors.js';
import { t } from '../system/language.js';
import { openStopper, unlessAbandoned } from '../system/time-limit.js';
import { evaluateCondition } from '../template/template.js';
import { enforceContract } from './output-contract.js';
import { Pause, type StepCall, type StepOutput } from './run.js';
import { REFUSED_OUTPUT } from './run-state.js';
import { guardSideEffect } from './side-effect.js';
import { StepError } from './step-error.js';
import { runAgent } from './steps/agent.js';
import { fanOut } from './steps/fan-out.js';
import { chat } from './steps/llm-chat.js';
import { classify } from './steps/llm-classify.js';
import { execSkill } from './steps/skill-exec.js';
import { callTool } from './steps/tool-call.js';
import { askUser } from './steps/user-input.js';

type Attempted = { ms: number; attempts?: number } & (
  | ({ status: 'completed' | 'skipped' } & StepOutput)
  | { error: RunError }
);

const FAILURE_CODES: Record<StepKind, string> = {
  agent: 'llm_failed',
  llm_chat: 'llm_failed',
  llm_classify: 'llm_failed',
  tool_call: 'tool_failed',
  skill_exec: 'skill_exec_failed',
  user_input: 'step_failed',
  fan_out: 'step_failed',
};

/** Tries a step as often as its author allows. Throws only a `Pause` or a `Suspension`. */
export async function attemptStep(step: Step, call: StepCall): Promise<Attempted> {
  const { run, signal } = call;
  const started = performance.now();
  for (let attempt = 1; ; attempt++) {
    const cost = () => ({ ms: Math.round(performance.now() - started), attempts: attempt > 1 ? attempt : undefined });
    try {
      if (attempt > 1) await sleep(step.backoffMs, undefined, { signal });
      signal.throwIfAborted();
      if (run.suspension) throw run.suspension;
      if (step.when && !evaluateCondition(step.when, call.scope)) return { status: 'skipped', output: '', ...cost() };
      const skipped = step.hasSideEffect && guardSideEffect(step, run);
      if (step.hasSideEffect) await run.options.settle?.();
      const result = skipped || (await workWithActivity(step, call));
      return { status: 'completed', ...result, ...cost() };
    } catch (cause) {
      if (cause instanceof Suspension) run.suspension ??= cause;
      if (cause instanceof Suspension || cause instanceof Pause) throw cause;
      if (signal.aborted)
        return { error: { code: 'cancelled', message: t`stopped unfinished`, kind: 'other' }, ...cost() };
      const error = StepError.from(cause, FAILURE_CODES[step.kind]);
      const isFinal = error.kind === 'permanent' || REFUSED_OUTPUT.has(error.code);
      if (isFinal || attempt >= step.maxAttempts) return { error: error.toRecord(), ...cost() };
    }
  }
}

/** Reports the step as the current activity. Agents and a fan-out's children report their own. */
function workWithActivity(step: Step, call: StepCall): Promise<StepOutput> {
  const working = workWithTimeout(step, call);
  return step.kind === 'agent' || step.kind === 'fan_out'
    ? working
    : (call.run.options.during?.(step.id, working, [call.run.options.runId, step.id]) ?? working);
}

async function workWithTimeout(step: Step, call: StepCall): Promise<StepOutput> {
  const seconds = step.timeoutSeconds;
  // A question's time limit is a deadline in the journal, because no process may be running while it waits.
  if (seconds === undefined || step.kind === 'user_input') return unlessAbandoned(work(step, call), call.signal);
  const reason = new StepError('step_timeout', t`timed out after ${seconds} s`);
  const { signal, close } = openStopper(call.signal, { seconds, reason });
  try {
    const result = await unlessAbandoned(work(step, { ...call, signal }), signal);
    if (signal.reason === reason) throw reason;
    return result;
  } catch (error) {
    throw signal.reason === reason && !(error instanceof Suspension) ? reason : error;
  } finally {
    close();
  }
}

async function work(step: Step, call: StepCall): Promise<StepOutput> {
  const result = await workOfKind(step, call);
  return enforceContract(step, typeof result === 'string' ? { output: result } : result);
}

function workOfKind(step: Step, call: StepCall): Promise<string | StepOutput> {
  switch (step.kind) {
    case 'agent':
      return runAgent(step, call);
    case 'llm_chat':
      return chat(step, call);
    case 'llm_classify':
      return classify(step, call);
    case 'tool_call':
      return callTool(step, call);
    case 'skill_exec':
      return execSkill(step, call);
    case 'user_input':
      return askUser(step, call);
    case 'fan_out':
      return fanOut(step, call);
  }
}
