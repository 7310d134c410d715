import { setTimeout as sleep } from 'node:timers/promises';
import { findProject } from '../../board/lookup.js';
import { type Project, readProjects, subtasksOf, updateProject } from '../../board/project.js';
import { TrackedSubtask } from '../../board/tracked-subtask.js';
import { supervisorLease } from '../../supervisor/leases.js';
import { stopSubagents } from '../../supervisor/supervise.js';
import { setSharedLanguage } from '../../system/language.js';
import type { Lease } from '../../system/lease.js';
import { isAlive, isSameProcess, type ProcessId, thisProcess } from '../../system/processes.js';
import type { Workspace } from '../../workspace/paths.js';
import { settingsOrDefaults } from '../../workspace/settings.js';

/** A supervisor that has not exited by then is killed. */
const KILL_AFTER_MS = 8000;

/** Stops a project's supervisor and subagents or, without a name, every project's. Gives the names of those that ran. */
export async function stop(workspace: Workspace, name?: string): Promise<string[]> {
  const projects = name === undefined ? readProjects(workspace).projects : [findProject(workspace, name)];
  setSharedLanguage(projects);
  const found = projects
    .map((project) => ({ name: project.name, owners: ownersIn(workspace, project) }))
    // A dead owner may have left programs running.
    .filter(({ owners }) => owners.length > 0);
  const running = found.filter(({ owners }) => owners.some(isAlive));
  await Promise.all(found.map((project) => stopProject(workspace, project.name)));
  // One that was cut off has no process to end, but is not to be taken up again either.
  const [idle] = name !== undefined && found.length === 0 ? projects : [];
  if (idle?.approved_at && !idle.finished_at) await markStopped(workspace, idle.name, true);
  return running.map((project) => project.name);
}

export async function markStopped(workspace: Workspace, name: string, isStopped: boolean): Promise<void> {
  await updateProject(workspace, name, (stored) => {
    stored.is_stopped = isStopped;
  });
}

function ownersIn(workspace: Workspace, project: Project): ProcessId[] {
  const leases = subtasksOf(workspace, project).map((subtask) => new TrackedSubtask(subtask).lease);
  return [supervisorLease(workspace, project.name), ...leases].flatMap((lease) => lease.lastOwner() ?? []);
}

/** A supervisor ignores stop requests from before it started, so the request is repeated for each new one. */
async function stopProject(workspace: Workspace, project: string): Promise<void> {
  const lease = supervisorLease(workspace, project);
  do {
    const supervisor = lease.liveOwner();
    await updateProject(workspace, project, (stored) => {
      stored.stop_requested_at = new Date().toISOString();
      stored.is_stopped = true;
    });
    if (supervisor) await waitForExit(supervisor, lease);
  } while (!(await stopSubagents({ workspace, project, settings: settingsOrDefaults(workspace) })));
}

async function waitForExit(supervisor: ProcessId, lease: Lease): Promise<void> {
  const deadline = performance.now() + KILL_AFTER_MS;
  for (let owner = lease.liveOwner(); owner && isSameProcess(owner, supervisor); owner = lease.liveOwner()) {
    if (performance.now() > deadline && !isSameProcess(owner, thisProcess())) process.kill(owner.pid, 'SIGKILL');
    await sleep(20);
  }
}
