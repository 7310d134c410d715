import { LIST_MARKER, mayHaveFence } from '../system/markdown.js';
import { mapBlocks } from './blocks.js';

export interface Quotation {
  /** Without its marks. */
  text: string;
  /** The offset after its closing mark. */
  end: number;
}

/** Scripts that put no space between words. */
export const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
/** A quotation may be wrapped, but does not run into the next paragraph, item or row. */
const WRAP = String.raw`\n(?![ \t]*(?:\n|${LIST_MARKER}|[|#]))`;
const between = (open: string, close: string): string => `${open}(?:[^${open}${close}\\n]|${WRAP}){1,4000}${close}`;
/** An apostrophe is followed by a letter, and a closing mark is not. */
const single = (open: string, close: string): string =>
  `(?<![\\p{L}\\p{N}])${open}(?=\\p{L})(?:[^${open}${close}\\n]|${close}(?=\\p{L})){1,1000}${close}(?!\\p{L})`;
const OPENING = /["“„«「『＂〝‘'`>]/;
const MARKED = [
  // Code is matched only to be stepped over.
  '`[^`\\n]*`',
  // Not inches, and not an attribute's value.
  `(?<![A-Za-z0-9=])(?="\\S)${between('"', '"')}`,
  ...['“”', '„“', '«»', '「」', '『』', '＂＂', '〝〞'].map(([open = '', close = '']) => between(open, close)),
  single('‘', '’'),
  single("'", "'"),
].join('|');
const BLOCK = String.raw`^[ \t]*>.*(?:\n[ \t]*>.*){0,100}`;
const QUOTED = new RegExp(`${BLOCK}|(?=${OPENING.source})(?:${MARKED})`, 'gmu');
/** A shorter quoted text is usually a term or a title, so it is not checked. */
const FEWEST_WORDS = 3;

/** Text in quotation marks of any kind, and block quotes, outside code. */
export function quotationsIn(text: string): Quotation[] {
  if (!OPENING.test(text)) return [];
  const visible = withoutFencedCode(text);
  // `matchAll` would copy the expression for every item of a report.
  const matches: RegExpExecArray[] = [];
  for (let match = QUOTED.exec(visible); match; match = QUOTED.exec(visible)) matches.push(match);
  return matches.flatMap(({ 0: match, index }): Quotation[] => {
    if (match.startsWith('`')) return [];
    const isBlock = /^[ \t]*>/.test(match);
    const inner = isBlock ? match.replace(/^[ \t]*>/gm, (marker) => ' '.repeat(marker.length)) : match.slice(1, -1);
    // What follows the marks in a block quote is its author's name.
    const marked = isBlock && /^\s*["“„«「『]/.test(inner) ? quotationsIn(inner) : [];
    if (marked.length > 0) return marked.map((one) => ({ ...one, end: index + one.end }));
    const isLongEnough = (inner.match(WORD)?.length ?? 0) >= FEWEST_WORDS;
    return isLongEnough ? [{ text: inner.replace(/\s+/g, ' ').trim(), end: index + match.trimEnd().length }] : [];
  });
}

/** Blanks out fenced code, keeping all offsets. */
function withoutFencedCode(text: string): string {
  if (!mayHaveFence(text)) return text;
  return mapBlocks(text, (block, kind) => (kind === 'code' ? '\n'.repeat(block.length) : block));
}

/** A link's address and a footnote's number, which a quotation leaves out. */
const UNREAD = /\]\((?:[^()\s]|\([^()\s]*\))+\)|\[\^?\d{1,3}\]/g;
/** Normalising would make 106 of 10⁶. */
const RAISED_OR_LOWERED = /[⁰¹²³⁴-⁹]+|[₀-₉]+/g;
const BROKEN_WORD = /(?<=\p{L})[-‐]\s*\n\s*(?=\p{L})|\p{Cf}|\p{Variation_Selector}/gu;
const WORD = new RegExp(
  `[${UNSPACED}]|(?:(?<![\\p{L}\\p{N}])-(?=\\d))?\\d+(?:[.,:/]\\d+)*|(?:(?![${UNSPACED}])[\\p{L}\\p{M}])+|[\\p{Sc}%+=<±°]`,
  'gu',
);

/** The words, numbers and signs of a text, the same in any case, width, layout and punctuation. */
export function* wordsOf(text: string): Generator<string> {
  const plain = text
    .replace(RAISED_OR_LOWERED, ' $& ')
    .normalize('NFKC')
    .replace(UNREAD, ' ')
    .replace(BROKEN_WORD, '')
    .replaceAll('−', '-');
  for (const [word] of plain.toLowerCase().matchAll(WORD)) yield word;
}
