import PQueue from 'p-queue';
import { jsonIn } from '../../models/reply-json.js';
import type { StepOf } from '../../skills/step.js';
import { digestOf } from '../../system/digest.js';
import { messageOf, Suspension } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { openStopper } from '../../system/time-limit.js';
import { evaluateExpression } from '../../template/template.js';
import { quote } from '../output-contract.js';
import { Pause, render, type StepCall, type StepOutput, type TemplateScope } from '../run.js';
import { StepError } from '../step-error.js';

const MAX_ITEMS = 10_000;

/** A sliding window: a child starts as soon as any other ends. Each is journaled, so none is done twice. */
export async function fanOut(step: StepOf<'fan_out'>, call: StepCall): Promise<StepOutput> {
  const { run, settle } = call;
  const items = itemsOf(step, call.scope);
  const { signal, stop, close } = openStopper(call.signal);
  let pause: Pause | undefined;

  async function runChild(item: string, index: number): Promise<void> {
    if (signal.aborted || run.suspension) return;
    const id = `${step.id}_${index}`;
    const child = { of: step.id, index, item: digestOf(item).slice(0, 6) };
    if (run.state.settled.get(id)?.child?.item === child.item) return;
    const scope = { ...call.scope, input: item, item, index };
    await settle({ ...step.template, id }, { run, scope, signal, child, settle }).catch((error: unknown) => {
      if (error instanceof Pause) pause ??= error;
      else if (!(error instanceof Suspension)) stop(error);
    });
  }

  // A queue adds a third to a child's cost, so there is none unless some child has to wait.
  const { maxConcurrency: concurrency } = step;
  if (items.length <= concurrency) await Promise.all(items.map(runChild));
  else await new PQueue({ concurrency }).addAll(items.map((item, index) => () => runChild(item, index)));
  close();
  const failure: unknown = signal.reason;
  if (failure instanceof StepError && failure.code !== 'user_input_cancelled') {
    throw new StepError('child_step_failed', failure.message, { ...failure.toRecord(), step: undefined });
  }
  const unfinished = failure ?? run.suspension ?? pause;
  if (unfinished) throw unfinished;
  const merged = { mode: step.merge, count: items.length };
  return { output: run.state.mergedOutput(step.id, merged), merged };
}

function itemsOf({ iterable }: StepOf<'fan_out'>, scope: TemplateScope): string[] {
  const refuse = (why: string): StepError => StepError.permanent('iterable_eval_failed', t`iterable: ${why}`);
  let value: unknown;
  try {
    // `["a", "{{ b }}"]` reads as an expression too, but is meant as JSON text to fill in.
    const isExpression = typeof iterable === 'string' && !/^\s*\[.*\{[{%]/s.test(iterable);
    value = isExpression ? evaluateExpression(iterable, scope) : render(iterable, scope);
  } catch (error) {
    throw refuse(messageOf(error));
  }
  // A step that was skipped, or found nothing, has an empty output.
  const list = typeof value === 'string' ? (value.trim() ? jsonIn(value) : []) : value;
  if (!Array.isArray(list)) throw refuse(t`expected a list, and got ${quote(textOf(value))}`);
  if (list.length > MAX_ITEMS) throw refuse(t`has ${list.length} items, and the limit is ${MAX_ITEMS}`);
  return list.map(textOf);
}

function textOf(item: unknown): string {
  return typeof item === 'string' ? item : JSON.stringify(item ?? null);
}
