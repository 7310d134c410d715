import { createHash } from 'node:crypto';
import * as z from 'zod';
import { digestOf } from '../system/digest.js';
import { readLines, stampOf } from '../system/read.js';
import { dataProblem, isUnitOpening } from './data-file.js';
import type { BoardFiles } from './subtask.js';

/** What only writing the report finds out, kept so that status can say it too. */
export const lastReportSchema = z.object({
  /** The project's criteria that are not known to be met. */
  unmet: z.array(
    z.object({ criterion: z.string(), outcome: z.enum(['met', 'unmet', 'unchecked']), reason: z.string().optional() }),
  ),
  gaps: z.int(),
  /** Why there is no synthesis, though one was wanted. */
  no_synthesis: z.string().optional(),
  /** Of the data files that it was made from. `digest` is taken once every subtask has ended. */
  stamp: z.string(),
  digest: z.string().optional(),
  /** Digests of the files of corrections and aliases that it was made with. */
  edits: z.object({ corrections: z.string(), aliases: z.string() }).optional(),
  /** A digest of its synthesis, which is in the project's journal. */
  synthesis: z.string().optional(),
});
export type LastReport = z.infer<typeof lastReportSchema>;

type Holder = { files: BoardFiles };

export const stampOfData = (subtasks: Holder[]): string =>
  digestOf(subtasks.map(({ files }) => stampOf(files.data)).join());

/** Undefined if the data has been touched since `stamp`, as the report may then lack some of it. */
export function digestAt(stamp: string, subtasks: Holder[]): string | undefined {
  const digest = digestOfData(subtasks);
  return stamp === stampOfData(subtasks) ? digest : undefined;
}

/** It reads the data only if a file has been touched, as a copy of the workspace does. */
export function hasDataChanged({ stamp, digest }: LastReport, subtasks: Holder[]): boolean {
  return stamp !== stampOfData(subtasks) && (digest === undefined || digest !== digestOfData(subtasks));
}

/** Without the units' headers, whose paths a move rewrites. */
function digestOfData(subtasks: Holder[]): string {
  const hash = createHash('sha256');
  for (const { files } of subtasks) {
    hash.update('\0');
    for (const { text } of dataProblem(files.data) ? [] : readLines(files.data))
      if (!isUnitOpening(text)) hash.update(`${text}\n`);
  }
  return hash.digest('hex').slice(0, 16);
}
