import { projectJournal } from '../board/project.js';
import type { NewRecord } from '../journal/records.js';
import type { Workspace } from '../workspace/paths.js';

export type Note = NewRecord<'note' | 'request'>;

export function readNotes(workspace: Workspace, project: string): Note[] {
  return [...projectJournal(workspace, project).readNew()].flatMap((record) =>
    record.type === 'note' || record.type === 'request' ? { type: record.type, text: record.text } : [],
  );
}

/** Adds those that the journal lacks, so that a rescue that was cut short can be run again. */
export function keepNotes(workspace: Workspace, project: string, notes: Note[]): void {
  const kept = new Set(readNotes(workspace, project).map(({ type, text }) => type + text));
  for (const note of notes) if (!kept.has(note.type + note.text)) projectJournal(workspace, project).append(note);
}
