import { globSync } from 'tinyglobby';
import { parseJson } from '../../system/documents.js';
import { codeOf } from '../../system/errors.js';
import { readLines } from '../../system/read.js';

/** A state folder may hold thousands of sessions, so once a file is found, more are looked for only this often. */
const SEARCH_MS = 2000;

/** The files in which an agent program records one session, read as they grow. */
export class AgentLog {
  private readonly offsets = new Map<string, number>();
  private searchedAt = 0;

  constructor(
    private readonly folder: string,
    private readonly patterns: string[],
  ) {}

  /** The documents since the last read. */
  *readNew({ searches = false } = {}): Generator<unknown> {
    if (searches || this.offsets.size === 0 || performance.now() - this.searchedAt > SEARCH_MS) this.search();
    for (const [file, offset] of this.offsets) {
      try {
        for (const { text, end, ended } of readLines(file, offset)) {
          if (!ended) break;
          this.offsets.set(file, end);
          yield parseJson(text);
        }
      } catch (error) {
        // The files are another program's. Its totals make up for one that cannot be read.
        if (!codeOf(error)) throw error;
      }
    }
  }

  private search(): void {
    this.searchedAt = performance.now();
    const options = { cwd: this.folder, absolute: true, followSymbolicLinks: false };
    for (const file of globSync(this.patterns, options)) this.offsets.set(file, this.offsets.get(file) ?? 0);
  }
}
