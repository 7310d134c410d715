import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { type RecordedRun, recordedRuns } from '../../engine/audit.js';
import { structuredFailure } from '../../engine/final-text.js';
import { openRunLog, type RunLog } from '../../engine/run-log.js';
import { type RunOutcome, runSkill } from '../../engine/run-skill.js';
import type { StepResult } from '../../engine/run-state.js';
import { StepError } from '../../engine/step-error.js';
import { sweepDaily } from '../../housekeeping/run-folder.js';
import type { Journal } from '../../journal/journal.js';
import type { NewRecord } from '../../journal/records.js';
import { connectModel } from '../../models/connect.js';
import { managed } from '../../models/managed.js';
import type { Model } from '../../models/model.js';
import { fullLocation } from '../../planner/sources.js';
import type { Catalog } from '../../skills/catalog.js';
import type { Skill } from '../../skills/skill.js';
import { transcriberOf } from '../../sources/pictures/transcriber.js';
import { isUrl } from '../../sources/source.js';
import { takeOver } from '../../supervisor/leases.js';
import { InputError, messageOf } from '../../system/errors.js';
import { setLanguage, t } from '../../system/language.js';
import { Lease } from '../../system/lease.js';
import { languageOf, safeName } from '../../system/text.js';
import type { Grant } from '../../tools/grants.js';
import { commandLine, type Workspace } from '../../workspace/paths.js';
import type { Settings } from '../../workspace/settings.js';
import { installedIn } from '../workspace/installed.js';
import { openSkillTools, sourceInputs } from './skill-access.js';
import { journalOfSession } from './skill-session.js';

export type Paused = Extract<RunOutcome, { status: 'paused' }>;

export interface SkillRunRequest {
  workspace: Workspace;
  name: string;
  /** The skill's input, or the answer when the session's run is paused. */
  input?: string;
  session?: string;
  sources?: string[];
  encoding?: string;
  grants?: Grant[];
  acceptEdits?: boolean;
  notify?(notice: string): void;
  /** Asks a person. Undefined leaves the run paused. */
  ask?(pause: Paused): Promise<string | undefined>;
  signal?: AbortSignal;
}

export interface SkillRunReport {
  status: 'ok' | 'failed' | 'paused' | 'interrupted';
  final_text: string;
  step_results: StepResult[];
  run_id: string | null;
  session: string;
  error_code?: string;
  error?: string;
  question?: string;
  deadline?: string;
  /** The command that goes on from here. */
  resume?: string;
}

interface SessionRun extends SkillRunRequest {
  session: string;
  skill: Skill;
  catalog: Catalog;
  settings: Settings;
}

/** Runs a skill outside the board, or goes on with the session's unfinished run of it. */
export async function runSkillInSession(request: SkillRunRequest): Promise<SkillRunReport> {
  const { workspace, name } = request;
  setLanguage(languageOf(request.input ?? ''));
  const { catalog, settings } = installedIn(workspace);
  const session = request.session ?? `${safeName(name)}-${newId()}`;
  const journal = journalOfSession(workspace, session);
  let skill: Skill;
  try {
    skill = catalog.get(name);
  } catch (cause) {
    const found = catalog.find(name);
    if (!found) throw cause;
    const error = StepError.permanent('validation_failed', messageOf(cause)).toRecord();
    const final_text = found.skill.finalTextMode === 'structured' ? structuredFailure(error, []) : '';
    const { code: error_code, message } = error;
    return { status: 'failed', final_text, step_results: [], run_id: null, session, error_code, error: message };
  }

  const lease = Lease.on(workspace, 'session', session);
  if (!(await takeOver(lease))) {
    const cure = t`Wait for it to end, or use another session.`;
    throw new InputError(t`The session ${session} is in use by process ${lease.lastOwner()?.pid ?? '?'}. ${cure}`);
  }
  try {
    const report = await runInSession({ ...request, session, skill, catalog, settings }, journal);
    sweepDaily(workspace);
    return report;
  } finally {
    lease.release();
  }
}

async function runInSession(request: SessionRun, journal: Journal): Promise<SkillRunReport> {
  const { workspace, settings, skill, session, notify, signal } = request;
  const last = recordedRuns(journal.readNew()).findLast(({ audit }) => audit.skill === skill.name);
  const earlier = last && shouldResume(last, request) ? last : undefined;
  if (earlier) setLanguage(languageOf(earlier.audit.input));
  const runId = earlier?.audit.run_id ?? newId();
  const log = openRunLog(journal, runId, earlier?.records ?? []);
  const access = accessOf(request, earlier);
  let connected: Model | undefined;
  const rules = { settings, retry: { onNotice: notify }, gate: { run: workspace.run } };
  const model = (): Model => (connected ??= managed(connectModel(settings), rules));
  const reading = { encoding: request.encoding, transcriber: transcriberOf({ workspace, settings, model }) };
  const given = await readSources(access.sources, { ...reading, signal, onNotice: notify });
  const inputs = { cwd: access.cwd, session_id: session, ...given };
  if (!earlier || request.grants?.length) log.append(access);
  notify?.(t`${earlier ? t`Going on with` : t`Starting`} ${skill.name}: session ${session}, run ${runId}`);

  const toolbox = await openSkillTools(request, {
    ...access,
    reading: () => reading,
    readable: access.sources.length > 0 ? [] : [access.cwd],
  });
  const run = (answer: string | undefined): Promise<RunOutcome> =>
    runSkill({
      ...request,
      input: earlier?.audit.input ?? request.input ?? '',
      inputs,
      answer,
      runId,
      log: withProgress(log, notify),
      model,
      tools: toolbox.tools,
      handOver: 'continue',
      spillDir: toolbox.spillDir,
    });

  const resume = commandLine(workspace, 'skills', 'run', skill.name, '--session', session);
  try {
    let outcome = await run(earlier && request.input);
    while (outcome.status === 'paused' && request.ask) {
      const answer = await request.ask(outcome);
      if (answer === undefined && !(Date.parse(outcome.deadline ?? '') <= Date.now())) break;
      outcome = await run(answer);
    }
    return { ...reportOf(outcome, resume), run_id: runId, session };
  } catch (error) {
    if (!signal?.aborted) throw error;
    const step_results = recordedRuns(log.history)[0]?.audit.step_results ?? [];
    return { status: 'interrupted', final_text: '', step_results, run_id: runId, session, resume };
  } finally {
    await toolbox.close();
  }
}

/** Whether to resume the session's last run. A failed run is resumed only for the same request. */
function shouldResume({ audit, state, records }: RecordedRun, { skill, input, acceptEdits }: SessionRun): boolean {
  // Repeating the command that gave an answer must not start a new run with that answer as its input.
  const lastAnswer = records.findLast((record) => record.type === 'run_answered')?.text;
  const isAnswerAgain = input !== undefined && input === lastAnswer && input !== audit.input;
  if (audit.status !== 'failed') return audit.status !== 'ok' || isAnswerAgain;
  const isEdited = state.start?.digest !== skill.digest && state.settled.size > 0;
  const hasHadEffect = records.some(({ type }) => type === 'step_begun');
  // After an edit to the skill, only repeating the original command starts over. Resuming reports the edit.
  const startsOver = isEdited && !acceptEdits && input === audit.input && !hasHadEffect;
  const isSameRequest = isAnswerAgain || (input ?? audit.input) === audit.input;
  return isSameRequest && !startsOver && audit.error_code !== 'user_input_cancelled';
}

function accessOf(
  { sources = [], grants = [] }: SessionRun,
  earlier: RecordedRun | undefined,
): NewRecord<'run_access'> {
  const given = sources.map(fullLocation);
  const before = earlier?.records.findLast((record) => record.type === 'run_access');
  if (before && given.length > 0 && given.join('\n') !== before.sources.join('\n')) {
    throw new InputError(t`The session's unfinished run has other sources. Leave out --source, or use a new session.`);
  }
  return {
    type: 'run_access',
    cwd: before?.cwd ?? process.cwd(),
    sources: before?.sources ?? given,
    grants: [...new Set([...(before?.grants ?? []), ...grants])],
  };
}

async function readSources(
  sources: string[],
  options: Parameters<typeof sourceInputs>[1],
): Promise<Record<string, unknown>> {
  const missing = sources.filter((source) => !isUrl(source) && !existsSync(source));
  if (missing.length > 0) throw InputError.listing(t`These sources are not there`, missing);
  return sourceInputs(sources, options).catch((error: unknown) => {
    throw new InputError(messageOf(error));
  });
}

function withProgress(log: RunLog, notify: SessionRun['notify']): RunLog {
  return {
    history: log.history,
    append(records) {
      log.append(records);
      for (const record of [records].flat())
        if (record.type === 'step_finished') notify?.(`  ${record.step}: ${record.status}`);
    },
  };
}

function reportOf(outcome: RunOutcome, resume: string): Omit<SkillRunReport, 'run_id' | 'session'> {
  const step_results = outcome.steps;
  switch (outcome.status) {
    case 'ok':
      return { status: 'ok', final_text: outcome.finalText, step_results };
    case 'paused': {
      const { question, deadline } = outcome;
      return { status: 'paused', final_text: '', step_results, question, deadline, resume: `${resume} --input ANSWER` };
    }
    case 'failed': {
      const { code, message } = outcome.error;
      const hasWork = code !== 'user_input_cancelled' && step_results.some(({ status }) => status === 'completed');
      const next = code === 'skill_changed' ? `${resume} --accept-edits` : hasWork ? resume : undefined;
      return {
        status: 'failed',
        final_text: outcome.finalText,
        step_results,
        error_code: code,
        error: message,
        resume: next,
      };
    }
    case 'suspended':
      return { status: 'interrupted', final_text: '', step_results, error: outcome.suspension.message, resume };
  }
}

function newId(): string {
  return randomBytes(4).toString('hex');
}
