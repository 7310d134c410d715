const BATCH = 500;

/** Holds rows to be read more than once. They are kept as JSON, since arrays of small strings take several times the memory. */
export class RowStore<Row> {
  private readonly packed: string[] = [];
  private readonly latest: Row[] = [];

  add(row: Row): void {
    if (this.latest.push(row) === BATCH) this.packed.push(JSON.stringify(this.latest.splice(0)));
  }

  *[Symbol.iterator](): Generator<Row> {
    for (const batch of this.packed) yield* JSON.parse(batch) as Row[];
    yield* this.latest;
  }
}
