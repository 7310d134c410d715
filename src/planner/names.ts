import { type Project, readProjects } from '../board/project.js';
import { idOfFile, type Planned } from '../board/subtask.js';
import { namesIn } from '../system/read.js';
import { safeName } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';

/** Gives a subtask of this name an id and a session key that nothing in the workspace has. */
export type Names = (name: string) => Pick<Planned, 'id' | 'session_key'>;

/** The caller holds the planner's lease until it has stored the subtasks. */
export function namesFor(
  workspace: Workspace,
  project: string,
  projects: Project[] = readProjects(workspace).projects,
): Names {
  const now = new Date();
  const date = [now.getFullYear(), now.getMonth() + 1, now.getDate()]
    .map((part) => String(part).padStart(2, '0'))
    .join('');
  const planned = projects.flatMap(({ subtasks }) => subtasks);
  const freeId = namer([
    ...planned.map(({ id }) => id),
    ...namesIn(workspace.tasks).flatMap((file) => idOfFile(file) ?? []),
  ]);
  const freeKey = namer([
    ...planned.map((one) => one.session_key),
    ...namesIn(workspace.journals).map((file) => file.replace(/\.jsonl$/, '')),
  ]);
  return (name) => ({
    id: freeId(safeName(name), `_${date}`),
    session_key: freeKey(`${project}-${safeName(name)}`, `-${date}`),
  });
}

/** Hands out `stem + ending`, or `stem-2 + ending` and so on. Some file systems ignore case, so this does too. */
export function namer(names: string[]): (stem: string, ending: string) => string {
  const fold = (name: string): string => name.normalize().toLowerCase();
  const taken = new Set(names.map(fold));
  const lastSuffix = new Map<string, number>();
  return (stem, ending) => {
    let suffix = lastSuffix.get(stem) ?? 1;
    let name = stem + ending;
    while (taken.has(fold(name))) name = `${stem}-${++suffix}${ending}`;
    lastSuffix.set(stem, suffix);
    taken.add(fold(name));
    return name;
  };
}
