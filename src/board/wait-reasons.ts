import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { replaceFile } from '../system/durable.js';
import { isAlive, thisProcess } from '../system/processes.js';
import { stampOf } from '../system/read.js';
import type { Workspace } from '../workspace/paths.js';

// A launcher that has no place for some subtasks writes down why, so that `status` can say so in another process.

const storedSchema = z.object({
  supervisor: z.object({ pid: z.int(), started: z.string() }),
  reasons: z.array(z.tuple([z.string(), z.string()])).transform((pairs) => new Map(pairs)),
});

/** By subtask id. */
export type WaitReasons = ReadonlyMap<string, string>;

/** Each subtask's view asks, so the file is parsed only when it has changed. */
let last: { stamp: string; stored?: z.infer<typeof storedSchema> } | undefined;

export function writeWaitReasons(workspace: Workspace, project: string, reasons: WaitReasons): void {
  const file = fileOf(workspace, project);
  if (reasons.size > 0) replaceFile(file, JSON.stringify({ supervisor: thisProcess(), reasons: [...reasons] }));
  else rmSync(file, { force: true });
}

/** Undefined if there are none, or if the supervisor that wrote them has gone. */
export function readWaitReasons(workspace: Workspace, project: string): WaitReasons | undefined {
  const file = fileOf(workspace, project);
  const stamp = `${file} ${stampOf(file)}`;
  if (last?.stamp !== stamp) last = { stamp, stored: parse(file) };
  return last.stored && isAlive(last.stored.supervisor) ? last.stored.reasons : undefined;
}

function parse(file: string): z.infer<typeof storedSchema> | undefined {
  try {
    return storedSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    return undefined;
  }
}

function fileOf(workspace: Workspace, project: string): string {
  return join(workspace.run, 'wait-reasons', `${project}.json`);
}
