import { digestOf } from '../system/digest.js';
import { Fault, messageOf, Suspension } from '../system/errors.js';
import { t } from '../system/language.js';
import type { Document } from './document.js';
import { type Format, formatOfBytes, formatOfName, formatOfType, notATable, TEXT } from './formats.js';
import type { Picture, ReadContext, Transcript } from './reader.js';

export const MAX_SOURCE_BYTES: number = 64 * 1024 * 1024;
export const tooLarge = (): string =>
  t`is larger than ${MAX_SOURCE_BYTES / 1024 / 1024} MB, which is the limit. Split it.`;
/** Of files inside files, such as a mail that forwards a mail. */
const MAX_NESTING = 10;
const MAX_NESTED_BYTES = 4 * MAX_SOURCE_BYTES;

/** Its pictures' ids are unique among all files. */
export type Transcriber = (picture: Picture, signal?: AbortSignal) => Promise<Transcript>;

export interface ReadOptions extends Pick<ReadContext, 'encoding' | 'sheet' | 'signal'> {
  /** Keeps HTML, mail and CSV as they are written. */
  raw?: boolean;
  /** Reads a table as rows, and refuses any other source. */
  rows?: boolean;
  /** A URL may not lead to a private address. */
  isPublicOnly?: boolean;
  /** Default: tesseract, if it is installed. */
  transcriber?: Transcriber;
}

type Origin = ReadOptions & Pick<ReadContext, 'name' | 'charset' | 'baseUrl'> & { format?: Format };

/** Throws a permanent `Fault` that names the location, for what cannot be read at all. */
export async function documentOf(bytes: Uint8Array, location: string, origin: Origin): Promise<Document> {
  try {
    return await read(bytes, origin, 0, { bytes: 0 });
  } catch (error) {
    throw new Fault('permanent', t`${location}: ${problemOf(error, origin)}`, { cause: error });
  }
}

async function read(bytes: Uint8Array, origin: Origin, depth: number, nested: { bytes: number }): Promise<Document> {
  const { raw, rows, encoding, signal, transcriber } = origin;
  if (depth > MAX_NESTING) throw new Error(t`lies more than ${MAX_NESTING} files deep. Save it as a file of its own.`);
  nested.bytes += bytes.length;
  if (nested.bytes > MAX_NESTED_BYTES)
    throw new Error(
      t`is past the limit of ${MAX_NESTED_BYTES / 1024 / 1024} MB for all the files in one. Save it as a file of its own.`,
    );
  const format = formatOfBytes(bytes, raw && !rows && origin.format?.isText ? TEXT : origin.format);
  const load = rows ? format.readRows : format.read;
  if (!load) throw new Error(notATable());
  let digest: string | undefined;
  return (await load())(bytes, {
    ...origin,
    async transcribe(picture) {
      digest ??= digestOf(bytes);
      const transcribe = transcriber ?? (await import('./pictures/transcriber.js')).byTesseract;
      return transcribe({ ...picture, id: digestOf(`${digest} ${picture.id}`) }, signal);
    },
    async readInner(inner, { name, type, charset }) {
      const own = { name, charset, encoding, signal, transcriber, format: formatOfName(name) ?? formatOfType(type) };
      return read(inner, own, depth + 1, nested).catch((error) => ({
        text: '',
        places: [],
        gaps: [{ reason: problemOf(error, own) }],
      }));
    },
  });
}

/** A model's failure, a budget and a stop are not the file's problem, and pass through. */
function problemOf(error: unknown, { signal }: Origin): string {
  signal?.throwIfAborted();
  if (error instanceof Fault || error instanceof Suspension) throw error;
  return messageOf(error);
}
