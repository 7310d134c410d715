import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { ClosedUnit } from '../../board/data-file.js';
import { isEdited } from '../../board/edited-sources.js';
import type { Source, Task } from '../../board/subtask.js';
import { isLinkOut } from '../../sandbox/confinement.js';
import { documentSchema, redactDocument } from '../../sources/document.js';
import { VisionFault } from '../../sources/pictures/vision.js';
import { isUrl, readBytes, readDocument, readFile } from '../../sources/source.js';
import { digestOf } from '../../system/digest.js';
import { replaceFile } from '../../system/durable.js';
import { Fault } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { movedParts } from './parts.js';
import type { HopKit } from './unit-runner.js';
import { isOneReply } from './width.js';

const snapshotSchema = documentSchema.extend({ fileDigest: z.string().optional() });
/** A document, with the digest of its file's bytes unless it is a URL's. */
type Snapshot = z.infer<typeof snapshotSchema>;

/**
 * Reads a hop's sources. Parts are counted in characters, so every part must be cut from the same text, whatever has
 * happened to the source: one that is read in parts has a snapshot until it is finished.
 */
export class SourceReader {
  /** A snapshot keeps its name when its source moves. */
  private readonly firstLocations: Map<string, string | undefined>;

  constructor(private readonly kit: HopKit) {
    this.firstLocations = new Map(kit.assignment.task.sources.map((one) => [one.location, one.planned_as?.location]));
  }

  /**
   * A source that has begun goes on from its snapshot, unless its file has been edited or more of it can now be read.
   * Then it starts over, and `kept` are the parts that still hold.
   */
  async open(source: Source, position: number): Promise<{ document: Snapshot | Fault; kept?: ClosedUnit[] }> {
    const { assignment, ledger, history } = this.kit;
    const key = source.location;
    const parts = ledger.partsOf(key);
    const snapshot = parts.length > 0 && this.snapshotOf(key);
    if (!snapshot) return { document: await this.read(source, assignment.task) };
    const wasEdited = snapshot.fileDigest !== undefined && isEdited(assignment.host.locate(key), snapshot.fileDigest);
    const mayDiffer = wasEdited || (isUrl(key) ? snapshot.gaps : history.wasGap(key));
    const now = mayDiffer ? await this.read(source, assignment.task) : snapshot;
    let kept: ClosedUnit[] = [];
    if (!wasEdited) {
      if (now instanceof Fault) return { document: snapshot };
      if (now.text === snapshot.text) return { document: now };
      // Records and rows are reused by their own text.
      if (!isOneReply(assignment.task)) kept = movedParts(parts, snapshot.text, now.text);
    }
    ledger.startOver({ key, source: key, position });
    history.recordRecovered(key);
    this.dropSnapshot(key);
    return { document: now, kept };
  }

  /** Gives the source's own fault. One of the model that reads its pictures is thrown. */
  async read(
    { location, mark, raw, encoding, sheet, public_only }: Source,
    { each }: Pick<Task, 'each'>,
  ): Promise<Snapshot | Fault> {
    const { assignment, transcriberFor } = this.kit;
    const options = {
      raw,
      encoding,
      sheet,
      isPublicOnly: public_only,
      rows: each === 'row',
      transcriber: transcriberFor(location),
    };
    try {
      const at = assignment.host.locate(location);
      if (assignment.task.sandbox && isLinkOut(assignment.subtask.workspace, at))
        return new Fault(
          'permanent',
          t`${location}: has become a link that leads out of the sandbox. Remove the link.`,
        );
      const bytes = isUrl(at) ? undefined : readBytes(at);
      const fileDigest = bytes && digestOf(bytes);
      const document = redactDocument(await (bytes ? readFile(at, bytes, options) : readDocument(at, options)));
      if (mark === undefined || document.text.normalize().includes(mark.normalize()))
        return { ...document, fileDigest };
      return new Fault('permanent', t`${location}: does not hold its mark "${mark}", so it may be the wrong source.`);
    } catch (error) {
      if (error instanceof Fault && !(error instanceof VisionFault)) return error;
      throw error;
    }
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
    return join(this.kit.spillDir, `source-${digestOf(this.firstLocations.get(location) ?? location)}.${kind}`);
  }
}
