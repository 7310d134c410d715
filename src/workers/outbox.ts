import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { settledText } from '../board/data-file.js';
import { journalOf } from '../board/events.js';
import type { PlannedSubtask } from '../board/subtask.js';
import { TrackedSubtask } from '../board/tracked-subtask.js';
import type { Journal } from '../journal/journal.js';
import { codeOf, InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { sizeOf } from '../system/read.js';
import { withoutKeys } from '../system/secrets.js';
import { MAX_CARRIED_BYTES, mayComeFromHop, type StreamItem } from './messages.js';
import type { Mirror } from './mirror.js';
import { filesAt, isProgram, placeOf } from './places.js';

type FileItem = Extract<StreamItem, { kind: 'file' }>;

/** Finds what a hop has added to its mirror. It is made before the hop starts. */
export class Outbox {
  readonly tracked: TrackedSubtask<PlannedSubtask>;
  private readonly journal: Journal;
  private dataBytes: number;
  private readonly memoryBytes = new Map<string, number>();
  private files = new Map<string, { item: FileItem; stamp: string }>();
  private readonly sent = new Map<StreamItem['kind'], string>();

  constructor(private readonly mirror: Mirror) {
    const { subtask } = mirror;
    this.tracked = new TrackedSubtask(subtask);
    this.journal = journalOf(subtask);
    this.dataBytes = sizeOf(subtask.files.data);
    Array.from(this.journal.readNew());
    this.changedFiles();
    this.changedStatus();
  }

  /**
   * A tag depends on records, and records on data and files. They are read in that order and sent in reverse, so the
   * board never gets one before what it depends on.
   */
  collect({ isLast }: { isLast: boolean }): StreamItem[] {
    const status = this.changedStatus();
    const records = [...this.journal.readNew()].filter(mayComeFromHop);
    const { text, end } = settledText(this.mirror.subtask.files.data, { from: this.dataBytes, isLast });
    this.dataBytes = end;
    const texts: StreamItem[] = [
      ...this.memory(),
      ...(text === undefined ? [] : [{ kind: 'data', text } as const]),
      ...records.map((record) => ({ kind: 'record', record }) as const),
      ...status,
    ];
    return [...this.changedFiles().map((item) => this.filled(item)), ...this.mirror.forBoard(texts)];
  }

  /** The checkpoint or return tag if it has changed, whether a command or the status file gave it. */
  private changedStatus(): StreamItem[] {
    this.tracked.refresh();
    const { progress, checkpoint, claim } = this.tracked;
    // Subagents of its own can be approved and run only on the board.
    const items: StreamItem[] =
      progress.proposal || progress.needsBoard
        ? [{ kind: 'needs_board' }]
        : [claim ? { kind: 'return', claim } : { kind: 'checkpoint', checkpoint }];
    return items.filter((item) => {
      const hasChanged = this.sent.get(item.kind) !== JSON.stringify(item);
      this.sent.set(item.kind, JSON.stringify(item));
      return hasChanged;
    });
  }

  private memory(): StreamItem[] {
    const { memory } = this.mirror.subtask.workspace;
    return [...filesAt(memory)].flatMap(({ path, stats }) => {
      const from = this.memoryBytes.get(path) ?? 0;
      const text = stats.size > from && readFileSync(join(memory, path)).toString('utf8', from, stats.size);
      this.memoryBytes.set(path, stats.size);
      return text ? { kind: 'memory', path, text: text.replace(/\n$/, '') } : [];
    });
  }

  /** The removed ones first, since a folder may have taken the name of one. */
  private changedFiles(): FileItem[] {
    const before = this.files;
    this.files = new Map();
    let bytes = 0;
    for (const place of ['output', 'spill'] as const) {
      for (const { path, stats } of filesAt(placeOf(this.mirror.subtask, place))) {
        const item = { kind: 'file', place, path, isProgram: isProgram(stats) } as const;
        this.files.set(join(place, path), { item, stamp: `${stats.ino} ${stats.size} ${stats.ctimeMs}` });
        bytes += stats.size;
      }
    }
    if (bytes > MAX_CARRIED_BYTES)
      throw new InputError(t`Its files come to more than ${MAX_CARRIED_BYTES} bytes, too much to send back. Split it.`);
    const removed = [...before].filter(([key]) => !this.files.has(key));
    const written = [...this.files].filter(([key, { stamp }]) => before.get(key)?.stamp !== stamp);
    return [...removed, ...written].map(([, { item }]) => item);
  }

  private filled(item: FileItem): FileItem {
    try {
      const bytes = readFileSync(join(placeOf(this.mirror.subtask, item.place), item.path));
      return { ...item, base64: withoutKeys(bytes).toString('base64') };
    } catch (error) {
      if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(codeOf(error) ?? '')) return item;
      throw error;
    }
  }
}
