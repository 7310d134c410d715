import { type Budget, describeAmount, MEASURES, overBudget, type Spent } from '../board/budget.js';
import { templateOf } from '../board/links.js';
import { type Project, subtasksOf, updateProject } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import { TrackedSubtask } from '../board/tracked-subtask.js';
import { hasPrice, servedAs } from '../models/prices.js';
import { spentOn } from '../report/project-spending.js';
import { findPreset } from '../subagent/agents/agent-presets.js';
import { InputError } from '../system/errors.js';
import { joinSentences } from '../system/joining.js';
import { t } from '../system/language.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import { refuseSubagent } from './nesting.js';

type Tracked = TrackedSubtask<PlannedSubtask>;

const giveHigher = () => t`Give a higher total with --budget, as in 8M, cost=5, time=2h or hops=400.`;

/** What a project and each of its subtasks have spent. */
class Spending {
  private readonly bySubtask: Map<string, Spent>;
  private readonly total: Spent;

  constructor(
    workspace: Workspace,
    project: Project,
    readonly subtasks = subtasksOf(workspace, project).map((subtask): Tracked => new TrackedSubtask(subtask)),
  ) {
    this.bySubtask = new Map(subtasks.map(({ subtask, progress }) => [subtask.id, progress.spent]));
    this.total = spentOn(workspace, { project, views: subtasks.map(({ progress }) => progress) });
  }

  /** Says which cap stops a subtask, if one does. */
  capOn(project: Project, plan: Project['subtasks'][number]): string | undefined {
    const own = this.bySubtask.get(plan.id);
    return (own && overBudget('subtask', plan.budget, own)) ?? overBudget('project', project.budget, this.total);
  }

  /**
   * Sets the project's caps or, with `id`, one subtask's. A used-up cap at the other level is raised to the same amount,
   * since it would still block the work.
   */
  setCaps(project: Project, caps: Budget, id?: string): void {
    for (const measure of MEASURES) {
      const cap = caps[measure];
      if (cap === undefined) continue;
      const raiseIfUsedUp = (budget: Budget, spent: Spent | undefined): void => {
        if (spent && overBudget('project', budget, spent, [measure]))
          budget[measure] = Math.max(cap, budget[measure] ?? 0);
      };
      if (id === undefined) project.budget[measure] = cap;
      else raiseIfUsedUp(project.budget, this.total);
      for (const plan of project.subtasks) {
        if (plan.id === id) plan.budget[measure] = cap;
        else if (id === undefined) raiseIfUsedUp(plan.budget, this.bySubtask.get(plan.id));
      }
    }
  }

  /** Lowering a cap to what is spent already is a slip, such as 5 for cost=5. */
  refuseIfSpent({ budget }: Project, caps: Budget): void {
    const lowered = MEASURES.filter((measure) => (caps[measure] ?? Infinity) < (budget[measure] ?? Infinity));
    const measure = lowered.find((one) => overBudget('project', caps, this.total, [one]));
    if (!measure) return;
    const [cap, spent] = [describeAmount(measure, caps[measure] ?? 0), describeAmount(measure, this.total[measure])];
    throw new InputError(
      t`--budget: ${cap} is too little, so nothing was changed. The project has spent ${spent}. ${giveHigher()}`,
    );
  }

  /** The subtasks that a cap stopped, and that now have room. */
  freedIn(project: Project): Tracked[] {
    const withRoom = new Set(project.subtasks.filter((plan) => !this.capOn(project, plan)).map(({ id }) => id));
    return this.subtasks.filter(
      ({ subtask, progress, flaw }) => !flaw && progress.cause === 'budget' && withRoom.has(subtask.id),
    );
  }
}

/** The project as it would be with these caps. Nothing is written. */
export function withBudget(workspace: Workspace, project: Project, caps: Budget): Project {
  refuseSubagent(workspace, () => t`change a budget`);
  const changed = structuredClone(project);
  new Spending(workspace, project).setCaps(changed, caps);
  return changed;
}

/**
 * Sets the project's caps or, with `id`, one subtask's, and reopens every other subtask that then has room.
 * If a cap has stopped the subtask `id` and would still stop it, this throws and changes nothing.
 */
export async function setBudget(workspace: Workspace, project: Project, caps: Budget, id?: string): Promise<Project> {
  refuseSubagent(workspace, () => t`change a budget`);
  const spending = new Spending(workspace, project);
  const isHeld = spending.subtasks.some(({ subtask, progress }) => subtask.id === id && progress.cause === 'budget');
  const changed = await updateProject(workspace, project.name, (stored) => {
    if (id === undefined) spending.refuseIfSpent(stored, caps);
    spending.setCaps(stored, caps, id);
    const plan = isHeld && stored.subtasks.find((one) => one.id === id);
    const reason = plan && spending.capOn(stored, plan);
    if (!reason) return;
    const refused = Object.keys(caps).length > 0 ? t`That is too little, so nothing was changed. ` : '';
    throw new InputError(refused + joinSentences([reason, giveHigher()]));
  });
  if (Object.keys(caps).length > 0) await reopen(spending.freedIn(changed).filter(({ subtask }) => subtask.id !== id));
  return changed;
}

/** The subtasks that a cap stopped, and that now have room. */
export function freedSubtasks(workspace: Workspace, project: Project, subtasks: Tracked[]): Tracked[] {
  const isAnyHeld = subtasks.some(({ progress }) => progress.cause === 'budget');
  return isAnyHeld ? new Spending(workspace, project, subtasks).freedIn(project) : [];
}

/**
 * A hop may stop at a cap just as it is raised, too late for the command that raised it to see. This gives a function
 * that reopens such subtasks, and says whether there were any.
 */
export function lateReopener(
  workspace: Workspace,
  watch: { project: Project; subtasks: Map<string, Tracked> },
): () => Promise<boolean> {
  const capsNow = (): string => JSON.stringify([watch.project, ...watch.project.subtasks].map(({ budget }) => budget));
  // A hop of an earlier supervisor may have begun under any caps.
  let known = [...watch.subtasks.values()].some(({ progress, claim }) => progress.open || claim) ? '' : capsNow();
  return async () => {
    if (known === capsNow()) return false;
    known = capsNow();
    const freed = freedSubtasks(workspace, watch.project, [...watch.subtasks.values()]);
    await reopen(freed);
    return freed.length > 0;
  };
}

/** The models that a cap on cost is meant to hold, and whose price is unknown. */
export function unpricedModels(project: Project, settings: Settings): string[] {
  const capped = project.subtasks
    .map(templateOf)
    .filter(({ budget }) => (budget.cost ?? project.budget.cost) !== undefined);
  const isReviewed = capped.some(({ acceptance }) => acceptance.some((criterion) => typeof criterion === 'string'));
  const names = new Set([
    ...capped.filter(({ skill }) => skill && skill !== 'harvest').map(({ model }) => model),
    ...(isReviewed ? [settings.roles.review] : []),
    ...(project.synthesis && project.budget.cost !== undefined ? [settings.roles.write] : []),
  ]);
  const programs = capped.flatMap(({ agent, model }) => {
    if (!agent) return [];
    const { output, log } = findPreset(agent, settings);
    const namesItsModel = !model && [output, log].some((layout) => layout?.calls?.model.length);
    return output.cost.length > 0 || namesItsModel ? [] : { model: model ?? agent };
  });
  const served = [...[...names].flatMap((name) => servedAs(settings, name) ?? []), ...programs];
  return [...new Set(served.filter((one) => !hasPrice(settings, one)).map(({ model }) => model))];
}

async function reopen(subtasks: Tracked[]): Promise<void> {
  for (const tracked of subtasks) {
    tracked.record({ type: 'retried', is_automatic: true });
    await tracked.show();
  }
}
