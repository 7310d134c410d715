import { comment, inserted, struck, subscript, superscript } from '../markup.js';
import { withoutStandIns } from './stand-ins.js';

const LONGEST_ANCHOR = 80;
const LONGEST_LINK = 2048;

/** What changes the meaning of a stretch of text. */
export interface Look {
  isHidden?: boolean;
  isInserted?: boolean;
  isStruck?: boolean;
  link?: string;
  position?: 'raised' | 'lowered';
}

interface Run {
  text: string;
  look: Look;
}

export const hidden = (text: string): string => around(text, (inner) => `[hidden: ${inner}]`);
export const linked = (label: string, link: string): string =>
  label === link || link.length > LONGEST_LINK ? label : `[${label}](${link})`;
export const equation = (text: string): string => (text.trim() ? `[equation: ${text.trim()}]` : '');

/** A form field with no value. Its prompt is kept if it may be the field's only label. */
export function unfilled(prompt = ''): string {
  const text = prompt.replace(/\s+/g, ' ').trim();
  return !text || /^(?:click (?:or tap|here)|choose an item)/i.test(text)
    ? '[not filled in]'
    : `[not filled in; its prompt is "${text}"]`;
}

/** From the outermost mark to the innermost. */
const LAYERS: [keyof Look, (text: string, look: Look) => string][] = [
  ['isHidden', hidden],
  ['isInserted', inserted],
  ['isStruck', struck],
  ['link', (text, { link = '' }) => around(text, (label) => linked(label, link))],
  ['position', (text, { position }) => (position === 'raised' ? superscript(text) : subscript(text))],
];

/** A paragraph's text. Programs cut it anywhere, so neighbours that look alike share one mark. */
export class Runs {
  private readonly runs: Run[] = [];
  private readonly comments: { id: string; text: string; author?: string }[] = [];
  private readonly anchors = new Map<string, { from: number; to?: number }>();
  private isAfterMark = false;

  add(text: string, look: Look = {}): void {
    if (!text) return;
    if (this.isAfterMark && /^[\p{L}\p{N}]/u.test(text)) this.runs.push({ text: ' ', look });
    this.isAfterMark = false;
    this.runs.push({ text, look });
  }

  /** Something that is no text, such as a checkbox or a picture. It is kept apart from the words beside it. */
  addMark(text: string, look: Look = {}): void {
    if (!text) return;
    const own = { ...look, position: undefined };
    if (/[^\s(]/.test(this.runs.at(-1)?.text.at(-1) ?? ' ')) this.runs.push({ text: ' ', look: own });
    this.runs.push({ text, look: own });
    this.isAfterMark = true;
  }

  startAnchor(id: string): void {
    this.anchors.set(id, { from: this.runs.length });
  }

  endAnchor(id: string): void {
    const anchor = this.anchors.get(id);
    if (anchor) anchor.to ??= this.runs.length;
  }

  /** It goes at the paragraph's end, so that a quotation of the sentence is still found. */
  addComment(id: string, text: string, author?: string): void {
    this.comments.push({ id, text, author });
  }

  /** Without marks, and without what is struck or hidden. */
  get plain(): string {
    return plainOf(this.runs.filter(({ look }) => !look.isStruck && !look.isHidden));
  }

  get text(): string {
    const whole = this.comments.length > 0 ? plainOf(this.runs) : '';
    const comments = this.comments.map(({ id, text, author }) => {
      const { from = 0, to = from } = this.anchors.get(id) ?? {};
      const runs = this.runs.slice(from, Math.min(to, from + LONGEST_ANCHOR + 1));
      const anchor = runs.reduce((sum, run) => sum + run.text.length, 0) > LONGEST_ANCHOR ? '' : plainOf(runs);
      return comment(anchor && anchor !== whole ? `(on "${anchor}") ${text}` : text, author);
    });
    return [marked(this.runs, 0).trim(), ...comments].join(' ').trim();
  }
}

function plainOf(runs: Run[]): string {
  return withoutStandIns(runs.map(({ text }) => text).join(''))
    .replace(/\s+/g, ' ')
    .trim();
}

function marked(runs: Run[], depth: number): string {
  const layer = LAYERS[depth];
  if (!layer) return runs.map(({ text }) => text).join('');
  const [key, mark] = layer;
  let [text, start] = ['', 0];
  for (const [index, { look }] of runs.entries()) {
    const next = runs[index + 1];
    if (next && (next.look[key] || false) === (look[key] || false)) continue;
    const inner = marked(runs.slice(start, index + 1), depth + 1);
    text += look[key] ? mark(inner, look) : inner;
    start = index + 1;
  }
  return text;
}

/** Spaces stay outside the mark. */
function around(text: string, mark: (inner: string) => string): string {
  const inner = text.trim();
  return inner ? text.slice(0, text.indexOf(inner)) + mark(inner) + text.slice(text.trimEnd().length) : text;
}
