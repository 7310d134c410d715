import type { Claim } from '../../board/claims.js';
import { estimateTokens } from '../../models/tokens.js';
import type { Document } from '../../sources/document.js';
import { describePlaces } from '../../sources/place.js';
import { withLanguage } from '../../system/language.js';
import { fold } from '../../system/text.js';
import { headerAbove, partEnd } from '../units/parts.js';

/** What a verifier is shown of a claim's source. */
export interface Passage {
  label: string;
  text: string;
  /** It was chosen by the claim's words, so the claim may rest on some other part. */
  isExcerpt?: boolean;
}

export interface NamedDocument extends Document {
  name: string;
}

const WORD = /\p{Script=Han}|[\p{L}\p{N}]+/gu;

/** The row or the part that a claim came from. Undefined if the source no longer has it. */
export function passageOf(claim: Claim, document: NamedDocument, tokens: number): Passage | undefined {
  const { name, text, places, columns } = document;
  const { sheet, read_from: from = 0, read_to: to = text.length, digest, part_of: whole } = claim.header ?? {};
  if (columns && claim.row !== undefined) {
    const row = places.find((span) => span.row === claim.row && (sheet === undefined || span.sheet === sheet));
    // The label is part of the verdict's digest, which a reworded translation must not change.
    return (
      row && {
        label: `${name}, ${withLanguage('en', () => describePlaces([row]))}:`,
        text: text.slice(row.from, row.to).trim(),
      }
    );
  }
  if (from > 0 && from >= text.length) return undefined;
  // What an agent saved on the way says where its part starts, and not where it ends.
  const parts = partsOf(document, { from, to: whole && !digest ? text.length : Math.min(to, text.length) }, tokens);
  return parts.length > 1 ? closest(claim, parts) : parts[0];
}

/** For a claim that may be from any of these: all of them if they fit, or else the part that is most like it. */
export function passageAmong(claim: Claim, documents: NamedDocument[], tokens: number): Passage | undefined {
  const parts = documents.flatMap((document) => partsOf(document, { from: 0, to: document.text.length }, tokens));
  if (parts.length < 2) return parts[0];
  const fits = parts.reduce((sum, { label, text }) => sum + estimateTokens(label + text), 0) <= tokens;
  if (!fits) return closest(claim, parts);
  return { label: 'The sources:', text: parts.map(({ label, text }) => `${label}\n${text}`).join('\n\n') };
}

function partsOf(document: NamedDocument, stretch: { from: number; to: number }, tokens: number): Passage[] {
  const { name, text } = document;
  const parts: Passage[] = [];
  let { from } = stretch;
  do {
    const to = Math.min(stretch.to, partEnd(document, from, tokens));
    const header = from > 0 && !document.columns ? headerAbove(document, from) : undefined;
    const label = to - from < text.length ? `A part of ${name}:` : `${name}:`;
    parts.push({ label, text: (header ? `${header}\n` : '') + text.slice(from, to) });
    from = to;
  } while (from < stretch.to);
  return parts;
}

/** A word counts for more the fewer parts hold it. */
function closest({ text }: Claim, parts: Passage[]): Passage {
  const texts = parts.map((part) => fold(part.text));
  const scores = parts.map(() => 0);
  for (const word of new Set(fold(text).match(WORD))) {
    const holding = [...texts.keys()].filter((index) => texts[index]?.includes(word));
    for (const index of holding) scores[index] = (scores[index] ?? 0) + 1 / holding.length;
  }
  const best = scores.reduce((top, score, index) => (score > (scores[top] ?? 0) ? index : top), 0);
  return { ...(parts[best] as Passage), isExcerpt: true };
}
