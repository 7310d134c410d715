import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Source } from '../../board/subtask.js';
import { type Document, documentSchema, redactDocument } from '../../sources/document.js';
import { readDocument } from '../../sources/source.js';
import { digestOf } from '../../system/digest.js';
import { replaceFile } from '../../system/durable.js';
import { Fault } from '../../system/errors.js';
import type { HopHost } from '../host.js';

/**
 * Reads a hop's sources. Parts are counted in characters, so every part must be cut from the same text, whatever has
 * happened to the source: one that is read in parts has a snapshot until it is finished.
 */
export class SourceReader {
  constructor(
    private readonly host: HopHost,
    private readonly folder: string,
    private readonly options: { rows: boolean },
  ) {}

  async read({ location, mark, raw }: Source): Promise<Document | Fault> {
    try {
      const document = redactDocument(await readDocument(this.host.locate(location), { raw, ...this.options }));
      if (mark === undefined || document.text.normalize().includes(mark.normalize())) return document;
      return new Fault('permanent', `${location}: does not hold its mark "${mark}", so it may be the wrong source.`);
    } catch (error) {
      if (error instanceof Fault) return error;
      throw error;
    }
  }

  keepSnapshot(location: string, { text, places, columns }: Document): void {
    replaceFile(this.fileOf(location, 'json'), JSON.stringify({ text, places, columns }));
  }

  dropSnapshot(location: string): void {
    for (const kind of ['json', 'txt'] as const) rmSync(this.fileOf(location, kind), { force: true });
  }

  snapshotOf(location: string): Document | undefined {
    const [whole, textOnly] = [this.fileOf(location, 'json'), this.fileOf(location, 'txt')];
    if (existsSync(whole)) return documentSchema.parse(JSON.parse(readFileSync(whole, 'utf8')));
    // The first release kept only the text.
    return existsSync(textOnly) ? { text: readFileSync(textOnly, 'utf8'), places: [] } : undefined;
  }

  private fileOf(location: string, kind: 'json' | 'txt'): string {
    return join(this.folder, `source-${digestOf(location)}.${kind}`);
  }
}
