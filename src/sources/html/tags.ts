import { inserted, struck, subscript, superscript } from '../markup.js';
import { inside } from './flow.js';
import { type Style, shiftOf } from './styles.js';
import { attribute, type Element, isElement } from './tree.js';

const setOf = (names: string): Set<string> => new Set(names.split(/\s+/));

export const UNSEEN = setOf('head title script style noscript template noembed noframes datalist rp');
export const FRAMES = setOf('iframe frame embed object');
export const FIELDS = setOf('input select textarea');
export const PREFORMATTED = setOf('pre listing xmp plaintext');
const BLOCKS = setOf(`address article aside blockquote body caption center details dialog dir div dl fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup legend main menu nav ol p search section summary ul`);
/** Boxes on a line, whose text is no part of the word before them. */
const BOXES = setOf('button label output meter progress option marquee audio video canvas object');

export type Mark = (line: string) => string;

const around =
  (open: string, close = open): Mark =>
  (line) =>
    inside(line, (text) => open + text + close);

export const hidden = around('[hidden: ', ']');
const [bold, italic, code] = [around('**'), around('_'), around('`')];
/** These change no meaning, so they are left off where they would run over several lines. */
export const EMPHASES = new Set([bold, italic]);

const MARKS = new Map<string, Mark>(
  Object.entries({
    b: bold,
    strong: bold,
    i: italic,
    em: italic,
    code,
    sup: superscript,
    sub: subscript,
    del: struck,
    s: struck,
    strike: struck,
    ins: inserted,
    q: around('“', '”'),
    rt: around('(', ')'),
  }),
);

export const isStruck = ({ decoration = '' }: Style): boolean => decoration.includes('line-through');

/** From the innermost. */
export function marksOf({ tagName }: Element, style: Style): Mark[] {
  if (!MARKS.has(tagName) && !style.align && !style.decoration) return [];
  const marks = new Set<Mark | undefined>([MARKS.get(tagName)]);
  const shift = BLOCKS.has(tagName) || /^(t[dhr]|table|img|svg|math|su[bp])$/.test(tagName) ? 0 : shiftOf(style);
  if (shift !== 0) marks.add(shift > 0 ? superscript : subscript);
  if (isStruck(style)) marks.add(struck);
  return [...marks].filter((mark) => mark !== undefined);
}

/** How often a mark is written inside itself. An exponent may have an exponent. */
export function maxNestingOf(mark: Mark): number {
  return mark === superscript || mark === subscript ? 4 : 1;
}

export function isBlock({ tagName }: Element, { display = '' }: Style): boolean {
  return BLOCKS.has(tagName) || /^(block|flex|grid|list-item|table(-row)?)$/.test(display);
}

export function isBox({ tagName }: Element, { display = '' }: Style, marks: Mark[]): boolean {
  if (display === 'inline-block') return marks.length === 0;
  return BOXES.has(tagName) || /^(inline-(flex|grid|table)|table-cell)/.test(display);
}

/** A sheet's `display: none` does not count, since rules that are not read here often undo it. */
export function isHidden(element: Element, { display }: Style): boolean {
  if (attribute(element, 'hidden') !== undefined) return true;
  return display === 'none' && /display/i.test(attribute(element, 'style') ?? '');
}

export function languageOf(pre: Element): string {
  return /language-([\w+#-]+)/.exec(attribute(pre.childNodes.find(isElement), 'class') ?? '')?.[1] ?? '';
}
