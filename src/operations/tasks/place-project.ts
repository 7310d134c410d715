import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Project, parentOf, readProjects, writeProject } from '../../board/project.js';
import { callingSubagent, nestUnder } from '../../supervisor/nesting.js';
import { Lease } from '../../system/lease.js';
import type { Workspace } from '../../workspace/paths.js';
import { notePlace } from '../../workspace/place.js';

/**
 * The unfinished project of the same request, if any. A subagent repeats its request in each hop, so it also gets a
 * finished one.
 */
export function earlierProject(workspace: Workspace, digest: string, fresh = false): Project | undefined {
  const caller = callingSubagent(workspace)?.id;
  const last = readProjects(workspace).projects.findLast(
    (project) => project.digest === digest && parentOf(project) === caller,
  );
  if (!last || caller !== undefined) return last;
  // A fresh run that has begun goes on without the flag too.
  const suits = Boolean(last.fresh) === fresh || (!fresh && last.approved_at !== undefined);
  return suits && (!last.finished_at || (last.owes_report && !last.cleaned_at)) ? last : undefined;
}

/**
 * Writes the project file unless the request has one, then calls `fill` to write the rest, so an interrupted plan can
 * be completed. It holds a lease, so two planners cannot pick the same name.
 */
export function placeProject(
  workspace: Workspace,
  request: {
    digest: string;
    fresh?: boolean;
    make(): Project | Promise<Project>;
    fill(project: Project): Promise<Project>;
  },
): Promise<{ project: Project; isResumed: boolean }> {
  return Lease.on(workspace, 'planner', 'names').during(async () => {
    const earlier = earlierProject(workspace, request.digest, request.fresh);
    const project = earlier ?? (await request.make());
    if (!earlier) {
      const caller = callingSubagent(workspace);
      if (caller) nestUnder(caller, project, workspace);
      mkdirSync(dirname(project.output), { recursive: true });
      notePlace(workspace);
      writeProject(workspace, project);
    }
    return { project: project.written_at ? project : await request.fill(project), isResumed: earlier !== undefined };
  });
}
