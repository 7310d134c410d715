import * as z from 'zod';
import { holdsSecret, redact } from '../system/secrets.js';
import { placeSchema } from './place.js';

const spanSchema = placeSchema.extend({
  /** `text.slice(from, to)` is what the source has there, without the label that the text puts before it. */
  from: z.int().nonnegative(),
  to: z.int().nonnegative(),
  /** Why a row could not be read. Its text is then only a placeholder. */
  problem: z.string().optional(),
  /** It names the columns of the rows below it, in a table that was read as text. A header may have several rows. */
  heading: z.boolean().optional(),
});
/** A stretch of a document that a reference can name. */
export type Span = z.infer<typeof spanSchema>;

const unreadSchema = z.object({ reason: z.string(), pages: z.array(z.int()).optional() });
/** Something in a source that its text lacks. The reason says where it is, and what to do. */
export type Unread = z.infer<typeof unreadSchema>;

export const documentSchema = z.object({
  /** What a model is given, with LF line ends. */
  text: z.string(),
  /** In the order of the text. They do not overlap. */
  places: z.array(spanSchema),
  gaps: z.array(unreadSchema).optional(),
  /** What was read, but maybe not as it was meant. Each says where, and what to do. */
  notices: z.array(z.string()).optional(),
  /** Of a table that was read as rows. Then each row is one line of the text, a JSON object, and one place. */
  columns: z.array(z.string()).optional(),
});
/** A source as it was read. It is plain JSON, so it can be stored. */
export type Document = z.infer<typeof documentSchema>;

/** The document with `redact` applied to its text, and its places moved to match. */
export function redactDocument({ text, places, columns, gaps, notices }: Document): Document {
  const named = places.some(hasSecretName) ? places.map(redactNames) : places;
  const clean = columns ? redactTable(text, named, columns) : redactText(text, named);
  return {
    ...clean,
    ...(gaps && { gaps: gaps.map((gap) => ({ ...gap, reason: redact(gap.reason) })) }),
    ...(notices && { notices: notices.map((notice) => redact(notice)) }),
  };
}

const NAMES = ['attachment', 'sheet', 'section'] as const;

function hasSecretName(span: Span, index: number, all: Span[]): boolean {
  return NAMES.some((key) => span[key] !== all[index - 1]?.[key] && holdsSecret(span[key] ?? ''));
}

function redactNames(span: Span): Span {
  return { ...span, ...Object.fromEntries(NAMES.flatMap((key) => (span[key] ? [[key, redact(span[key])]] : []))) };
}

function redactText(text: string, places: Span[]): Document {
  const clean = redact(text);
  if (clean === text) return { text, places };
  let [read, written] = [0, 0];
  const move = (offset: number): number => {
    written += redact(text.slice(read, offset)).length;
    read = offset;
    return written;
  };
  const moved = places.map((place) => ({ ...place, from: move(place.from), to: move(place.to) }));
  // The lengths differ if a secret runs from one place into the next. No places are better than wrong ones.
  return { text: clean, places: move(text.length) === clean.length ? moved : [] };
}

const JSON_STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/g;

/** Redacts value by value, so that each line stays JSON, and a secret is found though JSON has escaped a part of it. */
function redactTable(text: string, places: Span[], columns: string[]): Document {
  const redactValue = (json: string): string => {
    const value = String(JSON.parse(json));
    return redact(value) === value ? json : JSON.stringify(redact(value));
  };
  if (!holdsSecret(text) && !holdsSecret(JSON.stringify([columns, places.filter((place) => 'problem' in place)])))
    return { text, places, columns };
  let clean = '';
  const moved = places.map((place): Span => {
    const [from, line] = [clean.length, text.slice(place.from, place.to)];
    clean += holdsSecret(line) ? line.replace(JSON_STRING_OR_NUMBER, redactValue) : line;
    const { problem } = place;
    return { ...place, ...(problem && { problem: redact(problem) }), from, to: clean.length };
  });
  return { text: clean, places: moved, columns: columns.map(redact) };
}
