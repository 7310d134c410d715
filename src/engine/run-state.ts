import { isRunRecord, type JournalRecord, type NewRecord, type RunRecord } from '../journal/records.js';
import type { Answers } from '../journal/run-records.js';
import type { MergeMode, StepKind } from '../skills/step.js';
import { shiftSince } from '../system/clock.js';

/** Errors for a step whose output was rejected. A retry has to start the step from the beginning. */
export const REFUSED_OUTPUT = new Set(['output_contract_failed', 'invalid_output_choice', 'empty_reply']);

/** Errors that occur before a step does anything, so its side effect has certainly not happened. */
const BEFORE_ANY_EFFECT = new Set([
  'template_render_failed',
  'tool_not_found',
  'tool_not_allowlisted',
  'metadata_capability_denied',
  'program_not_found',
]);

/** Stands where a step's id would, in the records of the question that comes before all steps. */
export const CONFIRMATION = '(confirmation)';

export interface StepResult {
  step_id: string;
  kind: StepKind;
  status: 'completed' | 'skipped' | 'blocked' | 'failed' | 'cancelled' | 'paused';
  elapsed_ms: number;
  attempts?: number;
  error_code?: string;
  error?: string;
  /** The step whose output stands in for this one's. */
  substitute?: string;
}

/** The state of a step that is not settled yet. */
interface OpenStep {
  /** Its side effect may have happened. */
  mayHaveRun?: boolean;
  /** It failed, and the run has not. */
  failure?: NewRecord<'step_failed'>;
  refusedOutputs?: number;
  form?: NewRecord<'step_asked'>;
  deadline?: string;
  /** A person's reply that it has yet to act on. */
  answer?: string;
}

/** A run as a fold over its records. Running, resuming and auditing all read this, so they cannot disagree. */
export class RunState {
  start: NewRecord<'run_started'> | undefined;
  /** Undefined while the run goes on, and after it was killed. */
  end: NewRecord<'run_paused' | 'run_failed' | 'run_finished'> | undefined;
  /** Some step has left a record. */
  hasBegun = false;
  readonly settled = new Map<string, NewRecord<'step_finished'>>();
  // No prototype, because a step may be named `constructor`.
  readonly outputs: Record<string, string> = Object.create(null);
  readonly collected: Record<string, Answers> = Object.create(null);
  /** The last reply of each agent loop, by its scope. */
  readonly replies = new Map<string, string>();
  private readonly open = new Map<string, OpenStep>();
  private readonly lastEnds = new Map<string, NewRecord<'step_failed' | 'step_finished'>>();

  static of(history: Iterable<JournalRecord>): RunState {
    const state = new RunState();
    for (const record of history) {
      if (record.type === 'agent_turn') state.replies.set(record.scope ?? '', record.text.trim());
      if (isRunRecord(record)) state.apply(record);
    }
    return state;
  }

  apply(record: RunRecord): void {
    this.end = undefined;
    if ('step' in record && record.step !== CONFIRMATION) this.hasBegun = true;
    switch (record.type) {
      case 'run_started':
        this.start = record;
        break;
      case 'step_begun':
        this.update(record.step, { mayHaveRun: true, answer: undefined });
        break;
      case 'step_asked':
        this.update(record.step, { form: record, answer: undefined });
        break;
      case 'step_failed':
        this.fail(record);
        break;
      case 'step_finished':
        this.settle(record);
        break;
      case 'run_paused':
        this.update(record.step, { deadline: deadlineOf(record), answer: undefined });
        this.end = record;
        break;
      case 'run_answered':
        this.update(record.step, { answer: record.text });
        break;
      case 'run_failed':
        for (const step of this.open.values()) step.failure = undefined;
        // Whoever said no and then tries again is asked again.
        if (record.error.code === 'user_input_cancelled') this.open.delete(CONFIRMATION);
        this.end = record;
        break;
      case 'run_finished':
        this.end = record;
    }
  }

  of(step: string): Readonly<OpenStep> {
    return this.open.get(step) ?? {};
  }

  /** The outputs of a fan-out's children that completed, in the order of its items. */
  mergedOutput(step: string, { mode, count }: { mode: MergeMode; count: number }): string {
    const children = Array.from({ length: count }, (_, index) => this.settled.get(`${step}_${index}`));
    const outputs = children.flatMap((child) =>
      child?.status === 'completed' ? (this.outputs[child.step] ?? '') : [],
    );
    if (mode === 'json_array') return JSON.stringify(outputs);
    return mode === 'concat' ? outputs.join('\n') : (outputs.at(mode === 'first' ? 0 : -1) ?? '');
  }

  /** In the plan's order, whatever order they ended in. A fan-out's children come just before it. */
  results(): StepResult[] {
    const children = new Map<string, string[]>();
    for (const { step, child } of this.lastEnds.values()) {
      if (!child) continue;
      const siblings = children.get(child.of) ?? [];
      siblings[child.index] = step;
      children.set(child.of, siblings);
    }
    const paused = this.end?.type === 'run_paused' ? this.end.step : undefined;
    const error = this.end?.type === 'run_failed' ? this.end.error : undefined;
    return (this.start?.plan ?? []).flatMap(([id, kind]) =>
      [...(children.get(id) ?? []), id].flatMap((step): StepResult[] => {
        if (step !== undefined && step === paused) return [{ step_id: step, kind, status: 'paused', elapsed_ms: 0 }];
        const end = this.lastEnds.get(step);
        if (end) return [resultOf(end)];
        // The run was refused before this step began, because the step lacks a tool or a program.
        if (!error?.step || step !== error.step) return [];
        return [{ step_id: step, kind, status: 'failed', elapsed_ms: 0, error_code: error.code, error: error.message }];
      }),
    );
  }

  private outputOf({ step, output, mirrors, replyOf, merged }: NewRecord<'step_finished'>): string | undefined {
    if (merged) return this.mergedOutput(step, merged);
    if (replyOf !== undefined) return this.replies.get(replyOf);
    return mirrors === undefined ? output : this.outputs[mirrors];
  }

  private update(step: string, change: OpenStep): void {
    this.open.set(step, { ...this.of(step), ...change });
  }

  private fail(record: NewRecord<'step_failed'>): void {
    const { step, error } = record;
    const before = this.of(step);
    this.lastEnds.set(step, record);
    if (error.code === 'cancelled') return;
    this.open.set(step, {
      failure: record,
      mayHaveRun: before.mayHaveRun && !BEFORE_ANY_EFFECT.has(error.code),
      refusedOutputs: (before.refusedOutputs ?? 0) + Number(REFUSED_OUTPUT.has(error.code)),
    });
  }

  private settle(record: NewRecord<'step_finished'>): void {
    const { step } = record;
    this.settled.set(step, record);
    this.lastEnds.set(step, record);
    this.open.delete(step);
    const output = this.outputOf(record);
    if (output !== undefined) this.outputs[step] = output;
    if (record.collected) this.collected[step] = record.collected;
  }
}

function resultOf(end: NewRecord<'step_failed' | 'step_finished'>): StepResult {
  const unsettled = end.error?.code === 'cancelled' ? 'cancelled' : 'failed';
  return {
    step_id: end.step,
    kind: end.kind,
    status: end.type === 'step_finished' ? end.status : unsettled,
    elapsed_ms: end.ms,
    ...(end.attempts && { attempts: end.attempts }),
    ...(end.error && { error_code: end.error.code, error: end.error.message }),
    ...('mirrors' in end && end.mirrors && { substitute: end.mirrors }),
  };
}

/** As the wall clock reads now, which may have been set since the question was asked. */
function deadlineOf({ deadline, clocks }: NewRecord<'run_paused'>): string | undefined {
  const shift = shiftSince(clocks);
  return deadline && shift ? new Date(Date.parse(deadline) + shift).toISOString() : deadline;
}
