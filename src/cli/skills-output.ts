import stringWidth from 'fast-string-width';
import type { Reconstruction, ReplayPreview, RunDetail } from '../operations/skills/audit-runs.js';
import type { SkillCheck } from '../operations/skills/check-skills.js';
import type { SkillSummary } from '../operations/skills/list-skills.js';
import type { SkillRunReport } from '../operations/skills/run-skill.js';
import { t } from '../system/language.js';
import { clip, oneLine } from '../system/text.js';
import { EXIT, notify, type Output } from './action.js';

/** Errors in the set-up, which come before any step runs and count as bad input. */
const SET_UP_ERRORS = ['validation_failed', 'policy_disabled', 'skill_changed', 'model_not_set'];

export function listText(skills: SkillSummary[]): string {
  const about = ({ valid, description }: SkillSummary): string =>
    valid ? clip(oneLine(description), 80) : 'not valid: run `skills check` to see why';
  return columns(skills.map((skill) => [skill.name, skill.kind, about(skill)]));
}

export function checkText(checks: SkillCheck[]): string {
  const errors = checks.flatMap((check) => check.errors.map((line) => `error: ${line}`));
  const warnings = checks.flatMap((check) => check.warnings.map((line) => `warning: ${line}`));
  const valid = checks.filter((check) => check.valid).length;
  return [...warnings, ...errors, `Valid: ${valid} of ${checks.length}. Warnings: ${warnings.length}.`].join('\n');
}

/** The result or the question goes to stdout, and the error and the way to go on to stderr. */
export function runOutput(report: SkillRunReport): Output {
  const { status, error, error_code: code = '', resume = '', question = '', deadline } = report;
  if (status === 'paused') {
    const text = t`${question}\n\nAnswer${deadline ? t` by ${deadline}` : ''} with: ${resume}`;
    return { json: report, text, exit: EXIT.waiting };
  }
  if (error) notify(t`error: ${error}${status === 'failed' && code !== 'validation_failed' ? ` [${code}]` : ''}`);
  if (resume) notify(t`The finished steps are kept. To go on: ${resume}`);
  const failed = SET_UP_ERRORS.includes(code) ? EXIT.badInput : EXIT.failed;
  return {
    json: report,
    text: report.final_text,
    exit: { ok: EXIT.done, failed, interrupted: EXIT.interrupted }[status],
  };
}

export function runsText(runs: RunDetail[], inDetail: boolean): string {
  if (inDetail) return runs.map(runText).join('\n\n');
  const rows = runs.map((run) => [run.run_id, run.skill, run.status, run.started_at, run.error_code ?? '']);
  return columns([['run', 'skill', 'status', 'started', ''], ...rows]);
}

function runText(run: RunDetail): string {
  const steps = run.step_results.map((step) => {
    const notes = [step.attempts && `${step.attempts} attempts`, step.error, step.substitute && `→ ${step.substitute}`];
    return [step.step_id, step.kind, step.status, `${step.elapsed_ms} ms`, oneLine(notes.filter(Boolean).join('; '))];
  });
  return [
    `Run ${run.run_id} of ${run.skill}: ${run.status} (${run.started_at} to ${run.finished_at ?? '…'})`,
    ...section('Input', run.input),
    ...section('Steps', columns(steps)),
    ...Object.entries(run.outputs ?? {}).flatMap(([step, output]) => section(`Output of ${step}`, output)),
    ...section('Question', run.question),
    ...section('Error', run.error),
    ...section('Final text', run.final_text),
  ].join('\n');
}

export function replayText(preview: ReplayPreview): string {
  const steps = preview.steps.map((step) => [step.step_id, step.kind, step.recorded, step.on_resume]);
  return [
    `Preview of run ${preview.run_id} of ${preview.skill}: ${preview.status}. The skill is ${preview.skill_now}.`,
    ...section('Input', preview.input),
    ...section('Steps', columns([['step', 'kind', 'recorded', 'on resume'], ...steps])),
  ].join('\n');
}

export function reconstructionText(run: Reconstruction): string {
  const events = run.timeline.map(({ at, event, step = '', detail = '' }) => [at, event, step, detail]);
  return [runText(run), ...section('Timeline', columns(events))].join('\n');
}

function section(title: string, body: string | undefined): string[] {
  return body ? [`${title}:`, body.replace(/^(?=.)/gm, '  ')] : [];
}

function columns(rows: string[][]): string {
  const widths = rows.reduce<number[]>(
    (most, row) => row.map((cell, i) => Math.max(most[i] ?? 0, stringWidth(cell))),
    [],
  );
  const pad = (cell: string, i: number): string => cell + ' '.repeat((widths[i] ?? 0) - stringWidth(cell));
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
