import { fillTemplate } from '../workspace/templates.js';
import { recordEvent } from './events.js';
import type { Progress } from './progress.js';
import type { Subtask } from './subtask.js';

/** Journals that the open hop has been handed all these notes, if any of them is new. Gives the new ones as a prompt. */
export function handOverNotes(subtask: Subtask, progress: Pick<Progress, 'hop' | 'notes' | 'notesRead'>): string {
  const notes = progress.notes.slice(progress.notesRead);
  if (notes.length === 0) return '';
  recordEvent(subtask, { type: 'notes_read', hop: progress.hop, count: progress.notes.length });
  return fillTemplate('prompts/notes.md', { notes });
}
