import * as z from 'zod';
import type { Explained } from '../results/table.js';
import type { CitedText } from '../views/answer/answer-page.js';
import type { DataPage } from '../views/data-page.js';
import type { FilePage } from '../views/file-page.js';
import type { FieldProblem } from '../views/form.js';
import type { Row } from '../views/needs.js';
import type { BoardPage, Lane } from '../views/pages.js';
import type { ReportPage } from '../views/report-page.js';
import type { SkillRun } from '../views/skill-run.js';
import type { SubtaskPage } from '../views/subtask-page.js';
import { ANSWER_ACTS, ANSWER_READS, type AnswerReplies } from './answer/protocol.js';
import { CODE_ACTS, CODE_READS, type CodeReplies } from './code/protocol.js';
import { JOB_ACTS, JOB_READS, type JobReplies } from './job/protocol.js';

// What the page may ask for, and what it gets. A request names a project or a subtask, and no file of its own choosing.

/** Empty for the subtasks that were written by hand. */
const project = z.string();
const id = z.string();
const whole = z.coerce.number<number>().int().min(0);
/** What the person saw. After a later hop it may be asking something else, and in another state it has been seen to. */
const seen = { id, hop: z.int(), state: z.string().optional() };

export const READS = {
  ...JOB_READS,
  ...CODE_READS,
  board: z.object({}),
  rows: z.object({ project }),
  lanes: z.object({ project, from: whole, count: whole.max(100) }),
  proposal: z.object({ project }),
  ...ANSWER_READS,
  output: z.object({ project, page: whole }),
  subtask: z.object({ id }),
  run: z.object({ id, run: z.string().optional() }),
  data: z.object({ id, page: whole }),
  file: z.object({ id, kind: z.enum(['task', 'status', 'data']), page: whole }),
};

export interface Replies extends AnswerReplies, JobReplies, CodeReplies {
  board: BoardPage;
  rows: Row[];
  lanes: Lane[];
  proposal: { outline: string; digest: string };
  output: ReportPage;
  subtask: SubtaskPage;
  run: SkillRun;
  data: DataPage;
  file: FilePage;
}

export const ACTS = {
  ...JOB_ACTS,
  ...CODE_ACTS,
  start: z.object({ project, approved: z.string().optional() }),
  stopProject: z.object({ project }),
  aggregate: z.object({ project }),
  listCleanup: z.object({ project, recent: z.boolean() }),
  cleanUp: z.object({ project, listing: z.string(), isOwnOnly: z.boolean().optional() }),
  answer: z.object({ ...seen, text: z.string(), question: z.string().optional() }),
  retry: z.object({ ...seen, budget: z.string().optional() }),
  retryAll: z.object({ project }),
  skip: z.object({ ...seen, source: z.string().optional() }),
  redo: z.object({ ...seen, text: z.string() }),
  prove: z.object({ ...seen, proof: z.string() }),
  close: z.object({ ...seen, hop: seen.hop.optional() }),
  steer: z.object({ id, text: z.string() }),
  stop: z.object({ id }),
  ...ANSWER_ACTS,
};

export interface CleanupListing {
  /** An approval must quote this, so it covers only the listed files. */
  id: string;
  count: number;
  bytes: number;
  kept: number;
  /** Of those kept, how many only because they are under 72 hours old. */
  recent: number;
  unaggregated: number;
  /** The other projects whose idle files are among them. The name is empty for work that has no project. */
  others: { project: string; count: number }[];
  /** The first of them. */
  files: { name: string; bytes: number; project: string; isOlder: boolean; isUnaggregated: boolean }[];
}

export interface ActResult {
  /** What has happened, for the person. */
  message: string;
  listing?: CleanupListing;
  /** The one that was planned. */
  project?: string;
  /** An answer to a form was not taken, for these reasons. */
  problems?: FieldProblem[];
  followUp?: CitedText;
  explained?: Explained;
}

export type Read = keyof typeof READS;
export type Act = keyof typeof ACTS;
export type Query<Name extends Read> = z.infer<(typeof READS)[Name]>;
/** As the page sends it. */
export type SentQuery<Name extends Read> = z.input<(typeof READS)[Name]>;
export type ActInput<Name extends Act> = z.infer<(typeof ACTS)[Name]>;
