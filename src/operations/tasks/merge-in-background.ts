import { rmSync } from 'node:fs';
import { findProject } from '../../board/lookup.js';
import { mergeLease } from '../../housekeeping/worktrees.js';
import { supervisorLease } from '../../supervisor/leases.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { endOfMergeLog, mergeLogFile } from '../../views/merge-page.js';
import type { Workspace } from '../../workspace/paths.js';
import { detach } from './detach.js';

/** `tasks merge`, with `--waive` or `--mend` if one is named, in a process of its own, as its checks may take minutes. */
export async function mergeInBackground(workspace: Workspace, project: string, flag?: 'waive' | 'mend'): Promise<void> {
  const { name } = findProject(workspace, project);
  const leases = [mergeLease(workspace, name), supervisorLease(workspace, name)];
  if (leases.some((lease) => lease.liveOwner()))
    throw new InputError(t`${name} is still at work. Wait for that to end.`);
  const logFile = mergeLogFile(workspace, name);
  rmSync(logFile, { force: true });
  if (!(await detach(workspace, ['merge', name, ...(flag ? [`--${flag}`] : [])], { logFile, leases })))
    throw new InputError(endOfMergeLog(logFile));
}
