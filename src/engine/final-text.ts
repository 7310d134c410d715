import type { NewRecord } from '../journal/records.js';
import type { RunError } from '../journal/run-records.js';
import { messagesFor } from '../models/model.js';
import { isInstalledMeta } from '../skills/catalog.js';
import { Suspension } from '../system/errors.js';
import { redact } from '../system/secrets.js';
import { clip, fold } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import { needsOfStep } from './needs.js';
import type { ActiveRun } from './run.js';
import type { RunState, StepResult } from './run-state.js';
import { wordingOf } from './user-language.js';

const SUMMARY_CHARACTERS = 12_000;

/** The record that ends a run. It names the step that holds the text, so that the text is not journaled twice. */
export async function finishOf(run: ActiveRun, signal: AbortSignal): Promise<NewRecord<'run_finished'>> {
  const { finalTextMode: mode, steps } = run.options.skill;
  const ran = steps.filter(({ id }) => ['completed', 'failed'].includes(run.state.settled.get(id)?.status ?? ''));
  const { skill, catalog, unit } = run.options;
  const outputOf = (id = ''): string => run.state.outputs[id]?.trim() ?? '';
  // In a subtask an empty output is a valid result, and whatever stood in for it would become data.
  const mustSayMore = typeof mode === 'object' && !unit && isInstalledMeta(skill);
  const named = ran.find(({ id }) => typeof mode === 'object' && id === mode.step && (!mustSayMore || outputOf(id)));
  const mayStandIn = (id: string): boolean => typeof mode !== 'object' || Boolean(outputOf(id));
  const from = (named ?? ran.findLast(({ id, substituteFor }) => substituteFor === undefined && mayStandIn(id)))?.id;
  // No summary for a skill that uses no model, or if only one step ran.
  const isWorthSummary = mode === 'auto' && ran.length > 1 && ran.some((s) => needsOfStep(s, skill, catalog).model);
  const summary = isWorthSummary ? await summarise(run, ran, signal) : undefined;
  const missing = skill.requiredSections.filter(
    (name) => !fold(`${summary ?? ''}\n${outputOf(from)}`).includes(fold(name)),
  );
  const silent = mustSayMore && from === undefined ? mode.step : undefined;
  const isSkipped = !ran.some(({ id }) => id === silent);
  const note =
    silent || missing.length > 0
      ? fillTemplate(`${wordingOf(run.scope)}/skill-note.md`, { name: skill.name, silent, isSkipped, missing })
      : undefined;
  return { type: 'run_finished', from, summary, note, isStructured: mode === 'structured' };
}

async function summarise(run: ActiveRun, ran: { id: string }[], signal: AbortSignal): Promise<string | undefined> {
  const share = Math.ceil(SUMMARY_CHARACTERS / ran.length);
  const outputs = ran.map(({ id }) => `## ${id}\n${clip(run.state.outputs[id] ?? '', share)}`);
  const task = [`# Request\n${clip(run.options.input, 2000)}`, '# Steps', ...outputs].join('\n\n');
  try {
    const messages = messagesFor(fillTemplate('prompts/summarise-run.md', {}), task);
    const reply = await run.options.model().complete({ messages, signal });
    return (!reply.isCutOff && reply.text.trim()) || undefined;
  } catch (error) {
    if (error instanceof Suspension) throw error;
    run.options.signal?.throwIfAborted();
    // The summary is optional: the run still succeeds with its last output.
    return undefined;
  }
}

/** Empty until the run has ended, and after a failure unless the mode is `structured`. */
export function finalTextOf(state: RunState): string {
  const { end } = state;
  if (end?.type === 'run_failed') return end.isStructured ? structuredFailure(end.error, state.results()) : '';
  if (end?.type !== 'run_finished') return '';
  // Redacted as the journal is, so that a resumed run gives the same text.
  const raw = redact([end.from === undefined ? '' : state.outputs[end.from], end.note].filter(Boolean).join('\n\n'));
  if (end.isStructured)
    return JSON.stringify({ status: 'ok', final_text: raw, step_results: state.results() }, null, 2);
  return [redact(end.summary ?? ''), raw].filter(Boolean).join('\n\n');
}

export function structuredFailure({ code, message }: RunError, step_results: StepResult[]): string {
  return JSON.stringify({ status: 'failed', error_code: code, error: message, final_text: '', step_results }, null, 2);
}
