import type { ReadOptions } from './read-bytes.js';
import { formatOf, readDocument } from './source.js';

const SAMPLE_ROWS = 5;

/** By name alone. A URL with another name is still read as rows if its server says that it is a table. */
export function isTable(location: string): boolean {
  return formatOf(location)?.readRows !== undefined;
}

interface TablePeek {
  columns: string[];
  /** A few readable rows, spread evenly from the first to the last, since files are often sorted. */
  sample: Record<string, unknown>[];
  /** With those that cannot be read. */
  rows: number;
}

/** Nothing in it is redacted. A source that cannot be read as rows is a `Fault` that names it. */
export async function peekTable(location: string, options: ReadOptions = {}): Promise<TablePeek> {
  const { text, places, columns = [] } = await readDocument(location, { ...options, rows: true });
  const readable = places.filter((place) => place.problem === undefined);
  const step = (readable.length - 1) / (SAMPLE_ROWS - 1);
  const picked = new Set(Array.from({ length: SAMPLE_ROWS }, (_, index) => readable[Math.round(index * step)]));
  const sample = [...picked].flatMap((place) => (place ? [JSON.parse(text.slice(place.from, place.to))] : []));
  return { columns, sample, rows: places.length };
}
