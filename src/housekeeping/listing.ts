import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../system/digest.js';
import { replaceFile } from '../system/durable.js';
import type { Workspace } from '../workspace/paths.js';
import { type FileFacts, factsOf, isOlderThan } from './file-facts.js';

/** A saved list expires after this long. */
const ANSWERABLE_MS = 24 * 3_600_000;

/** The last list of files that was shown. The approval comes in a later command, and covers only these. */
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

  /** With no saved list, the approval was given in advance and covers everything. */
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

/** Includes size and time, so that an approval does not cover a file that changed after it was listed. */
export function entryOf({ path, bytes, modifiedAt }: FileFacts): string {
  return `${path} ${bytes} ${modifiedAt}`;
}
