import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { translatedDetail } from '../library-errors.js';

const MEGABYTE = 1024 * 1024;
/** A sheet of a million rows is about half of this. */
const MAX_UNPACKED_BYTES = 1024 * MEGABYTE;
/** For a part that is held whole. */
const MAX_PART_BYTES = 64 * MEGABYTE;
const MAX_PARTS = 50_000;

/** The parts of an office file or a book. Names are from the root, in any letter case. */
export class Archive {
  private unpacked = 0;

  private constructor(
    private readonly zip: ZipFile,
    private readonly entries: Map<string, Entry>,
  ) {}

  /** The sizes that the archive declares are checked here, and each part is held to its own as it is unpacked. */
  static async open(bytes: Uint8Array): Promise<Archive> {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const zip = await yauzl.fromBufferPromise(buffer).catch(throwDamaged);
    if (zip.entryCount > MAX_PARTS) throw new Error(t`has more than ${MAX_PARTS} parts, which is the limit. Split it.`);
    const entries = new Map<string, Entry>();
    let size = 0;
    try {
      for await (const entry of zip.eachEntry()) {
        entries.set(entry.fileName.toLowerCase(), entry);
        size += entry.uncompressedSize;
      }
    } catch (error) {
      throwDamaged(error);
    }
    if (size > MAX_UNPACKED_BYTES) throw unpacksPast(MAX_UNPACKED_BYTES);
    return new Archive(zip, entries);
  }

  get names(): string[] {
    return Array.from(this.entries.values(), ({ fileName }) => fileName);
  }

  has(name: string): boolean {
    return this.entries.has(name.toLowerCase());
  }

  async bytes(name: string): Promise<Buffer> {
    if (this.entryOf(name).uncompressedSize > MAX_PART_BYTES) throw unpacksPast(MAX_PART_BYTES, name);
    const chunks: Buffer[] = [];
    for await (const chunk of this.chunks(name)) chunks.push(chunk);
    return Buffer.concat(chunks);
  }

  async *chunks(name: string): AsyncGenerator<Buffer> {
    const entry = this.entryOf(name);
    if (entry.isEncrypted()) throw new Error(encrypted());
    // A file may refer to one part many times.
    this.unpacked += entry.uncompressedSize;
    if (this.unpacked > 2 * MAX_UNPACKED_BYTES) throw unpacksPast(MAX_UNPACKED_BYTES);
    let checksum = 0;
    try {
      for await (const chunk of await this.zip.openReadStreamPromise(entry)) {
        checksum = crc32(chunk, checksum);
        yield chunk;
      }
    } catch (error) {
      throwDamaged(error);
    }
    if (checksum !== entry.crc32) throw damaged(t`${name} does not match its checksum`);
  }

  private entryOf(name: string): Entry {
    const entry = this.entries.get(name.toLowerCase());
    if (!entry) throw damaged(t`it lacks ${name}`);
    return entry;
  }
}

export const encrypted = (): string => t`is encrypted. Save a copy with no password.`;

export function damaged(detail: string): Error {
  return new Error(t`is damaged (${translatedDetail(detail.replace(/\.$/, ''))}). Give an intact copy.`);
}

function throwDamaged(error: unknown): never {
  throw damaged(messageOf(error));
}

function unpacksPast(limit: number, part?: string): Error {
  return new Error(
    t`${part ? t`has a part, ${part}, that ` : ''}unpacks to more than ${limit / MEGABYTE} MB, which is the limit. Split it.`,
  );
}
