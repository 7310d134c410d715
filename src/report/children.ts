import { isMet } from '../board/links.js';
import { projectNames, readProject } from '../board/project.js';
import { spawnCommand } from '../board/spawn-command.js';
import { hasEnded, markOf } from '../board/state.js';
import type { SubtaskView } from '../board/view.js';
import { viewsOfProject } from '../board/view-cache.js';
import { clip, type Language, oneLine } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import { renderAdvice } from './advice.js';

/** A project that a subagent asked for and a person approved. */
export interface Child {
  project: string;
  /** The name of the subtask that asked for it. */
  parent: string;
  hasRepo: boolean;
  views: SubtaskView[];
}

export function unfinishedChildren(workspace: Workspace, views: SubtaskView[]): Child[] {
  return childrenOf(workspace, views).filter((child) => !child.views.every(isMet));
}

/** At any depth. */
export function childrenOf(workspace: Workspace, views: SubtaskView[]): Child[] {
  return views.flatMap(({ name: parent, children = [], left_out }) =>
    (left_out ? [] : children).flatMap((name) => {
      const project = projectNames(workspace).includes(name) ? readProject(workspace, name) : undefined;
      if (!project?.approved_at) return [];
      const own = viewsOfProject(workspace, project);
      return [
        { project: name, parent, hasRepo: project.repo !== undefined, views: own },
        ...childrenOf(workspace, own),
      ];
    }),
  );
}

export function isOpen({ views }: Child): boolean {
  return !views.every(({ state }) => hasEnded(state));
}

/** As a report lists an unfinished subtask. */
export function asUnfinished({ project, parent, views }: Child, language: Language) {
  const left = views.filter((view) => !isMet(view));
  const { state, name, problem } = left.find((view) => view.state !== 'waiting') ?? (left[0] as SubtaskView);
  return {
    name: `${parent} → ${project}`,
    state,
    mark: markOf(state, language),
    completed: views.length - left.length,
    total: views.length,
    problem: problem ? clip(oneLine(`${name}: ${problem}`), 300) : '',
  };
}

/** What each of those that can still go on needs. */
export function adviceOnChildren(workspace: Workspace, children: Child[], language: Language): string[] {
  return children.filter(isOpen).map(({ project, parent, views }) =>
    fillTemplate(`${language}/child.md`, {
      project,
      parent,
      advice: renderAdvice(workspace, views, language),
      command: spawnCommand(workspace, project),
    }),
  );
}
