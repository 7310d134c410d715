import { mkdirSync } from 'node:fs';
import { hasDataAfter } from '../../board/data-file.js';
import type { Failure } from '../../board/events.js';
import { TrackedSubtask } from '../../board/tracked-subtask.js';
import { type FaultKind, Suspension } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { ProgramResult } from '../../system/programs.js';
import { loadSettings } from '../../workspace/settings.js';
import type { Assignment, HopOutcome } from '../assignment.js';
import { failureOf } from '../command-hop.js';
import { hopAccount } from '../hop-model.js';
import { AgentAnswer } from './agent-answer.js';
import { findPreset } from './agent-presets.js';
import { commandOf, rightsOf } from './agent-rights.js';
import { type Agent, AgentRun } from './agent-run.js';
import { lastSession, recordSession } from './agent-session.js';
import { openState } from './agent-state.js';
import { isLimit, Limits } from './limits.js';

const NEEDS_A_PERSON = /\b40[123]\b|\blog ?in\b|unauthori[sz]ed|authenticat|api[ _]key|quota|credit|permission/i;
const MAY_PASS = /\b5\d\d\b|overloaded|connection|econn|network|timed? ?out/i;

/** Another agent program as the subagent. It is run again, in its own session, after each wait for a limit or the budget. */
export async function runAgentHop(assignment: Assignment, name: string): Promise<HopOutcome> {
  const { brief, subtask, task } = assignment;
  const answer = new AgentAnswer(assignment, name);
  if (answer.saved) return answer.saved;
  const agent = prepare(assignment, name);
  const limits = new Limits(assignment, agent.settings);
  const paused = (cause: 'budget' | 'outage', next: string): HopOutcome => ({
    claim: { ...brief.checkpoint, files: [], tag: 'partial', cause, next },
  });

  for (;;) {
    const session = lastSession(assignment);
    const run = new AgentRun(assignment, agent, session);
    const canResume = agent.preset.resume_args.length > 0 || agent.preset.output.format === 'acp';
    if (session && (session.isOutdated || !canResume)) {
      recordSession(assignment);
      continue;
    }
    const result = await run.run().catch((error) => (error instanceof Suspension ? error : Promise.reject(error)));
    if (result instanceof Suspension) return paused('budget', result.message);
    const { claim, progress } = new TrackedSubtask(subtask);
    // A delivery may have gone out, so only a person has it run again.
    if (!result && !claim && task.delivery) return { failure: { kind: 'other', message: t`It was stopped at a cap.` } };
    if (!result && !claim) continue;
    const hasAppended = hasDataAfter(subtask.files.data, progress.open?.dataBytes ?? 0);
    if (!result || (!run.error && !result.problem && (run.answer.trim() || hasAppended || claim)))
      return answer.conclude(run, { claim, progress, hasAppended });

    const failure = failureOf(name, result, run.error ?? (result.problem ? undefined : t`It gave no answer.`));
    const usedUp = !claim && agent.account.exhausted(run.meter.served);
    if (usedUp) return paused('budget', usedUp);
    if (run.hasCalled) limits.reset();
    const mayRepeat = !claim && !(task.delivery && (run.hasCalled || !agent.preset.output.calls));
    if (mayRepeat && failure.kind !== 'permanent' && isLimit(failure.message)) {
      if (await limits.waitOut(failure.message, run.resetsAt)) continue;
      return paused('outage', failure.message);
    }
    const kind = kindOf(failure, result);
    if (!mayRepeat || !session || run.hasCalled || kind !== 'other') return { failure: { ...failure, kind } };
    // The session is gone, or the program cannot go on from it.
    recordSession(assignment);
  }
}

function prepare(assignment: Assignment, name: string): Agent {
  const { subtask, task } = assignment;
  const settings = loadSettings(subtask.workspace);
  const preset = findPreset(name, settings);
  const rights = rightsOf(subtask.workspace, task);
  // A program may refuse to be given a folder that is not there.
  for (const folder of rights ? [rights.write, ...rights.folders] : []) mkdirSync(folder, { recursive: true });
  const argv = commandOf(subtask.workspace, task) ?? [];
  return {
    name,
    argv,
    preset,
    settings,
    state: openState(assignment, preset),
    account: hopAccount(assignment, settings),
  };
}

function kindOf({ kind, message }: Failure, { timedOut }: ProgramResult): FaultKind {
  if (kind === 'permanent' || NEEDS_A_PERSON.test(message)) return 'permanent';
  return timedOut || MAY_PASS.test(message) || isLimit(message) ? 'network' : 'other';
}
