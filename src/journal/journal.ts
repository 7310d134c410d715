import { join } from 'node:path';
import { isRecord, parseJson } from '../system/documents.js';
import { appendLines } from '../system/durable.js';
import { fromNewerRelease } from '../system/errors.js';
import { onDisk, readLines } from '../system/read.js';
import { redactedJson } from '../system/secrets.js';
import type { Workspace } from '../workspace/paths.js';
import {
  isJournalRecord,
  isUnknownRecord,
  type JournalRecord,
  type NewRecord,
  type RecordType,
  type UnknownRecord,
} from './records.js';

const FORMAT_VERSION = 1;
/** How every record begins. Inside a string its quotes would be escaped. */
const RECORD_START = '{"at":"';

/** A record, and the bytes of the file that its line takes. */
export type JournalEntry = { from: number; to: number } & (
  | { isKnown: true; record: JournalRecord }
  | { isKnown: false; record: UnknownRecord }
);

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
      this.checkVersion(valuesIn(first?.text ?? ''));
    }
    const lines = (Array.isArray(records) ? records : [records]).map((record) => redactedJson({ at, ...record }));
    const firstLine = JSON.stringify({ at, type: 'journal', version: FORMAT_VERSION });
    appendLines(this.file, lines.join('\n'), { ...options, firstLine });
  }

  /** The records since the last read on this object, so all at first. Torn lines and unknown records are skipped. */
  *readNew(): Generator<JournalRecord> {
    for (const entry of this.readEntries()) if (entry.isKnown) yield entry.record;
  }

  /** As `readNew`, for some types. The other lines are not parsed. */
  *readNewOf<Type extends RecordType>(...types: Type[]): Generator<JournalRecord<Type>> {
    const isWanted = (value: unknown): value is JournalRecord<Type> =>
      isJournalRecord(value) && types.some((type) => type === value.type);
    const marks = types.map((type) => `"${type}"`);
    for (const { text, end, ended } of readLines(this.file, this.offset)) {
      if (!ended) return;
      this.offset = end;
      if (marks.some((mark) => text.includes(mark)))
        for (const value of valuesIn(text)) if (isWanted(value)) yield value;
    }
  }

  /** As `readNew`, with each record's place and with the unknown records. `start` is the `from` of an entry to begin at. */
  *readEntries(start = this.offset): Generator<JournalEntry> {
    this.offset = start;
    for (const line of readLines(this.file, start)) {
      const values = valuesIn(line.text);
      if (values.length === 0 && !line.ended) return;
      this.checkVersion(values);
      const [from, to] = [this.offset, line.end];
      this.offset = to;
      for (const record of values) {
        if (isJournalRecord(record)) yield { from, to, isKnown: true, record };
        else if (record.type !== 'journal' && isUnknownRecord(record)) yield { from, to, isKnown: false, record };
      }
    }
  }

  private checkVersion(values: Stored[]): void {
    if (isOtherVersion(values)) throw fromNewerRelease(this.file);
    this.isOurVersion = true;
  }
}

export function isFromNewerRelease(file: string): boolean {
  const [first] = readLines(file);
  return isOtherVersion(valuesIn(first?.text ?? ''));
}

function isOtherVersion(values: Stored[]): boolean {
  return values.some(({ type, version }) => type === 'journal' && version !== FORMAT_VERSION);
}

/** A record, the first line of a journal, or an object that is neither. */
type Stored = { type?: unknown; version?: unknown };

/** Two records share a line if one writer was killed mid-line just after another had checked the file's end. */
function valuesIn(line: string): Stored[] {
  const whole = parseJson(line);
  if (isRecord(whole)) return [whole];
  const start = line.lastIndexOf(RECORD_START);
  return start > 0 ? [line.slice(0, start), line.slice(start)].map(parseJson).filter(isRecord) : [];
}
