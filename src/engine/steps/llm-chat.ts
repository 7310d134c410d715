import { messagesFor } from '../../models/model.js';
import { type StepOf, TASK_KEYS } from '../../skills/step.js';
import { t } from '../../system/language.js';
import { type ActiveRun, render, type StepCall } from '../run.js';
import { withNotes } from '../steering.js';
import { StepError } from '../step-error.js';
import { languageLine } from '../user-language.js';

/** An empty reply is often a one-off, so the request is sent once more. */
const TIMES_ASKED = 2;
const OF_INPUT = { blame: 'input' } as const;

export async function chat(step: StepOf<'llm_chat'>, call: StepCall): Promise<string> {
  const { run, scope, signal } = call;
  const { system, task } = promptOf(render(step.with, scope), scope.input);
  const messages = messagesFor(
    [system, languageLine(step, call)].filter(Boolean).join('\n\n'),
    steered(task, step.id, run),
  );
  const { maxTokens, temperature } = step;
  for (let asked = 0; asked < TIMES_ASKED; asked++) {
    const reply = await run.options.model().complete({ messages, maxTokens, temperature, signal });
    if (reply.isCutOff && maxTokens === undefined) {
      const cure = t`Ask for less, or set with.max_tokens to accept a reply that is cut short.`;
      throw new StepError('reply_cut_off', t`the model's reply was cut off at its length limit. ${cure}`, OF_INPUT);
    }
    if (reply.text.trim()) return reply.text.trim();
  }
  const cure = maxTokens === undefined ? t`Use another model for it.` : t`If it thinks first, raise with.max_tokens.`;
  throw new StepError('empty_reply', t`the model's reply was empty, twice. ${cure}`, OF_INPUT);
}

/** Appends the user's notes to the task, and journals that it did. */
export function steered(task: string, step: string, run: ActiveRun): string {
  const notes = run.options.notes?.() ?? [];
  if (notes.length > 0) run.record({ type: 'step_steered', step });
  return withNotes(task, notes);
}

/** A step's rendered `with` as a prompt: the task first and bare, then the other values under their keys. */
export function promptOf(values: Record<string, unknown>, input: string): { system: string; task: string } {
  const { system, ...rest } = values;
  const entries = Object.entries(rest).map(([key, value]) => ({ key, text: textOf(value) }));
  const tasks = TASK_KEYS.flatMap((name) => entries.filter(({ key }) => key === name).map(({ text }) => text));
  const context = entries.filter(({ key, text }) => text && !TASK_KEYS.includes(key));
  const parts = entries.length === 0 ? [input] : [...tasks, ...context.map(({ key, text }) => `${key}: ${text}`)];
  const task = parts.filter(Boolean).join('\n\n');
  if (!task.trim()) throw StepError.permanent('empty_prompt', t`there is nothing to ask the model. Give it an input.`);
  return { system: textOf(system), task };
}

function textOf(value: unknown): string {
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : String(value ?? '').trim();
}
