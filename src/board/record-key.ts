import { relative } from 'node:path';
import * as z from 'zod';
import type { Table, TableRecord } from '../results/table.js';
import { isUrl } from '../sources/source.js';
import { digestOf } from '../system/digest.js';
import { redact } from '../system/secrets.js';
import { asPlanned, type Subtask } from './subtask.js';

/** Names a record by what it is about, so that it is found again after a move, a redo or another run of the plan. */
export const recordKeySchema = z.object({
  subtask: z.string(),
  /** A digest of its source and its row's cells. Where a source or a row has many records, of its values too. */
  of: z.string(),
  row: z.int().optional(),
  /** How many records before it have the same key. */
  nth: z.int().optional(),
});
export type RecordKey = z.infer<typeof recordKeySchema>;

/** One subtask's records as its data file has them, by their keys. It works out only the digests that it needs. */
export class KeyedRecords {
  private readonly digests = new Map<TableRecord, string>();
  private readonly sources: Map<string, string>;
  private byRow?: Map<number | undefined, TableRecord[]>;
  private byDigest?: Map<string, TableRecord[]>;

  constructor(
    readonly subtask: Subtask,
    readonly table: Table,
  ) {
    const { sources = [], cwd = '' } = subtask.plan ?? {};
    this.sources = new Map(
      sources.map((source) => {
        const planned = asPlanned(source, cwd);
        const name = isUrl(planned.location) ? redact(planned.location) : relative(planned.cwd, planned.location);
        return [redact(source.location), name];
      }),
    );
  }

  /** From the plan's folder. */
  sourceOf({ source }: TableRecord): string | undefined {
    return this.sources.get(source ?? '') ?? source;
  }

  keyOf(record: TableRecord): RecordKey {
    const key = { subtask: this.subtask.name, of: this.digestOf(record), row: record.row };
    return { ...key, nth: this.twinsOf(key).indexOf(record) || undefined };
  }

  /** A row that has moved is found by its cells, if no other has the same. */
  find(key: RecordKey): TableRecord | undefined {
    const inPlace = this.twinsOf(key);
    const twins = inPlace.length > 0 ? inPlace : this.withDigest(key.of);
    return twins.every(({ row }) => row === twins[0]?.row) ? twins[key.nth ?? 0] : undefined;
  }

  private twinsOf({ of, row }: RecordKey): TableRecord[] {
    if (row === undefined) return this.withDigest(of);
    this.byRow ??= grouped(this.table.records, (record) => record.row);
    return this.byRow.get(row)?.filter((record) => this.digestOf(record) === of) ?? [];
  }

  private withDigest(of: string): TableRecord[] {
    this.byDigest ??= grouped(this.table.records, (record) => this.digestOf(record));
    return this.byDigest.get(of) ?? [];
  }

  private digestOf(record: TableRecord): string {
    let digest = this.digests.get(record);
    if (digest === undefined) {
      const isMany = this.subtask.plan?.records === 'many';
      const cells = Object.entries(record.cells).filter(([name]) => isMany || !Object.hasOwn(this.table.fields, name));
      digest = digestOf(JSON.stringify([this.sourceOf(record), record.sheet, cells])).slice(0, 16);
      this.digests.set(record, digest);
    }
    return digest;
  }
}

function grouped<Key>(records: TableRecord[], keyOf: (record: TableRecord) => Key): Map<Key, TableRecord[]> {
  const groups = new Map<Key, TableRecord[]>();
  for (const record of records) if (!groups.get(keyOf(record))?.push(record)) groups.set(keyOf(record), [record]);
  return groups;
}
