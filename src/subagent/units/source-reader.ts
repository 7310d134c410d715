import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { isEdited } from '../../board/edited-sources.js';
import type { Source } from '../../board/subtask.js';
import { documentSchema, redactDocument } from '../../sources/document.js';
import { VisionFault } from '../../sources/pictures/vision.js';
import { isUrl, readBytes, readDocument, readFile } from '../../sources/source.js';
import { digestOf } from '../../system/digest.js';
import { replaceFile } from '../../system/durable.js';
import { Fault } from '../../system/errors.js';
import type { HopKit } from './unit-runner.js';

const snapshotSchema = documentSchema.extend({ fileDigest: z.string().optional() });
/** A document, with the digest of its file's bytes unless it is a URL's. */
export type Snapshot = z.infer<typeof snapshotSchema>;

/**
 * Reads a hop's sources. Parts are counted in characters, so every part must be cut from the same text, whatever has
 * happened to the source: one that is read in parts has a snapshot until it is finished.
 */
export class SourceReader {
  constructor(private readonly kit: HopKit) {}

  /** Gives the source's own fault. One of the model that reads its pictures is thrown. */
  async read({ location, mark, raw, encoding, sheet }: Source): Promise<Snapshot | Fault> {
    const { assignment, transcriberFor } = this.kit;
    const options = {
      raw,
      encoding,
      sheet,
      rows: assignment.task.each === 'row',
      transcriber: transcriberFor(location),
    };
    try {
      const at = assignment.host.locate(location);
      const bytes = isUrl(at) ? undefined : readBytes(at);
      const fileDigest = bytes && digestOf(bytes);
      const document = redactDocument(await (bytes ? readFile(at, bytes, options) : readDocument(at, options)));
      if (mark === undefined || document.text.normalize().includes(mark.normalize()))
        return { ...document, fileDigest };
      return new Fault('permanent', `${location}: does not hold its mark "${mark}", so it may be the wrong source.`);
    } catch (error) {
      if (error instanceof Fault && !(error instanceof VisionFault)) return error;
      throw error;
    }
  }

  /** False for a file that has gone, and for a URL. */
  isEditedSince(location: string, { fileDigest }: Snapshot): boolean {
    return fileDigest !== undefined && isEdited(this.kit.assignment.host.locate(location), fileDigest);
  }

  keepSnapshot(location: string, { text, places, columns, gaps, fileDigest }: Snapshot): void {
    replaceFile(this.fileOf(location, 'json'), JSON.stringify({ text, places, columns, gaps, fileDigest }));
  }

  dropSnapshot(location: string): void {
    for (const kind of ['json', 'txt'] as const) rmSync(this.fileOf(location, kind), { force: true });
  }

  snapshotOf(location: string): Snapshot | undefined {
    const [whole, textOnly] = [this.fileOf(location, 'json'), this.fileOf(location, 'txt')];
    if (existsSync(whole)) return snapshotSchema.parse(JSON.parse(readFileSync(whole, 'utf8')));
    // The first release kept only the text.
    return existsSync(textOnly) ? { text: readFileSync(textOnly, 'utf8'), places: [] } : undefined;
  }

  private fileOf(location: string, kind: 'json' | 'txt'): string {
    return join(this.kit.spillDir, `source-${digestOf(location)}.${kind}`);
  }
}
