import { basename, join } from 'node:path';
import { Journal } from '../journal/journal.js';
import type { NewRecord } from '../journal/records.js';
import { digestOf } from '../system/digest.js';
import { namesIn } from '../system/read.js';
import type { Workspace } from '../workspace/paths.js';

const FOLDER = 'written';

export type WrittenFile = NewRecord<'file_written'>;

/**
 * Every file that `write_to` has written, by which ours are told from a person's. No clean-up takes it. It is spread
 * over journals by path, so that a hop reads little besides the records of its own files.
 */
export class WrittenFiles {
  private readonly journals = new Map<string, Journal>();
  private readonly byPath = new Map<string, WrittenFile[]>();

  constructor(private readonly workspace: Workspace) {}

  /** Oldest first. */
  at(path: string): WrittenFile[] {
    this.catchUp(shardOf(path));
    return this.byPath.get(path) ?? [];
  }

  all(): WrittenFile[] {
    for (const name of namesIn(join(this.workspace.journals, FOLDER))) this.catchUp(basename(name, '.jsonl'));
    return [...this.byPath.values()].flat();
  }

  add(record: Omit<WrittenFile, 'type'>): void {
    this.journal(shardOf(record.path)).append({ type: 'file_written', ...record });
  }

  private catchUp(shard: string): void {
    for (const record of this.journal(shard).readNew())
      if (record.type === 'file_written' && !this.byPath.get(record.path)?.push(record))
        this.byPath.set(record.path, [record]);
  }

  private journal(shard: string): Journal {
    const journal = this.journals.get(shard) ?? new Journal(this.workspace, join(FOLDER, shard));
    this.journals.set(shard, journal);
    return journal;
  }
}

const shardOf = (path: string): string => digestOf(path).slice(0, 2);
