import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import type { Document } from './document.js';
import { hasText } from './document-writer.js';
import { TEXT } from './formats.js';
import { describePlaces } from './place.js';
import type { ReadOptions } from './read-bytes.js';
import { formatOf, isUrl, readDocument } from './source.js';

/** What a source holds, or why it cannot be read. */
export interface Preview extends Document {
  /** With each row that cannot be read, or the reason why none of it can. */
  gaps: NonNullable<Document['gaps']>;
}

export async function previewOf(location: string, options: ReadOptions): Promise<Preview> {
  try {
    const { gaps = [], ...document } = await readDocument(location, options);
    const text = gaps.length === 0 || hasText(document) ? document.text : '';
    const rows = document.places.flatMap((span) =>
      span.problem ? { reason: t`${describePlaces([span])}: ${span.problem}` } : [],
    );
    return { ...document, text, gaps: [...gaps, ...rows] };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { text: '', places: [], gaps: [{ reason: reasonOf(error, location) }] };
  }
}

/** A fault's message without the source's name. */
export function reasonOf({ message }: Fault, location: string): string {
  const start = [`${location}: `, `${location}：`].find((one) => message.startsWith(one));
  return start ? message.slice(start.length) : message;
}

/** By name alone. */
export function kindOf(location: string): string {
  return isUrl(location) ? 'URL' : (formatOf(location) ?? TEXT).kind;
}
