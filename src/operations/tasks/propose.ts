import { join } from 'node:path';
import { recordEvent } from '../../board/events.js';
import { findProject } from '../../board/lookup.js';
import { type Project, subtaskOf } from '../../board/project.js';
import { askAbout, awaitsYes } from '../../board/proposal.js';
import type { Planned, PlannedSubtask } from '../../board/subtask.js';
import { TrackedSubtask } from '../../board/tracked-subtask.js';
import { addSubtasks } from '../../planner/add-subtasks.js';
import {
  checkAddition,
  digestOfAddition,
  placeAddition,
  readAddition,
  type WrittenAddition,
} from '../../planner/addition.js';
import type { CheckedPlan, Installed } from '../../planner/check-plan.js';
import { inheritFromSubagent } from '../../planner/inherit.js';
import { namer } from '../../planner/names.js';
import { renderOutline } from '../../planner/outline.js';
import type { LocatedPlan } from '../../planner/plan-file.js';
import { shortName } from '../../planner/rule-split.js';
import { callingSubagent } from '../../supervisor/nesting.js';
import { InputError } from '../../system/errors.js';
import { setLanguage, t } from '../../system/language.js';
import type { Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';
import { installedIn } from '../workspace/installed.js';

/** In one project. A person must be able to read them all. */
const MOST_OPEN = 20;
const MOST_SOURCES = 50;
const LONGEST_QUESTION = 12_000;

export interface Proposed {
  project: Project;
  subtasks: Planned[];
  outcome: 'proposed';
}

/** For a subagent: one follow-up subtask from a goal in words. */
export function propose(workspace: Workspace, { goal, name }: { goal: string; name?: string }): Promise<Proposed> {
  const caller = callingSubagent(workspace);
  if (!caller)
    throw new InputError(t`Only a running subagent proposes a subtask. To add one yourself, use \`tasks add\`.`);
  setLanguage(caller.language);
  if (!goal.trim()) throw new InputError(t`The goal is empty. Say what the follow-up is to do, in quotes.`);
  const { repo, cwd } = caller.plan;
  const subtasks = [{ name: name ?? shortName(goal), goal }];
  return proposeSubtasks(workspace, caller, {
    subtasks,
    folder: repo ? join(repo.root, repo.folder) : cwd,
    mayRename: true,
  });
}

/** Puts subtasks into the caller's project, to follow the caller. Each waits for a person's yes. */
export async function proposeSubtasks(
  workspace: Workspace,
  caller: PlannedSubtask,
  request: WrittenAddition & { project?: string; mayRename?: boolean },
): Promise<Proposed> {
  const own = findProject(caller.workspace, caller.project);
  if (caller.workspace.root !== workspace.root || findProject(workspace, request.project ?? own.name).name !== own.name)
    throw new InputError(t`The subagent ${caller.id} can propose subtasks only for its own project, ${own.name}.`);
  // A copy of the board is made from one hop's brief, and from no request.
  if (!own.digest)
    throw new InputError(
      t`A subagent on a worker cannot propose a subtask. Name the follow-up in your results instead.`,
    );
  const installed = installedIn(workspace);
  const written = readAddition(request, own);
  const added = digestOfAddition(written, caller.id);
  const ownIn = ({ subtasks }: Project): Planned[] => subtasks.filter((one) => one.added === added);

  let made: Planned[] = [];
  const project = await addSubtasks(workspace, own.name, (stored, names) => {
    if (ownIn(stored).length > 0) return [];
    const checked = checkAddition(following(written, caller, stored, request.mayRename), stored, installed);
    refuseUnreadable(workspace, stored, checked);
    const draft = placeAddition(workspace, stored, checked, names);
    made = draft.subtasks.map((task) => {
      const question = questionAbout(task, {
        caller,
        draft,
        beside: [...stored.subtasks, ...draft.subtasks],
        installed,
      });
      return { ...task, added, proposed: { by: caller.id, question } };
    });
    // Before they are on the board, so that none is ever shown as ready to start.
    for (const plan of made)
      recordEvent(subtaskOf(workspace, stored, plan), { type: 'verdict', failures: 0, refusals: 0, ...askAbout(plan) });
    stored.subtasks = [...stored.subtasks, ...made];
    return made;
  });
  for (const plan of made) await new TrackedSubtask(subtaskOf(workspace, project, plan)).show();
  return { project, subtasks: ownIn(project), outcome: 'proposed' };
}

function following(written: LocatedPlan, caller: PlannedSubtask, project: Project, mayRename = false): LocatedPlan {
  const { plan, label } = written;
  if (plan.repo || plan.subtasks.some(({ repo }) => repo))
    throw new InputError(t`${label}: repo: a proposed subtask works on its proposer's repository. Leave it out.`);
  const freeName = namer(project.subtasks.map(({ name }) => name));
  const subtasks = plan.subtasks.map((one) => ({
    ...one,
    name: mayRename ? freeName(one.name, '') : one.name,
    depends_on: [...(one.depends_on ?? []), caller.name],
  }));
  const agent = plan.agent ?? caller.plan.agent ?? (caller.plan.skill ? undefined : project.defaults?.agent);
  const agent_args = plan.agent_args ?? (agent === project.defaults?.agent ? project.defaults?.agent_args : undefined);
  return { ...written, plan: inheritFromSubagent({ ...plan, agent, agent_args, subtasks }, caller.plan) };
}

function refuseUnreadable(workspace: Workspace, project: Project, { plan, sources, label }: CheckedPlan): void {
  if (plan.subtasks.some(({ rule }) => rule))
    throw new InputError(t`${label}: a proposed subtask cannot repeat or grow from findings. Propose each one.`);
  if (sources.some(({ length }) => length > MOST_SOURCES))
    throw new InputError(t`${label}: sources: a proposed subtask may have ${MOST_SOURCES}, as the user is shown each.`);
  const open = project.subtasks
    .filter(({ proposed }) => proposed)
    .map((one) => new TrackedSubtask(subtaskOf(workspace, project, one)))
    .filter((one) => awaitsYes(one) && one.progress.state !== 'closed');
  if (open.length + plan.subtasks.length > MOST_OPEN) {
    throw new InputError(
      t`At most ${MOST_OPEN} proposals may wait for the user, and ${open.length} do. Name the rest in your results.`,
    );
  }
}

function questionAbout(
  task: Planned,
  {
    caller,
    draft,
    beside,
    installed,
  }: { caller: PlannedSubtask; draft: Project; beside: Planned[]; installed: Installed },
): string {
  const outline = renderOutline({ ...draft, subtasks: [task] }, installed, beside);
  const criteria = task.acceptance.filter((one) => typeof one === 'string');
  const question = fillTemplate(`${draft.language}/changed.md`, {
    ...task,
    kind: 'question',
    by: caller.name,
    outline,
    criteria,
  });
  if (question.length > LONGEST_QUESTION)
    throw new InputError(t`${task.name} takes over ${LONGEST_QUESTION} characters to show to the user. Shorten it.`);
  return question;
}
