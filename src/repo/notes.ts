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
  /** What was under way, so that whoever comes after a kill knows what to undo or finish. */
  doing: z.enum(['make', 'merge', 'run']).optional(),
  /** The commit that the work began on, once the worktree was set up. */
  start: z.string().optional(),
  /** What `setup` and the acceptance commands wrote, which is nobody's work. */
  leftovers: stamps.default({}),
  /** A merge that waits for a person. */
  conflict: z.object({ branch: z.string(), files: stamps }).optional(),
});

/** What git does not know about one of our worktrees. It lies beside it, out of the subagent's reach. */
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
