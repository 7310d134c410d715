import { fillTemplate } from '../workspace/templates.js';

/** How a person follows and steers a run. */
export interface Steering {
  /** The user's notes so far, oldest first. Called before each model call. */
  notes?(): readonly string[];
  /** Shows `label` for as long as the work takes. It is the work of `step` in the run `runId`. */
  during?<Result>(label: string, work: Promise<Result>, of: [runId: string, step: string]): Promise<Result>;
  /** On a worker: resolves once the board has received everything journalled so far. */
  settle?(): Promise<void>;
}

export function withNotes(prompt: string, notes: readonly string[] = [], hasAnswered = false): string {
  return notes.length === 0
    ? prompt
    : `${prompt}\n\n${fillTemplate('prompts/notes.md', { notes, hasAnswered })}`.trimStart();
}
