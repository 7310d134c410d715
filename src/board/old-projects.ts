import type { Project } from './project.js';

const LATEST_FINISHED = 3;

/** The finished projects but for the last few to finish. A view of the whole board only counts them. */
export function oldProjects(projects: Project[]): Set<Project> {
  const finished = projects.filter(({ finished_at }) => finished_at);
  const inOrder = finished.sort((a, b) => Date.parse(a.finished_at ?? '') - Date.parse(b.finished_at ?? ''));
  return new Set(inOrder.slice(0, -LATEST_FINISHED));
}
