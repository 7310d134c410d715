import type { PlannedSubtask } from '../board/subtask.js';
import type { TrackedLine } from '../board/tracked-line.js';
import { Lease } from '../workspace/lease.js';
import type { Workspace } from '../workspace/paths.js';
import { endProcessTree, isAlive, type ProcessId } from '../workspace/processes.js';

/** A project has one supervisor at a time. */
export function supervisorLease(workspace: Workspace, project: string): Lease {
  return Lease.on(workspace, 'supervisor', project);
}

/** The subtask's own and its resources', which are sorted so that two takers cannot starve each other. */
export function leasesOfHop({ subtask, lease }: TrackedLine<PlannedSubtask>): Lease[] {
  const resources = (subtask.plan.resources ?? []).toSorted();
  return [lease, ...resources.map((resource) => Lease.on(subtask.workspace, 'resource', resource))];
}

/** All of them, or none. */
export async function takeAll(leases: Lease[], owner: ProcessId): Promise<boolean> {
  for (const lease of leases) {
    // A dead owner's programs may still be using what it held.
    const earlier = lease.lastOwner();
    if (earlier && !isAlive(earlier)) await endProcessTree(earlier, 0);
    if (lease.take(owner)) continue;
    for (const taken of leases) taken.release(owner);
    return false;
  }
  return true;
}
