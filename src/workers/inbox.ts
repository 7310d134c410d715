import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cappedTokensOf } from '../board/budget.js';
import { type Claim, journalOf } from '../board/events.js';
import { recordCheckpoint, recordReturn } from '../board/report-back.js';
import type { Checkpoint } from '../board/return-tag.js';
import { updateStatus } from '../board/status-file.js';
import type { PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import type { Journal } from '../journal/journal.js';
import type { JournalRecord, NewRecord } from '../journal/records.js';
import { chargeAbove } from '../subagent/meter.js';
import { steadyClock } from '../system/clock.js';
import { appendLines, replaceFile } from '../system/durable.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { sizeOf } from '../system/read.js';
import { isWithin, realPath } from '../system/real-paths.js';
import { redact } from '../system/secrets.js';
import { oneLine } from '../system/text.js';
import type { StreamItem } from './messages.js';
import { modeOf, placeOf } from './places.js';

/** How many of a job's items have been applied to the board. */
interface Cursor {
  job: string;
  hop: number;
  /** The number of the last item applied. */
  item: number;
  /** The data file's size after it. */
  dataBytes: number;
}

/** Rebuilds the cursor from the journal, where each record has the number of the item that brought it. */
export function cursorIn(journal: JournalRecord[], hop: number): Cursor | undefined {
  let cursor: Cursor | undefined;
  for (const record of journal) {
    if (record.type === 'hop_taken')
      cursor = record.hop === hop ? { job: record.job, hop, item: 0, dataBytes: 0 } : undefined;
    if (!cursor || record.item_number === undefined) continue;
    cursor.item = record.item_number;
    if (record.type === 'hop_taken' || record.type === 'data_received') cursor.dataBytes = record.data_bytes;
  }
  return cursor;
}

/** Puts what one job's worker sends on the board, each item once. */
export class Inbox {
  /** What this job's model calls have spent. */
  readonly spent = { tokens: 0, cost: 0 };
  private readonly subtask: PlannedSubtask;
  private readonly isSalvage: boolean;
  private readonly journal: Journal;
  private readonly unwritten: NewRecord[] = [];

  /** `hop` is the cursor's own, or a later hop that applies the items which that one left behind. */
  constructor(
    private readonly tracked: TrackedSubtask<PlannedSubtask>,
    private readonly hop: number,
    readonly cursor: Cursor,
  ) {
    this.subtask = tracked.subtask;
    this.journal = journalOf(tracked.subtask);
    this.isSalvage = cursor.hop !== hop;
  }

  /**
   * False, with nothing written, if the hop is over. It holds the status lock, so no verdict can be recorded meanwhile.
   */
  async apply(items: (StreamItem & { number: number })[]): Promise<boolean> {
    const { tracked, subtask, hop, cursor } = this;
    let isOpen = false;
    await updateStatus(subtask, () => {
      tracked.refresh();
      isOpen = tracked.progress.open !== undefined && tracked.progress.hop === hop && !tracked.flaw;
      if (!isOpen) return undefined;
      let checkpoint: Checkpoint | undefined;
      let claim: Claim | undefined;
      try {
        for (const item of items) {
          cursor.item = item.number;
          if (item.kind === 'checkpoint') checkpoint = item.checkpoint;
          else if (item.kind === 'return') claim = item.claim;
          else this.write(item);
          if (item.kind === 'needs_board') claim = { ...tracked.checkpoint, tag: 'autopilot', files: [] };
        }
      } finally {
        this.flush({ sync: true });
      }
      // The earlier hop has already been judged, so its tag and checkpoint are dropped.
      if (this.isSalvage) return undefined;
      return claim
        ? recordReturn(subtask, claim, hop)
        : checkpoint && recordCheckpoint(subtask, tracked.status, checkpoint);
    });
    return isOpen;
  }

  private write(item: StreamItem): void {
    const { subtask } = this;
    const { job, hop } = this.cursor;
    if (item.kind === 'taken') {
      const taken = { hop, worker: oneLine(item.worker), job, clock_ms: steadyClock() };
      this.record({ type: 'hop_taken', ...taken, data_bytes: sizeOf(subtask.files.data) });
    }
    if (item.kind === 'file') {
      const file = fileIn(placeOf(subtask, item.place), item.path);
      if (item.base64 === undefined) rmSync(file, { force: true });
      else replaceFile(file, Buffer.from(item.base64, 'base64'), modeOf(item));
    }
    if (item.kind === 'memory') this.remember(item.path, redact(item.text));
    if (item.kind === 'data') this.appendData(redact(item.text));
    if (item.kind === 'record') this.recordFromHop(item.record);
    if (item.kind === 'needs_board') this.record({ type: 'needs_board', progress: true });
    if (item.kind === 'refused')
      this.record({ type: 'hop_end', hop, failure: { kind: 'permanent', message: item.message } });
  }

  /** A killed relay may have appended the text without recording that, so a salvage checks first. */
  private appendData(text: string): void {
    this.flush({ sync: false });
    const file = this.subtask.files.data;
    const isThere = this.isSalvage && readFileSync(file).includes(`${text}\n`, this.cursor.dataBytes);
    if (!isThere) appendLines(file, text);
    this.cursor.dataBytes = sizeOf(file);
    this.record({ type: 'data_received', data_bytes: this.cursor.dataBytes });
  }

  /** The record gets the board's time, since a worker's clock may be wrong. */
  private recordFromHop({ at: _at, ...record }: JournalRecord): void {
    this.record('hop' in record ? { ...record, hop: this.cursor.hop } : record);
  }

  private remember(path: string, text: string): void {
    const file = fileIn(this.subtask.workspace.memory, path);
    if (!/\.md$/i.test(file) || (this.isSalvage && existsSync(file) && readFileSync(file, 'utf8').includes(text)))
      return;
    appendLines(file, text);
  }

  private record(record: NewRecord): void {
    this.unwritten.push({ ...record, item_number: this.cursor.item });
  }

  /** One write serves the records of many units. */
  private flush(options: { sync: boolean }): void {
    const records = this.unwritten.splice(0);
    if (records.length > 0) this.journal.append(records, options);
    for (const { item_number: _number, ...record } of records) {
      if (record.type !== 'model_call') continue;
      chargeAbove(this.subtask, record);
      this.spent.tokens += cappedTokensOf(record);
      this.spent.cost += record.cost ?? 0;
    }
  }
}

/** Resolves symlinks, so that a worker cannot write outside the folder through one. */
function fileIn(folder: string, path: string): string {
  const [root, file] = [realPath(folder), realPath(join(folder, path))];
  if (file !== root && isWithin(root, file)) return file;
  throw new Fault('permanent', t`The worker sent the file ${path}, which is not inside ${folder}.`);
}
