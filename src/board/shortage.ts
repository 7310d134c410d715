import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { replaceFile } from '../system/durable.js';
import { isAlive, thisProcess } from '../system/processes.js';
import type { Workspace } from '../workspace/paths.js';
import type { Subtask, Task } from './subtask.js';

// A supervisor with workers leaves word of those that it lacks, so that `status` can say so without asking Redis.

const shortageSchema = z.object({
  supervisor: z.object({ pid: z.int(), started: z.string() }),
  /** What to say of a subtask that needs these labels. */
  reasons: z.array(z.object({ labels: z.array(z.string()), text: z.string() })),
});
export type Shortage = z.infer<typeof shortageSchema>['reasons'];

/** Such a subtask runs on the board's machine, whatever workers there are. */
export function needsBoardsDisk({ repo, write_to, target, sources }: Task): boolean {
  return Boolean(repo || write_to || target) || sources.some((source) => source.target);
}

export function writeShortage(workspace: Workspace, project: string, reasons: Shortage): void {
  const file = fileOf(workspace, project);
  if (reasons.length > 0) replaceFile(file, JSON.stringify({ supervisor: thisProcess(), reasons }));
  else rmSync(file, { force: true });
}

export function readShortage(workspace: Workspace, project: string): Shortage {
  const file = fileOf(workspace, project);
  if (!existsSync(file)) return [];
  try {
    const { supervisor, reasons } = shortageSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
    return isAlive(supervisor) ? reasons : [];
  } catch {
    // It was removed just now.
    return [];
  }
}

/** Why no worker can take the subtask, if none can. */
export function shortageFor({ workspace, project, plan }: Subtask): string | undefined {
  if (!project || !plan) return undefined;
  const reason = readShortage(workspace, project).find(({ labels }) => labels.join() === (plan.labels ?? []).join());
  return reason && !needsBoardsDisk(plan) ? reason.text : undefined;
}

function fileOf(workspace: Workspace, project: string): string {
  return join(workspace.run, 'shortages', `${project}.json`);
}
