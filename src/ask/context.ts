import type { SubtaskView } from '../board/view.js';
import type { Model } from '../models/model.js';
import type { Installed } from '../planner/check-plan.js';
import type { Rating } from '../planner/complexity.js';
import type { Draft } from '../review/answer.js';
import type { Language } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import type { AskJournal } from './ask-journal.js';

export interface AskContext {
  workspace: Workspace;
  installed: Installed;
  journal: AskJournal;
  request: string;
  language: Language;
  rating: Rating;
  /** As the user typed them. */
  sources: string[];
  encoding?: string;
  /** Each file and URL that they stand for. */
  locations: string[];
  /** A person's reply to the question that a MetaSkill paused on. */
  answer?: string;
  signal?: AbortSignal;
}

export interface Models {
  /** For the agent loop, which journals its own turns. */
  live: Model;
  /** Replays journalled replies, so that no finished call is repeated. */
  remembered: Model;
}

export type Execution =
  /** `material` is what the draft was drawn from. `givenUp` holds the subtasks that a person closed. */
  | { status: 'drafted'; draft: Draft; material?: string; givenUp?: SubtaskView[] }
  | { status: 'blocked'; advice: string }
  | { status: 'question'; question: string }
  | { status: 'stopped' };
