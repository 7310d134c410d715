import { join } from 'node:path';
import * as z from 'zod';
import { appendLines } from '../workspace/durable.js';
import { InputError } from '../workspace/errors.js';
import type { Workspace } from '../workspace/paths.js';
import { readLines, sizeOf } from '../workspace/read.js';
import { redact } from '../workspace/secrets.js';

const FORMAT_VERSION = 1;

const recordSchema = z.looseObject({
  type: z.string(),
  at: z.iso.datetime({ offset: true }),
  /** The skill run that the record belongs to. */
  run: z.string().optional(),
  /** Marks finished work that will not be done again. It resets the breaker. */
  progress: z.boolean().optional(),
});

/** Each folder owns the shapes of its own records, and picks them out with `recordsOf`. */
export type JournalRecord = z.infer<typeof recordSchema>;
export type NewRecord = { type: string; run?: string; progress?: boolean; [field: string]: unknown };

/** A session's append-only log: its checkpoint, audit trail and log at once. Any number of processes may append. */
export class Journal {
  readonly file: string;
  private offset = 0;

  constructor(workspace: Workspace, sessionKey: string) {
    this.file = join(workspace.journals, `${sessionKey}.jsonl`);
  }

  /** The record is on disk when this returns. */
  append(record: NewRecord): void {
    const at = new Date().toISOString();
    const header = sizeOf(this.file) === 0 ? [{ at, type: 'journal', version: FORMAT_VERSION }] : [];
    const lines = [...header, { at, ...record }].map((entry) =>
      JSON.stringify(entry, (_key, value) => (typeof value === 'string' ? redact(value) : value)),
    );
    appendLines(this.file, lines.join('\n'));
  }

  /** The records since the last call on this object, so all of them at first. A torn line is skipped. */
  *readNew(): Generator<JournalRecord> {
    for (const line of readLines(this.file, this.offset)) {
      const record = parseRecord(line.text);
      if (!record && !line.ended) return;
      if (record?.type === 'journal' && record.version !== FORMAT_VERSION) {
        throw new InputError(`${this.file}: was written by a newer release. Upgrade openclaw-tasks to open it.`);
      }
      this.offset = line.end;
      if (record && record.type !== 'journal') yield record;
    }
  }
}

/** The records that fit a schema. The others belong to someone else. */
export function* recordsOf<T>(schema: z.ZodType<T>, records: Iterable<JournalRecord>): Generator<T & { at: string }> {
  for (const record of records) {
    const parsed = schema.safeParse(record);
    if (parsed.success) yield { ...parsed.data, at: record.at };
  }
}

function parseRecord(line: string): JournalRecord | undefined {
  try {
    return recordSchema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}
