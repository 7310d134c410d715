import { setTimeout as sleep } from 'node:timers/promises';
import { findProject } from '../board/lookup.js';
import { readProjects, subtasksOf, updateProject } from '../board/project.js';
import { TrackedLine } from '../board/tracked-line.js';
import { supervisorLease } from '../supervisor/leases.js';
import { stopSubagents } from '../supervisor/supervise.js';
import type { Workspace } from '../workspace/paths.js';
import { loadSettings } from '../workspace/settings.js';

/** A supervisor that has not obeyed by then is frozen. */
const PATIENCE_MS = 8000;

/** Stops a project's supervisor and subagents or, without a name, every project's. Gives the names of those that ran. */
export async function stop(workspace: Workspace, name?: string): Promise<string[]> {
  const settings = loadSettings(workspace);
  const projects = name === undefined ? readProjects(workspace).projects : [findProject(workspace, name)];
  const running = projects.filter(
    (project) =>
      supervisorLease(workspace, project.name).liveOwner() ??
      subtasksOf(workspace, project).some((subtask) => new TrackedLine(subtask).lease.liveOwner()),
  );
  await Promise.all(
    running.map(async ({ name: project }) => {
      await updateProject(workspace, project, (stored) => {
        stored.stop_requested_at = new Date().toISOString();
      });
      const lease = supervisorLease(workspace, project);
      const supervisor = lease.liveOwner();
      const deadline = Date.now() + PATIENCE_MS;
      while (lease.liveOwner() && Date.now() < deadline) await sleep(20);
      if (supervisor && lease.liveOwner()?.pid === supervisor.pid) process.kill(supervisor.pid, 'SIGKILL');
      await stopSubagents({ workspace, project, settings });
    }),
  );
  return running.map((project) => project.name);
}
