import { existsSync } from 'node:fs';
import * as z from 'zod';
import { checkShape } from '../system/documents.js';
import { replaceFile } from '../system/durable.js';
import { fromNewerRelease } from '../system/errors.js';
import { readText } from '../system/read.js';
import { parseYaml } from '../system/yaml.js';

const MAX_NOTES_BYTES = 64 * 1024 * 1024;
const stamps = z.record(z.string(), z.string());

const notesSchema = z.object({
  version: z.literal(1).default(1),
  /** The operation in progress, so that it can be undone or finished after a kill. */
  doing: z.enum(['make', 'merge', 'run']).optional(),
  /** The commit that the work began on, once the worktree was set up. */
  start: z.string().optional(),
  /** Where `start` has some of its own work, as after a second start: a commit with only what it was given. */
  origin: z.string().optional(),
  /** Files that `setup` and the acceptance commands wrote. They are never committed. */
  leftovers: stamps.default({}),
  /** From when to when the checkout, `setup` and the checks wrote here. An earlier release's worktree has none. */
  runs: z.array(z.tuple([z.number(), z.number()])).optional(),
  /** Files that the subagent is known to have written itself. */
  claimed: z.array(z.string()).optional(),
  /** A merge that waits for a person. */
  conflict: z.object({ branch: z.string(), files: stamps }).optional(),
});

/** Our own state for a worktree. The file is next to the worktree, where the subagent cannot write. */
export type Notes = z.infer<typeof notesSchema>;

export const notesFile = (worktree: string): string => `${worktree}.json`;

export function readNotes(worktree: string): Notes {
  const file = notesFile(worktree);
  const stored = existsSync(file) ? parseYaml(readText(file, MAX_NOTES_BYTES), file) : {};
  if (Number((stored as { version?: unknown } | null)?.version) > 1) throw fromNewerRelease(file);
  return checkShape(notesSchema, stored, file);
}

export function writeNotes(worktree: string, notes: Notes): void {
  replaceFile(notesFile(worktree), `${JSON.stringify(notes, null, 2)}\n`);
}
