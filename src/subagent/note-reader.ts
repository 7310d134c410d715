import { handOverNotes } from '../board/notes.js';
import type { Assignment } from './assignment.js';
import type { HopHistory } from './hop-history.js';

/** Gives a function that gives all the notes that a person has sent this subtask so far, and records that they were read. */
export function noteReader({ subtask, brief }: Assignment, history: HopHistory): () => readonly string[] {
  let { hop, notesRead } = brief.progress;
  return () => {
    const notes = history.notesSoFar();
    handOverNotes(subtask, { hop, notes, notesRead });
    notesRead = notes.length;
    return notes;
  };
}
