import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../system/documents.js';
import { createFile } from '../system/durable.js';
import { fromNewerRelease } from '../system/errors.js';
import { readText } from '../system/read.js';
import { realPath } from '../system/real-paths.js';
import { type Workspace, workspaceAt } from './paths.js';

const MAX_PLACE_BYTES = 16 * 1024 * 1024;

export const placeSchema = z.object({
  version: z.literal(1),
  /** The workspace, as the stored paths spell it. */
  path: z.string(),
  /** The same without links. */
  real: z.string(),
  /** What moved each time, oldest first. */
  history: z.array(z.array(z.object({ from: z.string(), to: z.string() }))),
});
/** Where the workspace was when its stored paths were last right. */
export type Place = z.infer<typeof placeSchema>;

export const placeFile = (workspace: Workspace): string => join(workspace.root, '.openclaw-tasks-place.json');

/** Holds the rewritten files of a relocation until all are in place. */
export const stagingFolder = (workspace: Workspace): string => join(workspace.root, '.openclaw-tasks-moving');

/** Undefined if there is none, or it is damaged. The place is then told from the board. */
export function readPlace(workspace: Workspace): Place | undefined {
  const file = placeFile(workspace);
  if (!existsSync(file)) return undefined;
  const stored = parseJson(readText(file, MAX_PLACE_BYTES));
  if (Number((stored as Partial<Place> | undefined)?.version) > 1) throw fromNewerRelease(file);
  return placeSchema.safeParse(stored).data;
}

export function placeNow({ root }: Workspace): Place {
  return { version: 1, path: root, real: realPath(root), history: [] };
}

/** It leaves a note that is there already. */
export function notePlace(workspace: Workspace): void {
  if (!existsSync(placeFile(workspace))) createFile(placeFile(workspace), JSON.stringify(placeNow(workspace)));
}

export function isAt(place: Pick<Place, 'path' | 'real'>, { root }: Workspace): boolean {
  return realPath(root) === place.real && realPath(place.path) === place.real;
}

/** The workspace as its stored paths spell it, if they need no change. Every command asks, so it reads one small file. */
export function settledWorkspace(workspace: Workspace): Workspace | undefined {
  const place = readPlace(workspace);
  if (!place && !existsSync(workspace.projects)) return workspace;
  return place && isAt(place, workspace) && !existsSync(stagingFolder(workspace)) ? workspaceAt(place.path) : undefined;
}
