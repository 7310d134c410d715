import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Project, parentOf, readProjects, writeProject } from '../../board/project.js';
import { writeBoard } from '../../board/write-board.js';
import { callingSubagent, nestUnder } from '../../supervisor/nesting.js';
import { Lease } from '../../system/lease.js';
import type { Workspace } from '../../workspace/paths.js';

/** The project that the same request last made, if it has not finished. A subagent asks again in each hop, and always gets its own. */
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
 * Writes the project file for a request, unless the request has one already, and then lets `fill` write what else
 * belongs to it. With that file, a plan that was cut short can be finished. Other planners wait meanwhile, so no name is
 * given out twice.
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
      writeProject(workspace, project);
    }
    return { project: project.written_at ? project : await request.fill(project), isResumed: earlier !== undefined };
  });
}

export async function finishWriting(workspace: Workspace, project: Project): Promise<Project> {
  return project.written_at ? project : writeBoard(workspace, project);
}
