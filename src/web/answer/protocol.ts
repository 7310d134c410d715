import * as z from 'zod';
import { recordKeySchema } from '../../board/record-key.js';
import { placeSchema } from '../../sources/place.js';
import { parseJson } from '../../system/documents.js';
import type { AnswerPage } from '../../views/answer/answer-page.js';
import type { CellPage } from '../../views/answer/evidence.js';
import type { Passage } from '../../views/answer/passage.js';
import type { TablePage } from '../../views/answer/table-page.js';

// The part of protocol.ts that is about a project's result. A source is named by a digest, and never by its path.

const project = z.string();
const field = z.string();
const inJson = <Shape extends z.ZodType>(shape: Shape) =>
  z
    .string()
    .transform((text) => parseJson(text))
    .pipe(shape);

const selection = {
  project,
  table: z.string(),
  find: z.string().optional(),
  only: inJson(z.array(z.tuple([z.string(), z.string().nullable()]))).optional(),
  marked: z.enum(['corrected', 'doubted']).optional(),
  sort: z.string().optional(),
  order: z.enum(['up', 'down']).optional(),
};

export const DOWNLOAD = z.object({ ...selection, format: z.enum(['csv', 'xlsx']) });

export const ANSWER_READS = {
  answer: z.object({ project }),
  table: z.object({ ...selection, page: z.coerce.number<number>().int().min(0) }),
  cell: z.object({ project, key: inJson(recordKeySchema), field, quote: z.string().optional() }),
  passage: z.object({ project, source: z.string(), place: inJson(placeSchema), item: z.string().optional() }),
};

export interface AnswerReplies {
  /** The table is read again when `version` changes. */
  answer: AnswerPage & { version: string };
  table: TablePage;
  cell: CellPage;
  passage: Passage;
}

export const ANSWER_ACTS = {
  /** With no value, it takes the correction back. */
  correct: z.object({ project, key: recordKeySchema, field, value: z.string().optional() }),
  explain: z.object({ project, key: recordKeySchema, field }),
  join: z.object({ project, field: field.optional(), name: z.string().max(2000), into: z.string().max(2000) }),
  split: z.object({ project, field: field.optional(), name: z.string() }),
  followUp: z.object({ project, question: z.string() }),
};
