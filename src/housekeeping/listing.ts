import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../system/digest.js';
import { replaceFile } from '../system/durable.js';
import type { Workspace } from '../workspace/paths.js';
import { type FileFacts, factsOf, isOlderThan } from './file-facts.js';

/** An approval that comes later than this is not a reply to the list. */
const ANSWERABLE_MS = 24 * 3_600_000;

/** What a person was last shown. Their approval comes in another command, and must reach no further than that. */
export class Listing {
  private readonly file: string;

  /** `question` tells one kind of list from another. */
  constructor(workspace: Workspace, question: unknown[]) {
    this.file = join(workspace.run, 'listings', digestOf(JSON.stringify(question)));
  }

  save(entries: string[]): void {
    if (entries.length === 0) this.forget();
    else replaceFile(this.file, entries.map(digestOf).join('\n'));
  }

  /** With no list waiting, the approval was given in advance and covers everything. */
  covered(): (entry: string) => boolean {
    const [saved] = factsOf([this.file]);
    if (!saved || isOlderThan(ANSWERABLE_MS, saved)) return () => true;
    const shown = new Set(readFileSync(this.file, 'utf8').split('\n'));
    return (entry) => shown.has(digestOf(entry));
  }

  forget(): void {
    rmSync(this.file, { force: true });
  }
}

/** A file that has changed since it was listed is another entry. */
export function entryOf({ path, bytes, modifiedAt }: FileFacts): string {
  return `${path} ${bytes} ${modifiedAt}`;
}
