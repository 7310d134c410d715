import { oldProjects } from '../board/old-projects.js';
import { hasEnded } from '../board/state.js';
import { caveatsOf } from '../report/caveats.js';
import type { Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import type { ProjectStatus } from './status.js';

const NAMES_SHOWN = 5;

/** What has work left or finished lately, and a sentence that counts the rest. `toSeeAll` is the caller's way to that. */
export function withoutOldProjects(
  workspace: Workspace,
  groups: ProjectStatus[],
  toSeeAll: string,
): { shown: ProjectStatus[]; rest: string[] } {
  const old = oldProjects(groups.flatMap(({ project }) => project ?? []));
  const shown: ProjectStatus[] = [];
  const incomplete: string[] = [];
  for (const group of groups) {
    const { project, views, merge, language } = group;
    const isOver =
      project && old.has(project) && merge?.state !== 'need_user' && views.every(({ state }) => hasEnded(state));
    const caveats = isOver && caveatsOf(workspace, group, language);
    if (!caveats || caveats.isOutdated) shown.push(group);
    else if (caveats.isIncomplete) incomplete.unshift(project.name);
  }
  const count = groups.length - shown.length;
  if (count === 0) return { shown, rest: [] };
  const names = [...incomplete.slice(0, NAMES_SHOWN), ...(incomplete.length > NAMES_SHOWN ? ['…'] : [])];
  const values = { count, incomplete: incomplete.length, names, toSeeAll };
  return { shown, rest: [fillTemplate(`${shown.at(-1)?.language}/old-projects.md`, values)] };
}
