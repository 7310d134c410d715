import { recordEvent } from '../board/events.js';
import { subtaskOf } from '../board/project.js';
import { writeReturn } from '../board/report-back.js';
import { filesOf, outputFolder, type PlannedSubtask } from '../board/subtask.js';
import { readTaskFile } from '../board/task-file.js';
import { steadyClock } from '../system/clock.js';
import { setLanguage, t } from '../system/language.js';
import { openStopper, type WaitClock } from '../system/time-limit.js';
import { workspaceAt } from '../workspace/paths.js';
import { failureOfError, type HopOutcome } from './assignment.js';
import { type HopHost, localHost } from './host.js';
import type { Brief } from './launch/launcher.js';

/** The supervisor enforces the time-out. This is for when there is none, so that an orphan does not run all night. */
const OVERTIME_SECONDS = 3;
const LONGEST_UNTOLD_WAIT_MS = 5000;

/**
 * One hop of one subtask: it does the work, writes the tag, and journals how it ended.
 * False if it failed or was abandoned, so that some of its work may still be going on in this process.
 */
export async function runHop(brief: Brief, host = localHost(brief)): Promise<boolean> {
  setLanguage(brief.project.language);
  const subtask = subtaskOf(workspaceAt(brief.workspace), brief.project, brief.plan);
  const { hop } = brief.progress;
  const seconds = brief.plan.timeout_seconds + OVERTIME_SECONDS;
  const overtime = openStopper(undefined, { seconds, reason: 'overtime' }, host.slots.waits);
  const telling = tellOfWaits(subtask, hop, host.slots.waits);
  const outcome = await unlessCutShort(work(brief, subtask, host), overtime.signal)
    .catch((error): HopOutcome => ({ failure: failureOfError(error) }))
    .finally(() => {
      overtime.close();
      clearInterval(telling);
      host.close();
    });
  if (outcome === 'overtime') {
    recordEvent(subtask, { type: 'hop_stop', hop, why: 'timeout', clock_ms: steadyClock() });
    return false;
  }
  if (outcome.claim) await writeReturn(subtask, outcome.claim, hop);
  // The verdict's sync follows. If the power fails first, the hop is lost together with its supervisor, as it may anyway.
  recordEvent(subtask, { type: 'hop_end', hop, failure: outcome.failure, clock_ms: steadyClock() }, { sync: false });
  return !outcome.failure;
}

/** The supervisor adds these waits to the hop's time-out, and status takes each record as a sign of life. */
function tellOfWaits(subtask: PlannedSubtask, hop: number, waits: WaitClock): NodeJS.Timeout {
  const everyMs = Math.min(LONGEST_UNTOLD_WAIT_MS, (subtask.plan.timeout_seconds * 1000) / 10);
  let toldMs = 0;
  return setInterval(() => {
    const ms = Math.round(waits.ms - toldMs);
    if (ms < everyMs / 2) return;
    toldMs += ms;
    recordEvent(subtask, { type: 'hop_waited', hop, ms }, { sync: false });
  }, everyMs);
}

function unlessCutShort(working: Promise<HopOutcome>, overtime: AbortSignal): Promise<HopOutcome | 'overtime'> {
  return new Promise((resolve, reject) => {
    overtime.addEventListener('abort', () => resolve('overtime'));
    process.once('uncaughtException', reject);
    working.then(resolve, reject).finally(() => process.off('uncaughtException', reject));
  });
}

async function work(brief: Brief, subtask: PlannedSubtask, host: HopHost): Promise<HopOutcome> {
  const { workspace } = subtask;
  const { task, body } = readTaskFile(subtask);
  // A verifier is shown one claim at a time, and nothing else of what it checks.
  const given = task.verify ? [] : brief.dependencies;
  const fileOf = given.some(({ verified_by }) => verified_by)
    ? (await import('../board/verdicts.js')).dependencyFiles(subtask)
    : ({ id }: { id: string }) => filesOf(workspace, id).data;
  const dependencies = given.map((dependency) => ({
    name: dependency.name,
    dataFile: fileOf(dependency),
    outputs: outputFolder({ workspace, id: dependency.id }),
  }));
  const assignment = { brief, subtask, task, taskText: body, dependencies, host };
  const { agent, command } = task;
  if (command && brief.sample) {
    const next = t`A command cannot be sampled. It runs in a spawn without --sample.`;
    return { claim: { ...brief.checkpoint, tag: 'partial', cause: 'sample', next, files: [] } };
  }
  // Before a model is paid. A command finds out by itself.
  const unconfined = task.sandbox && !command && (await (await import('../sandbox/check.js')).sandboxProblem());
  if (unconfined) return { failure: { kind: 'permanent', message: unconfined } };
  const placement = task.repo && { ...task.repo, after: brief.branches ?? task.repo.after };
  const mayBeBehind = brief.progress.attempt > 1;
  const tree =
    placement && (await (await import('../repo/prepare.js')).prepareWorktree(workspace, placement, { mayBeBehind }));
  const question =
    typeof tree === 'object' ? await (await import('./base-check.js')).checkBase(assignment, tree) : tree;
  if (question) return { claim: { ...brief.checkpoint, tag: 'need_user', next: question, files: [] } };
  if (!command) return (await import('./skill-hop.js')).runSkillHop(assignment);
  if (agent) return (await import('./agents/agent-hop.js')).runAgentHop(assignment, agent);
  return (await import('./command-hop.js')).runCommandHop(assignment, command);
}
