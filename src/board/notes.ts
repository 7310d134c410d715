import { fillTemplate } from '../workspace/templates.js';
import type { Line } from './line.js';
import { recordEvent } from './line-events.js';
import type { Subtask } from './subtask.js';

/** Journals that the open hop has been handed all these notes, if any of them is new. Gives the new ones as a prompt. */
export function handOverNotes(subtask: Subtask, line: Pick<Line, 'hop' | 'notes' | 'notesRead'>): string {
  const notes = line.notes.slice(line.notesRead);
  if (notes.length === 0) return '';
  recordEvent(subtask, { type: 'notes_read', hop: line.hop, count: line.notes.length });
  return fillTemplate('prompts/notes.md', { notes });
}
