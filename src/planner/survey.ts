import { headWithin } from '../models/tokens.js';
import { promptName } from '../sources/names.js';
import type { ReadOptions, Transcriber } from '../sources/read-bytes.js';
import { isUrl, readDocument } from '../sources/source.js';
import { isTable, peekTable } from '../sources/tables.js';
import { Fault } from '../system/errors.js';
import { sizeOf } from '../system/read.js';
import { redact } from '../system/secrets.js';
import { oneLine } from '../system/text.js';
import { expandSource } from './sources.js';

const NAMED = 12;
const OPENED = 3;
const SAMPLE_TOKENS = 90;

const noPictures: Transcriber = async () => ({ text: '(a scan, which is read later)' });

interface Surveyed {
  name: string;
  kilobytes?: number;
  rows?: number;
  columns?: string[];
  sample?: string[];
  /** The rows of the sample, whole. */
  cells?: Record<string, unknown>[];
}

/** What the planner is shown of the sources. */
export interface Survey {
  count: number;
  shown: Surveyed[];
  /** Of all the tables that were opened. */
  columns: string[];
  hasTables: boolean;
}

/** A folder or a glob that holds both kinds is taken file by file. */
export function byKind(sources: string[], folder: string): { row: string[]; source: string[] } {
  const sorted = sources.flatMap((source) => {
    const files = expandSource(source, folder);
    const kinds = new Set(files.map(isTable));
    return kinds.size === 1
      ? { source, isTable: kinds.has(true) }
      : files.map((file) => ({ source: file, isTable: isTable(file) }));
  });
  const ofKind = (wanted: boolean): string[] =>
    sorted.filter((one) => one.isTable === wanted).map(({ source }) => source);
  return { row: ofKind(true), source: ofKind(false) };
}

/** Opens a few files. It fetches no URL, since nothing has been approved yet. */
export async function surveyOf(
  { sources, encoding }: { sources: string[]; encoding?: string },
  folder: string,
): Promise<Survey> {
  const files = [...new Set(sources.flatMap((source) => expandSource(source, folder)))];
  const local = files.filter((file) => !isUrl(file));
  const opened = new Set([true, false].flatMap((kind) => local.filter((f) => isTable(f) === kind).slice(0, OPENED)));
  const shown: Surveyed[] = [];
  for (const file of [...new Set([...opened, ...files.slice(0, NAMED)])].slice(0, NAMED)) {
    const kilobytes = isUrl(file) ? undefined : Math.ceil(sizeOf(file) / 1024);
    const inside = opened.has(file)
      ? await lookInto(file, { encoding, transcriber: noPictures }).catch(unlessFault)
      : undefined;
    shown.push({ name: promptName(file, folder), kilobytes, ...inside });
  }
  const columns = [...new Set(shown.flatMap((one) => one.columns ?? []))];
  return { count: files.length, shown, columns, hasTables: files.some(isTable) };
}

async function lookInto(file: string, options: ReadOptions): Promise<Omit<Surveyed, 'name'>> {
  const head = (text: string): string => headWithin(oneLine(redact(text.slice(0, 5000))), SAMPLE_TOKENS);
  if (!isTable(file)) return { sample: [head((await readDocument(file, options)).text)] };
  const { columns, rows, sample } = await peekTable(file, options);
  return { columns: columns.map(redact), rows, cells: sample, sample: sample.map((row) => head(JSON.stringify(row))) };
}

function unlessFault(error: unknown): undefined {
  if (error instanceof Fault) return undefined;
  throw error;
}
