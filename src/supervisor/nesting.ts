import { budgetLeft, totalSpent } from '../board/budget.js';
import { type Project, parentOf, readProject, readProjects, subtasksOf, updateProject } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import { TrackedSubtask } from '../board/tracked-subtask.js';
import { InputError } from '../system/errors.js';
import { setLanguage, t } from '../system/language.js';
import { Lease } from '../system/lease.js';
import { wasStartedBy } from '../system/processes.js';
import { defaultWorkspace, type Workspace } from '../workspace/paths.js';

/** Subagents may have subagents, and those may too. */
const MAX_DEPTH = 2;

/** The subagent that started this process, if any. It is found by process ancestry, since a variable can be unset. */
export function callingSubagent(workspace: Workspace): PlannedSubtask | undefined {
  for (const board of [workspace, defaultWorkspace()]) {
    if (!Lease.liveOwners(board, 'subtask').some(wasStartedBy)) continue;
    const running = readProjects(board)
      .projects.flatMap((project) => subtasksOf(board, project))
      .filter(({ id }) => {
        const owner = Lease.on(board, 'subtask', id).liveOwner();
        return owner && wasStartedBy(owner);
      });
    // A nested subagent descends from its parent too.
    const [nearest] = running.sort((a, b) => b.plan.parents.length - a.plan.parents.length);
    if (nearest) return nearest;
  }
  return undefined;
}

/** For what only a person may do. */
export function refuseSubagent(workspace: Workspace, act: () => string): void {
  const caller = callingSubagent(workspace);
  if (!caller) return;
  setLanguage(caller.language);
  throw new InputError(t`Only a person may ${act()}, and this is the subagent ${caller.id}. Return need_user to ask.`);
}

/** Marks a project that is about to be written as the caller's own. */
export function nestUnder(caller: PlannedSubtask, project: Project, workspace: Workspace): void {
  if (caller.workspace.root !== workspace.root) {
    throw new InputError(
      t`A subagent's subagents share its budget, so they must be in its workspace, ${caller.workspace.root}.`,
    );
  }
  if (caller.plan.parents.length >= MAX_DEPTH) {
    throw new InputError(
      t`Subagents may be nested ${MAX_DEPTH} deep, and ${caller.id} is that deep. Return autopilot to go on in a fresh hop.`,
    );
  }
  const { id, session_key, resources = [] } = caller.plan;
  const parents = [{ id, project: caller.project, session_key, resources }, ...caller.plan.parents];
  const held = project.subtasks
    .flatMap((plan) => plan.resources ?? [])
    .find((resource) => parents.some((parent) => parent.resources.includes(resource)));
  if (held)
    throw new InputError(
      t`resources: ${held} is held by the subagent that asks, so its subagents would wait for ever. Leave it out.`,
    );
  for (const plan of project.subtasks) plan.parents = parents;
}

/** The project that a subagent means by `tasks spawn`. It can start no other. */
export function childProject(caller: PlannedSubtask, named: Project | undefined): Project {
  const project = named ?? readProjects(caller.workspace).projects.findLast((one) => parentOf(one) === caller.id);
  if (project && parentOf(project) === caller.id) return project;
  throw new InputError(
    t`The subagent ${caller.id} can start only a project that it has planned itself. Return need_user to ask for more.`,
  );
}

/** Makes the caller's hop end in `need_user` with the plan, whatever tag it returns. */
export function propose(caller: PlannedSubtask, project: Project, outline: string): void {
  const tracked = new TrackedSubtask(caller);
  tracked.record({ type: 'proposed', hop: tracked.progress.hop, project: project.name, outline });
}

/** Caps a nested project at what its parent has left. Its calls are charged to the parent as well. */
export async function shareBudget(workspace: Workspace, project: Project): Promise<Project> {
  const [parent] = project.subtasks[0]?.parents ?? [];
  if (!parent) return project;
  const trackedOf = (one: Project): TrackedSubtask<PlannedSubtask>[] =>
    subtasksOf(workspace, one).map((subtask) => new TrackedSubtask(subtask));
  const above = readProject(workspace, parent.project);
  const subtasks = trackedOf(above);
  const own = subtasks
    .filter(({ subtask }) => subtask.id === parent.id)
    .map(({ subtask, progress }) => ({ budget: subtask.plan.budget, spent: progress.spent }));
  const left = budgetLeft([
    ...own,
    { budget: above.budget, spent: totalSpent(subtasks.map(({ progress }) => progress.spent)) },
  ]);
  const spent = totalSpent(trackedOf(project).map(({ progress }) => progress.spent));
  return updateProject(workspace, project.name, (stored) => {
    for (const [measure, amount] of Object.entries(left) as [keyof typeof left, number][])
      stored.budget[measure] = spent[measure] + amount;
  });
}
