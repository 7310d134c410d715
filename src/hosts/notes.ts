import * as z from 'zod';
import { projectJournal } from '../board/project.js';
import { recordsOf } from '../journal/journal.js';
import type { Workspace } from '../workspace/paths.js';

/** Only a `note` goes on to memory. A `request` is the user's words unsifted, which would swamp it. */
const noteSchema = z.object({ type: z.enum(['note', 'request']), text: z.string() });
export type Note = z.infer<typeof noteSchema>;

export function readNotes(workspace: Workspace, project: string): Note[] {
  return [...recordsOf(noteSchema, projectJournal(workspace, project).readNew())];
}

/** Adds those that the journal lacks, so that a rescue that was cut short can be run again. */
export function keepNotes(workspace: Workspace, project: string, notes: Note[]): void {
  const kept = new Set(readNotes(workspace, project).map(({ type, text }) => type + text));
  for (const note of notes) if (!kept.has(note.type + note.text)) projectJournal(workspace, project).append(note);
}
