import { join } from 'node:path';
import * as z from 'zod';
import { appendLines } from '../system/durable.js';
import { fromNewerRelease } from '../system/errors.js';
import { onDisk, readLines } from '../system/read.js';
import { redactedJson } from '../system/secrets.js';
import type { Workspace } from '../workspace/paths.js';

const FORMAT_VERSION = 1;
/** How every record begins. Inside a string its quotes would be escaped. */
const RECORD_START = '{"at":"';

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
  private isOurVersion = false;

  constructor(workspace: Workspace, sessionKey: string) {
    this.file = onDisk(join(workspace.journals, `${sessionKey}.jsonl`));
  }

  /**
   * The records are on disk when this returns, for one write and one sync however many they are.
   * With `sync: false` they are safe from a kill, but not yet from a power cut.
   */
  append(records: NewRecord | NewRecord[], options?: { sync: boolean }): void {
    const at = new Date().toISOString();
    if (!this.isOurVersion) {
      const [first] = readLines(this.file);
      this.checkVersion(recordsIn(first?.text ?? ''));
    }
    const lines = (Array.isArray(records) ? records : [records]).map((record) => redactedJson({ at, ...record }));
    const firstLine = JSON.stringify({ at, type: 'journal', version: FORMAT_VERSION });
    appendLines(this.file, lines.join('\n'), { ...options, firstLine });
  }

  /** The records since the last call on this object, so all of them at first. A torn line is skipped. */
  *readNew(): Generator<JournalRecord> {
    for (const line of readLines(this.file, this.offset)) {
      const records = recordsIn(line.text);
      if (records.length === 0 && !line.ended) return;
      this.checkVersion(records);
      this.offset = line.end;
      yield* records.filter(({ type }) => type !== 'journal');
    }
  }

  private checkVersion(records: JournalRecord[]): void {
    if (records.some(({ type, version }) => type === 'journal' && version !== FORMAT_VERSION))
      throw fromNewerRelease(this.file);
    this.isOurVersion = true;
  }
}

/** The records that fit a schema. The others belong to someone else. */
export function* recordsOf<T>(schema: z.ZodType<T>, records: Iterable<JournalRecord>): Generator<T & { at: string }> {
  for (const record of records) {
    const parsed = recordAs(schema, record);
    if (parsed) yield { ...parsed, at: record.at };
  }
}

/** Undefined if it does not fit. Most records are someone else's, and a failed parse is dear, so the type is looked at first. */
export function recordAs<T>(schema: z.ZodType<T>, record: JournalRecord): T | undefined {
  return schema._zod.propValues?.type?.has(record.type) === false ? undefined : schema.safeParse(record).data;
}

/** A writer may be cut off just after another has found the last line whole, and then the two share a line. */
function recordsIn(line: string): JournalRecord[] {
  const whole = parseRecord(line);
  if (whole) return [whole];
  const start = line.lastIndexOf(RECORD_START);
  return start > 0 ? [line.slice(0, start), line.slice(start)].flatMap((half) => parseRecord(half) ?? []) : [];
}

function parseRecord(line: string): JournalRecord | undefined {
  try {
    return recordSchema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}
