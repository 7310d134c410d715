import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import { parseJson } from '../system/documents.js';
import { appendLines, createFile } from '../system/durable.js';
import { readLines } from '../system/read.js';
import { redactedJson } from '../system/secrets.js';
import type { Workspace } from '../workspace/paths.js';
import { currentEditFile, editFile } from './edit-files.js';
import type { Project } from './project.js';
import { recordKeySchema } from './record-key.js';

const value = z.union([z.string(), z.number(), z.boolean(), z.null()]);

const correctionSchema = z.object({
  ...recordKeySchema.shape,
  /** Only for a person to read. */
  source: z.string().optional(),
  field: z.string(),
  /** Absent where the earlier correction is undone. */
  value: value.optional(),
  /** What the data file had. */
  was: value.optional(),
  /** Of a document's bytes, when it was read. */
  file_digest: z.string().optional(),
});
export type Correction = z.infer<typeof correctionSchema>;

export interface Corrections {
  file: string;
  /** The latest for each cell, unless it is undone, with its line's number. */
  standing: (Correction & { line: number })[];
  /** The numbers of the lines that are no correction. */
  unreadable: number[];
}

export function readCorrections(workspace: Workspace, project: Project): Corrections {
  const file = currentEditFile(workspace, project, 'corrections');
  const latest = new Map<string, Corrections['standing'][number]>();
  const unreadable: number[] = [];
  let line = 0;
  for (const { text } of readLines(file)) {
    line++;
    const { data } = correctionSchema.safeParse(parseJson(text));
    if (data) latest.set(JSON.stringify([data.subtask, data.of, data.row, data.nth, data.field]), { ...data, line });
    else if (text.trim()) unreadable.push(line);
  }
  return { file, standing: [...latest.values()].filter((one) => one.value !== undefined), unreadable };
}

/** One synced write to the project's own file, which starts as a copy of an earlier run's. Returns the file. */
export function appendCorrections(workspace: Workspace, project: Project, corrections: Correction[]): string {
  const [own, from] = [
    editFile(workspace, project.name, 'corrections'),
    currentEditFile(workspace, project, 'corrections'),
  ];
  if (from !== own && existsSync(from)) createFile(own, readFileSync(from, 'utf8'));
  const at = new Date().toISOString();
  const lines = corrections.map(({ subtask, source, row, field, value, was, ...rest }) =>
    redactedJson({ subtask, source, row, field, value, was, undone: value === undefined || undefined, at, ...rest }),
  );
  appendLines(own, lines.join('\n'));
  return own;
}
