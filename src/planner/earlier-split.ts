import type { Project } from '../board/project.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import type { Workspace } from '../workspace/paths.js';
import { checkPlan, type Installed } from './check-plan.js';
import { type LocatedPlan, type Plan, parsePlan } from './plan-file.js';
import { withSources } from './reading.js';
import { checkSources } from './source-check.js';
import { filesIfAny, fullLocation } from './sources.js';

interface Asked {
  /** Of the goal with its sources. */
  digest: string;
  sources: string[];
  encoding?: string;
}

/** The earlier runs of a goal in words: with the same sources, or with some of them. `series` is of the goal alone. */
export function runsOfGoal(projects: Project[], { series, digest, sources }: Asked & { series: string }): Project[] {
  const others = projects.filter((run) => run.series === series && run.digest !== digest);
  const files = new Set(others.length > 0 ? sources.flatMap((source) => filesIfAny(source, '.')) : []);
  const overlaps = (run: Project): boolean =>
    run.subtasks.some((task) => task.sources.some(({ location }) => files.has(location)));
  return projects.filter((run) => run.digest === digest || (others.includes(run) && overlaps(run)));
}

/** The earlier runs of a plan file, and those of its goal in words, which it may have been drafted from. */
export function runsOfPlan(projects: Project[], series: string, { goal }: Plan): Project[] {
  return projects.filter((run) => run.series === series || (run.split !== undefined && run.goal === goal));
}

/** The model's last split of the goal, for today's sources, if it still fits them. */
export async function earlierSplit(
  runs: Project[],
  { digest, sources, encoding }: Asked,
  installed: Installed & { workspace: Workspace },
): Promise<LocatedPlan | undefined> {
  const last = runs.at(-1);
  if (!last?.split) return undefined;
  const place = { folder: last.subtasks[0]?.cwd ?? '.', label: t`The earlier split (--fresh makes a new one)` };
  const located = parsePlan(last.split, place, () => []);
  // Only a reading says what its answer is.
  if (!located.plan.answer) return last.digest === digest ? located : undefined;
  try {
    const given = [...new Set(sources.map(fullLocation))];
    const plan = withSources(located.plan, given, place.folder);
    if (plan) {
      const tables = checkPlan({ ...place, plan, encoding }, installed);
      const sources = tables.sources.map((own, index) => (tables.plan.subtasks[index]?.each === 'row' ? own : []));
      await checkSources({ ...tables, sources }, installed);
    }
    return plan && { ...place, plan };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
