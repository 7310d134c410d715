/** A paragraph says something of its own if the other version lacks more than this share of its words. */
const NEW_SHARE = 0.25;
/** What a plain version has in place of links and pictures. */
const STAND_INS = /\b(?:https?|mailto|tel|cid):[^\s<>]+|\[(?:image: [^[\]]*|\d+)\]/gi;
/** Scripts that are written without spaces count by the letter. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const WORD = new RegExp(String.raw`${UNSPACED}|(?:(?!${UNSPACED})\p{L}){1,40}|\d+`, 'gu');

/** A piece of what a mail program shows as the mail's text. */
export interface Piece {
  /** Empty if it has nothing but pictures. */
  text: string;
  isHtml?: boolean;
  problem?: string;
  /** `hasText` says whether the mail has any text at all. */
  write(hasText: boolean): string;
}

/** Of the versions of one text, the HTML, since the plain one loses tables and struck text. What only that has follows. */
export function best(versions: Piece[][]): Piece[] {
  const written = versions.filter((pieces) => pieces.length > 0);
  const whole = written.filter((pieces) => pieces.every(({ problem }) => !problem));
  const html = whole.findLast((pieces) => pieces.some(({ isHtml }) => isHtml));
  const plain = whole.find((pieces) => pieces !== html && textOf(pieces));
  if (html && !plain) return html;
  if (html && plain && textOf(html)) return [...html, ...onlyIn(textOf(plain), textOf(html))];
  // The other version may have had more.
  const broken = written.filter((pieces) => !whole.includes(pieces));
  const problems = broken.flat().flatMap((piece) => (piece.problem ? { ...piece, write: () => '' } : []));
  return plain ? [...plain, ...problems] : (broken.at(-1) ?? written[0] ?? []);
}

function onlyIn(plain: string, html: string): Piece[] {
  const known = new Set(wordsOf(html));
  const isNew = (text: string): boolean => {
    const words = wordsOf(text);
    return words.filter((word) => !known.has(word)).length > words.length * NEW_SHARE;
  };
  // Of a text that is new as a whole, a short paragraph may be in the HTML by chance.
  const text = isNew(plain)
    ? plain
    : plain
        .split(/\n[ \t>]*\n/)
        .filter(isNew)
        .join('\n\n');
  return text ? [{ text, write: () => `[in the plain text version]\n${text}` }] : [];
}

function textOf(pieces: Piece[]): string {
  return pieces.flatMap(({ text }) => text || []).join('\n\n');
}

function wordsOf(text: string): string[] {
  return text.replace(STAND_INS, ' ').toLowerCase().match(WORD) ?? [];
}
