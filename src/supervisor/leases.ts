import type { PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import { Lease } from '../system/lease.js';
import { endOrphans, endProcessTree, isAlive, type ProcessId } from '../system/processes.js';
import type { Workspace } from '../workspace/paths.js';

/** A project has one supervisor at a time. */
export function supervisorLease(workspace: Workspace, project: string): Lease {
  return Lease.on(workspace, 'supervisor', project);
}

/** The subtask's lease and its resources' leases, sorted so that two takers cannot block each other. */
export function leasesOfHop({ subtask, lease }: TrackedSubtask<PlannedSubtask>): Lease[] {
  const resources = (subtask.plan.resources ?? []).toSorted();
  return [lease, ...resources.map((resource) => Lease.on(subtask.workspace, 'resource', resource))];
}

/** False if a live process has it. A dead owner's programs may still be using what it held, and are ended first. */
export async function takeOver(lease: Lease, owner?: ProcessId): Promise<boolean> {
  const earlier = lease.lastOwner();
  if (earlier && isAlive(earlier)) return false;
  if (earlier) await endOrphans(earlier);
  return lease.take(owner);
}

/** Kills the processes that an earlier supervisor left for a subtask, except those of a hop that is still running. */
export async function endLeftoverProcesses({ lease, progress, flaw }: TrackedSubtask): Promise<void> {
  const owner = lease.lastOwner();
  if (!owner || flaw) return;
  if (!isAlive(owner)) await endOrphans(owner);
  if (progress.open) return;
  // A live owner with no open hop was launched but never got its brief.
  if (isAlive(owner)) await endProcessTree(owner, 0);
  lease.release(owner);
}

/** Takes all the leases, or none. */
export async function takeAll(leases: Lease[], owner: ProcessId): Promise<boolean> {
  for (const lease of leases) {
    if (await takeOver(lease, owner)) continue;
    for (const taken of leases) taken.release(owner);
    return false;
  }
  return true;
}
