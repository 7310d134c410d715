import type { Workspace } from '../../workspace/paths.js';
import { type Cleanup, type CleanupOptions, cleanup } from './cleanup.js';

/** For a caller that can ask the person: it lists, asks, and then moves no more than was listed. */
export async function cleanupOnceApproved(
  workspace: Workspace,
  { approve, ...options }: Omit<CleanupOptions, 'approval'> & { approve(list: string): boolean | Promise<boolean> },
): Promise<Cleanup> {
  const listed = await cleanup(workspace, options);
  if (listed.candidates.length === 0 || (await approve(listed.report)) !== true) return listed;
  return cleanup(workspace, { ...options, project: listed.project, approval: true, shown: listed.files });
}
