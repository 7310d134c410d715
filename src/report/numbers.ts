import { mapBlocks } from '../results/blocks.js';
import { withFlags } from './marks.js';

/** `1,234.5`, `20.19.0`. A model's `２` counts too. */
const NUMBER = /[\d０-９]+(?:[.,]\d+)*/g;
/** Digits that state no amount: code, references, links, the number of a list item or a heading, and those in `v8`. */
const NOT_AN_AMOUNT =
  /`[^`\n]*`|[[⟨][\d, …–-]+[\]⟩]|https?:\/\/\S+|^[ \t>#*-]*\d+[.)、](?!\d)|(?:#|[A-Za-z_]|\b(?:rows?|p\.|page|slide|top) )\d+(?:\.\d+)*|第 ?\d+/gim;

/** The numbers that a text states, each with the offset after it and its unit. */
export function numbersIn(text: string): { value: string; end: number }[] {
  const bare = text.replace(NOT_AN_AMOUNT, (match) => ' '.repeat(match.length));
  return Array.from(bare.matchAll(NUMBER), ({ 0: written, index }) => {
    const end = index + written.length;
    return {
      value: plainNumber(written),
      end: end + (/^(?:[-/:]\d+)*[A-Za-z%]*\**/.exec(bare.slice(end))?.[0].length ?? 0),
    };
  });
}

/** Those of the wanted numbers that one of the texts holds, rounded or not. `20` is in `20.19.0`. */
export function numbersHeld(wanted: Iterable<string>, texts: Iterable<string>): Set<string> {
  const [sought, held] = [new Set(wanted), new Set<string>()];
  for (const text of sought.size > 0 ? texts : []) {
    for (const [written] of text.replace(/\[[\d, …]+\]/g, ' ').matchAll(NUMBER)) {
      const value = plainNumber(written);
      const forms = /[.,]/.test(written) ? [value, ...shorterForms(value)] : [value];
      for (const form of forms) if (sought.delete(form)) held.add(form);
    }
    if (sought.size === 0) break;
  }
  return held;
}

/** The text with a flag after each number that `texts` do not hold. */
export function flagNumbers(text: string, texts: Iterable<string>, flag: string): { text: string; flags: number } {
  const held = numbersHeld(
    numbersIn(text).map(({ value }) => value),
    texts,
  );
  let [flags, rank] = [0, 0];
  const flagged = mapBlocks(text, (block, kind) => {
    if (kind === 'code') return block;
    rank = kind === 'row' ? rank + 1 : 0;
    const isRanked = kind === 'row' && new RegExp(`^\\| *${rank}\\.? *\\|`).test(block);
    const stated = numbersIn(block).slice(isRanked ? 1 : 0);
    const unknown = new Map(stated.filter(({ value }) => !held.has(value)).map((one) => [one.end, one]));
    flags += unknown.size;
    return withFlags(block, [...unknown.values()], () => flag);
  });
  return { text: flagged, flags };
}

function plainNumber(written: string): string {
  const digits = written.normalize('NFKC').replace(/,(?=\d{3}(?!\d))/g, '');
  return /^\d{1,15}(?:\.\d+)?$/.test(digits) ? String(Number(digits)) : digits;
}

function shorterForms(value: string): string[] {
  const pieces = value.split(/[.,]/);
  const starts = [pieces[0] ?? '', pieces.slice(0, 2).join('.'), ...(value.includes(',') ? pieces : [])];
  return [...starts, ...[0, 1, 2].map((places) => Number(value).toFixed(places))].map(plainNumber);
}
