import { journalOf } from '../board/line-events.js';
import { handOverNotes } from '../board/notes.js';
import type { Assignment } from './assignment.js';

/** Gives a function that looks in the journal, and gives all the notes that a person has sent this subtask so far. */
export function noteReader({ subtask, brief }: Assignment): () => readonly string[] {
  const journal = journalOf(subtask);
  const notes: string[] = [];
  let { hop, notesRead } = brief.line;
  return () => {
    for (const { type, text } of journal.readNew()) if (type === 'steered') notes.push(String(text));
    handOverNotes(subtask, { hop, notes, notesRead });
    notesRead = notes.length;
    return notes;
  };
}
