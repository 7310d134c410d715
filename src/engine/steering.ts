import { fillTemplate } from '../workspace/templates.js';

/** How a person follows and steers a run. */
export interface Steering {
  /** All that they have said so far, oldest first. It is asked before each model call. */
  notes?(): readonly string[];
  /** Shows `label` for as long as the work takes. It is the work of `step` in the run `runId`. */
  during?<Result>(label: string, work: Promise<Result>, of: [runId: string, step: string]): Promise<Result>;
  /** Settles once they have all that was journalled, where the journal is only a copy of theirs. */
  settle?(): Promise<void>;
}

/** A prompt with the notes after it. */
export function withNotes(prompt: string, notes: readonly string[] = [], hasAnswered = false): string {
  return notes.length === 0
    ? prompt
    : `${prompt}\n\n${fillTemplate('prompts/notes.md', { notes, hasAnswered })}`.trimStart();
}
