import { existsSync } from 'node:fs';
import { readData } from '../../board/data-file.js';
import { isEdited } from '../../board/edited-sources.js';
import type { Source, Subtask } from '../../board/subtask.js';
import { WORDS, withPlace } from '../../report/words.js';
import { excerptOf, type Marked, type Stretch, stretchOf } from '../../results/marking.js';
import { isLinkOut } from '../../sandbox/confinement.js';
import { type Document, redactDocument } from '../../sources/document.js';
import { keptTranscriber } from '../../sources/pictures/transcriber.js';
import { type Place, placeOf } from '../../sources/place.js';
import { reasonOf } from '../../sources/preview.js';
import { hasLines, isUrl, readDocument } from '../../sources/source.js';
import { Fault } from '../../system/errors.js';
import { stampOf } from '../../system/read.js';
import { redact } from '../../system/secrets.js';
import type { Language } from '../../system/text.js';
import { settingsOrDefaults } from '../../workspace/settings.js';
import type { OpenAnswer } from './open-answer.js';
import { idOfSource } from './references.js';

const AROUND = 400;
const MOST_EXCERPTS = 5;
/** How far past a line's start a quotation that starts in it may end. */
const LINE_REACH = 20_000;

/**
 * How a source stands to what was read of it. `unknown`: a page, or a file of which no digest was kept. `foreign`: a
 * program named it and the plan does not, so it is not opened.
 */
export type Standing = 'same' | 'changed' | 'unknown' | 'gone' | 'foreign' | 'unreadable';

export interface Passage {
  location: string;
  standing: Standing;
  /** Why it is unreadable. */
  problem?: string;
  /** Where each of the words stands now. If none does, one excerpt with no mark. */
  excerpts: { place: string; text: Marked }[];
  /** Instead of excerpts, the cells of a table's row as the model was given them. */
  row?: { column: string; text: Marked }[];
  /** The words that were looked for and are not there. */
  unfound: string[];
}

export interface OwnSource {
  subtask: Subtask;
  source: Source;
}

/** Only what a plan names as a source may be opened. */
export function ownSource(subtasks: Subtask[], id: string): OwnSource | undefined {
  for (const subtask of subtasks) {
    const source = subtask.plan?.sources.find(({ location }) => idOfSource(redact(location)) === id);
    if (source) return { subtask, source };
  }
  return undefined;
}

export function standingOf(own: OwnSource | undefined, fileDigest?: string): Standing {
  if (!own || isLinkOut(own.subtask.workspace, own.source.location)) return 'foreign';
  const { location } = own.source;
  if (isUrl(location)) return 'unknown';
  if (!existsSync(location)) return 'gone';
  const digest = fileDigest ?? digestRead(own);
  return digest === undefined ? 'unknown' : isEdited(location, digest) ? 'changed' : 'same';
}

function digestRead({ subtask, source }: OwnSource): string | undefined {
  const location = redact(source.location);
  for (const { header } of readData(subtask.files.data))
    if (header?.source === location && header.file_digest) return header.file_digest;
  return undefined;
}

export interface Sought {
  location: string;
  own?: OwnSource;
  fileDigest?: string;
  place: Place;
  /** Quotations, each with its own place if it has one. */
  quotes: (Place & { quote: string })[];
  /** To mark if there is no quotation. */
  names?: string[];
}

/** Reads the source as it is now, and marks the words in it. No model is called, also not for a picture. */
export async function passageOf(open: OpenAnswer, sought: Sought, language: Language): Promise<Passage> {
  const { location, own, place, names = [] } = sought;
  const passage: Passage = { location, standing: standingOf(own, sought.fileDigest), excerpts: [], unfound: [] };
  if (!own || passage.standing === 'gone' || passage.standing === 'foreign') return passage;
  const document = await documentOf(open, own.source);
  if (document instanceof Fault)
    return { ...passage, standing: 'unreadable', problem: redact(reasonOf(document, own.source.location)) };
  const { text } = document;
  const quotes = sought.quotes.length > 0 ? sought.quotes : names.map((quote) => ({ ...place, quote }));
  const starts = new Set<number>();
  for (const { quote, ...where } of quotes.slice(0, MOST_EXCERPTS)) {
    const stretch = stretchNear(document, where, quote);
    if (!stretch && sought.quotes.length > 0) passage.unfound.push(quote);
    if (!stretch || starts.size === starts.add(stretch.from).size) continue;
    const at = placeAt(document, stretch.from, hasLines(own.source));
    passage.excerpts.push({ place: withPlace('', at, WORDS[language]), text: excerptOf(text, stretch, AROUND) });
  }
  if (passage.excerpts.length === 0) {
    const near = spanOf(document, place);
    const start = excerptOf(text.slice(near?.from, near?.to), undefined, AROUND);
    passage.excerpts.push({ place: near ? withPlace('', place, WORDS[language]) : '', text: start });
  }
  return passage;
}

/** The latest one, since a person looks at one source's values in turn. */
const latest = new WeakMap<OpenAnswer, { version: string; document: Document }>();

async function documentOf(open: OpenAnswer, source: Source): Promise<Document | Fault> {
  const { location, raw, encoding, sheet, public_only: isPublicOnly } = source;
  const version = isUrl(location) ? location : location + stampOf(location);
  const known = latest.get(open);
  if (known?.version === version) return known.document;
  const transcriber = keptTranscriber({ workspace: open.workspace, settings: settingsOrDefaults(open.workspace) });
  try {
    const document = redactDocument(await readDocument(location, { raw, encoding, sheet, isPublicOnly, transcriber }));
    latest.set(open, { version, document });
    return document;
  } catch (error) {
    if (error instanceof Fault) return error;
    throw error;
  }
}

/** At its place first, as a text may hold the same words twice. */
function stretchNear(document: Document, place: Place, quote: string): Stretch | undefined {
  const near = spanOf(document, place);
  const found = near && stretchOf(document.text.slice(near.from, near.to + 2 * quote.length), quote);
  return found ? { from: near.from + found.from, to: near.from + found.to } : stretchOf(document.text, quote);
}

function spanOf({ text, places }: Document, { line, ...place }: Place): Stretch | undefined {
  if (line !== undefined) {
    const from = text.split('\n', line - 1).reduce((sum, one) => sum + one.length + 1, 0);
    return from < text.length ? { from, to: from + LINE_REACH } : undefined;
  }
  const wanted = Object.entries(placeOf(place)) as [keyof Place, unknown][];
  const spans = wanted.length > 0 ? places.filter((span) => wanted.every(([key, value]) => span[key] === value)) : [];
  return spans[0] && { from: spans[0].from, to: spans.at(-1)?.to ?? 0 };
}

function placeAt({ text, places }: Document, at: number, isByLine: boolean): Place {
  const place = placeOf(places.find(({ from, to }) => from <= at && at < to) ?? {});
  if (!isByLine || (place.page ?? place.slide ?? place.row)) return place;
  return { ...place, line: text.slice(0, at).split('\n').length };
}
