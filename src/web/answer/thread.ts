import { parentPort, workerData } from 'node:worker_threads';
import type { RecordKey } from '../../board/record-key.js';
import { type CellChanges, correctRecord } from '../../operations/tasks/correct.js';
import { forReader } from '../../system/language.js';
import type { Language } from '../../system/text.js';
import { answerPage } from '../../views/answer/answer-page.js';
import { cellPage, referencePassage } from '../../views/answer/evidence.js';
import { OpenAnswer } from '../../views/answer/open-answer.js';
import { tableFile, tablePage } from '../../views/answer/table-page.js';
import type { Workspace } from '../../workspace/paths.js';
import { replyOf } from '../thread-reply.js';

// The other end of answer-threads.ts. It holds one project's result.

const { workspace, project } = workerData as { workspace: Workspace; project: string };

const operations = {
  answerPage,
  tablePage,
  tableFile,
  cellPage,
  referencePassage,
  correct: ({ reading }: OpenAnswer, key: RecordKey, changes: CellChanges) =>
    correctRecord(workspace, reading, key, changes),
  explain: async ({ reading }: OpenAnswer, key: RecordKey, field: string) =>
    (await import('../../operations/tasks/explain.js')).explain(workspace, reading, key, field),
};

export type AnswerOperations = typeof operations;

export interface AnswerCall {
  id: number;
  name: keyof AnswerOperations;
  args: unknown[];
  language: Language;
  /** Of the data and of a person's edits. What was read under another version is dropped. */
  version: { data: string; edits: string };
}

let held: { open: OpenAnswer; version: AnswerCall['version'] } | undefined;

function openAt(version: AnswerCall['version']): OpenAnswer {
  if (held?.version.data !== version.data) held = undefined;
  if (held?.version.edits !== version.edits) held?.open.forgetEdits();
  held = { open: held?.open ?? new OpenAnswer(workspace, project), version };
  return held.open;
}

parentPort?.on('message', async ({ id, name, args, language, version }: AnswerCall) => {
  const work = (): unknown => operations[name](openAt(version), ...(args as [never, never]));
  const reply = await forReader(language, () => replyOf(work));
  parentPort?.postMessage({ id, reply });
});
