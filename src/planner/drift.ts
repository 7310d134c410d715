import type { Project } from '../board/project.js';
import { InputError } from '../system/errors.js';
import { expandPlan, type Installed, inspectPlan } from './check-plan.js';
import type { LocatedPlan } from './plan-file.js';
import { withListedSources } from './source-list.js';

// Detects changes in the sources of a plan that has not itself changed.

/** The entries of the `sources_from` lists, which count as part of the plan. `checkPlan` reports their problems. */
export function listedSources(located: LocatedPlan): string[][] {
  const { expansions } = located.plan.subtasks.some(({ sources_from }) => sources_from)
    ? expandPlan(located)
    : { expansions: [] };
  return expansions
    .filter(({ subtask }) => subtask.sources_from)
    .map(({ subtask }) =>
      (withListedSources(subtask, located.folder, () => {}).sources ?? []).map(({ source }) => source),
    );
}

/** The files that its folders and globs hold now, and did not when the project was planned. */
export function addedSources(project: Project, located: LocatedPlan, installed: Installed): string[] {
  // Sources in a repository were moved to a worktree, and the project's own output is nothing new to read.
  if (project.repo) return [];
  const known = new Set(
    project.subtasks.flatMap(({ sources, rule }) =>
      (rule?.template.sources ?? sources).map(({ location }) => location),
    ),
  );
  known.add(project.output);
  try {
    const now = inspectPlan(located, installed).checked.sources.flat();
    return [...new Set(now.map(({ location }) => location))].filter((location) => !known.has(location));
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}
