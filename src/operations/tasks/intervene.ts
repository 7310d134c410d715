import type { Budget } from '../../board/budget.js';
import { findProject, findSubtask } from '../../board/lookup.js';
import { updateProject } from '../../board/project.js';
import { awaitsYes } from '../../board/proposal.js';
import { spawnCommand } from '../../board/spawn-command.js';
import { needsPerson } from '../../board/state.js';
import type { PlannedSubtask } from '../../board/subtask.js';
import { TrackedSubtask } from '../../board/tracked-subtask.js';
import { type SubtaskView, viewOf } from '../../board/view.js';
import { writeBoard } from '../../board/write-board.js';
import type { SubtaskEvent } from '../../journal/records.js';
import { setBudget } from '../../supervisor/budgets.js';
import { supervisorLease } from '../../supervisor/leases.js';
import { refuseSubagent } from '../../supervisor/nesting.js';
import { settleClaim } from '../../supervisor/supervise.js';
import { isGoAhead } from '../../system/consent.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { Language } from '../../system/text.js';
import { commandLine, type Workspace } from '../../workspace/paths.js';
import { loadSettings } from '../../workspace/settings.js';
import { fillTemplate } from '../../workspace/templates.js';
import { decisionsIn, NO } from './allow-growth.js';
import { acceptsFlags, answerToFlags } from './answer-flags.js';
import { membersOf } from './families.js';
import { giveUp } from './give-up.js';
import { reopenProject } from './reopen-project.js';

// A person's actions on one subtask. Each is a journal record, which the running or the next supervisor acts on.

export interface Intervention {
  view: SubtaskView;
  /** What the action did, where the view does not show it. */
  notice?: string;
  /** The command that resumes the project. Absent if a supervisor is running. */
  next?: string;
}

export async function answer(workspace: Workspace, id: string, text: string): Promise<Intervention> {
  const tracked = await openSubtask(workspace, id);
  if (!text.trim()) throw new InputError(t`The answer is empty. Give it after the id, in quotes.`);
  refuseIfEnded(tracked, t`has no question to answer`);
  const { cause, proposal } = tracked.progress;
  if (awaitsYes(tracked)) {
    if (NO.test(text.normalize('NFKC').trim())) return end(tracked, 'closed');
    if (!isGoAhead(text)) throw new InputError(t`${tracked.subtask.id} is only proposed. Answer yes or no.`);
    return intervene(tracked, [{ type: 'allowed' }]);
  }
  if (tracked.subtask.plan?.rule) {
    if (cause !== 'growth' || !tracked.progress.growth)
      throw new InputError(t`${tracked.subtask.id} has asked nothing.`);
    return intervene(tracked, decisionsIn(text, tracked.progress.growth));
  }
  if (cause === 'flags') return intervene(tracked, [answerToFlags(tracked.subtask, text)]);
  if (cause === 'nesting' && proposal && isGoAhead(text)) {
    await updateProject(workspace, proposal.project, (stored) => {
      stored.approved_at ??= new Date().toISOString();
    });
  }
  const isUnasked = tracked.subtask.plan && !needsPerson(viewOf(tracked).state);
  const notice = isUnasked ? fillTemplate(`${tracked.subtask.language}/changed.md`, { kind: 'unasked' }) : undefined;
  return { ...(await intervene(tracked, [{ type: 'answered', text }])), notice };
}

/** The outline of the subagent's own plan, if this answer would approve it. */
export function proposalApprovedBy(workspace: Workspace, id: string, text: string): string | undefined {
  const tracked = new TrackedSubtask(findSubtask(workspace, id));
  const { proposal, cause, open, reason } = tracked.progress;
  if (awaitsYes(tracked)) return isGoAhead(text) ? tracked.subtask.plan?.proposed?.question : undefined;
  if (cause === 'growth') return isGoAhead(text) || /[1-9]/.test(text.normalize('NFKC')) ? reason : undefined;
  return (open || cause === 'nesting') && isGoAhead(text) ? proposal?.outline : undefined;
}

/** The flags that this answer would accept. */
export function flagsAcceptedBy(workspace: Workspace, id: string, text: string): string | undefined {
  const { cause, reason } = new TrackedSubtask(findSubtask(workspace, id)).progress;
  return cause === 'flags' && acceptsFlags(text) ? reason : undefined;
}

/** Resets the breaker, and reopens a subtask that stopped or was closed. */
export async function retry(workspace: Workspace, id: string, budget?: Budget): Promise<Intervention> {
  const tracked = await openSubtask(workspace, id);
  const { subtask } = tracked;
  if (viewOf(tracked).state === 'done')
    throw new InputError(t`${subtask.id} is done. To do it again, use \`tasks redo\`.`);
  if (subtask.project) {
    const project = await setBudget(workspace, findProject(workspace, subtask.project), budget ?? {}, subtask.id);
    await writeBoard(workspace, project, subtask.id);
    await reopenProject(workspace, project);
  }
  // What was closed, skipped or stopped together with it.
  const { state, isHeld, left_out } = tracked.progress;
  for (const member of state === 'closed' || isHeld ? membersOf(tracked) : []) {
    const own = member.progress;
    if (isHeld ? own.isHeld : own.state === 'closed' && own.left_out === left_out)
      await intervene(member, [{ type: 'retried' }]);
  }
  return intervene(tracked, [{ type: 'retried' }]);
}

/** Ends a subtask for good, and its subagent with it. The data that it has written is kept. */
export async function close(workspace: Workspace, id: string, language?: Language): Promise<Intervention> {
  const tracked = await openSubtask(workspace, id);
  if (viewOf(tracked).state === 'done')
    throw new InputError(t`${tracked.subtask.id} is done, so there is nothing to close.`);
  return end(tracked, 'closed', language);
}

/** Ends a subtask so that its dependants go on without it. A retry takes that back. */
export async function skipSubtask(workspace: Workspace, id: string): Promise<Intervention> {
  const tracked = await openSubtask(workspace, id);
  if (viewOf(tracked).state === 'done')
    throw new InputError(t`${tracked.subtask.id} is done, so there is nothing to skip.`);
  return end(tracked, 'skipped');
}

async function end(
  tracked: TrackedSubtask,
  how: 'closed' | 'skipped',
  language = tracked.subtask.language,
): Promise<Intervention> {
  const { workspace, id } = tracked.subtask;
  const kind = (await giveUp(tracked, how)) ? 'redo_dropped' : tracked.progress.left_out;
  const command = commandLine(workspace, 'tasks', 'retry', id);
  return { ...(await intervene(tracked)), notice: kind && fillTemplate(`${language}/changed.md`, { kind, command }) };
}

/** Opens a subtask for a person's action. An unjudged question is judged first, so it is recorded before its answer. */
export async function openSubtask(workspace: Workspace, id: string): Promise<TrackedSubtask> {
  refuseSubagent(workspace, () => t`answer, retry, redo, skip, close, steer or stop`);
  const tracked = new TrackedSubtask(findSubtask(workspace, id));
  const { subtask, claim } = tracked;
  if (subtask.project && claim && claim.tag !== 'autopilot' && needsPerson(claim.tag)) {
    await settleClaim({ workspace, project: subtask.project, settings: loadSettings(workspace) }, subtask.id);
    tracked.refresh();
  }
  return tracked;
}

/** Like `openSubtask`, but refuses a subtask that is hand-written or has ended. */
export async function openPlannedSubtask(
  workspace: Workspace,
  id: string,
  cannot: () => string,
): Promise<TrackedSubtask<PlannedSubtask>> {
  const tracked = await openSubtask(workspace, id);
  const consequence = cannot();
  const { subtask } = tracked;
  if (!subtask.plan)
    throw new InputError(t`${subtask.id} was written by hand, and runs elsewhere, so it ${consequence}.`);
  refuseIfEnded(tracked, consequence);
  return tracked as TrackedSubtask<PlannedSubtask>;
}

export function refuseIfEnded(tracked: TrackedSubtask, consequence: string): void {
  const { state } = viewOf(tracked);
  const { id } = tracked.subtask;
  if (state === 'done') throw new InputError(t`${id} is done, so it ${consequence}.`);
  if (state === 'closed') throw new InputError(t`${id} is closed, so it ${consequence}.`);
}

export async function intervene(tracked: TrackedSubtask, events: SubtaskEvent[] = []): Promise<Intervention> {
  const { workspace, project } = tracked.subtask;
  if (events.length > 0) tracked.record(events);
  const isSupervised = project !== undefined && supervisorLease(workspace, project).liveOwner() !== undefined;
  await tracked.show();
  return {
    view: viewOf(tracked),
    next: project && !isSupervised ? spawnCommand(workspace, project) : undefined,
  };
}
