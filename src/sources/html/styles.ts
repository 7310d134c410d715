import { attribute, type Element, parentOf } from './tree.js';

/** The part of an element's CSS that changes what its text means, or where it breaks. */
export interface Style {
  decoration?: string;
  align?: string;
  display?: string;
  whiteSpace?: string;
  listStyle?: string;
  /** These three tell a logo from a scan. */
  width?: string;
  height?: string;
  maxWidth?: string;
}

interface Rule {
  /** The element's own first, then those of its ancestors. Each is a list such as `p`, `.old`, `#price`. */
  compounds: string[][];
  style: Style;
  rank: number;
}

const PROPERTIES = new Map<string, keyof Style>([
  ['text-decoration', 'decoration'],
  ['text-decoration-line', 'decoration'],
  ['vertical-align', 'align'],
  ['display', 'display'],
  ['white-space', 'whiteSpace'],
  ['list-style', 'listStyle'],
  ['list-style-type', 'listStyle'],
  ['width', 'width'],
  ['height', 'height'],
  ['max-width', 'maxWidth'],
]);
const SIZES = ['width', 'height', 'maxWidth'];
/** A saved page lacks its style sheets, and these names say what they do. */
const WELL_KNOWN = `.line-through, .text-decoration-line-through, .strikethrough { text-decoration: line-through }
  .superscript, .align-super { vertical-align: super } .subscript, .align-sub { vertical-align: sub }`;
/** These bound the work for one element. */
const [MAX_RULES_OF_NAME, MAX_ANCESTORS] = [32, 12];

/** Rules whose selectors have only tags, classes, ids and descendants. Those under a condition are left out. */
export class Styles {
  private readonly rules = new Map<string, Rule[]>();
  private count: number;

  /** The rules of `earlier` come before those of `sheets`. */
  constructor(
    sheets: string[],
    private readonly earlier?: Styles,
  ) {
    this.count = earlier?.count ?? 0;
    for (const sheet of earlier ? sheets : [WELL_KNOWN, ...sheets]) this.addSheet(sheet);
  }

  of(element: Element): Style {
    const { attrs, tagName } = element;
    if (attrs.length === 0 && !this.rules.has(tagName) && !this.earlier?.rules.has(tagName)) return {};
    const own = attribute(element, 'style');
    const names = namesOf(element);
    const rules: Rule[] = [];
    for (const name of names) rules.push(...(this.earlier?.rules.get(name) ?? []), ...(this.rules.get(name) ?? []));
    const style: Style = {};
    for (const rule of rules.filter((one) => matches(one, element, names)).sort((a, b) => a.rank - b.rank))
      Object.assign(style, rule.style);
    return own ? Object.assign(style, styleOf(own)) : style;
  }

  private addSheet(sheet: string): void {
    const open: string[] = [];
    let before = '';
    for (const piece of sheet.replace(/\/\*.*?(?:\*\/|$)|<!--|-->/gs, ' ').split(/([{}])/)) {
      if (piece === '{') open.push(before.slice(before.lastIndexOf(';') + 1).trim());
      else if (piece !== '}') before = piece;
      else {
        const selectors = open.pop() ?? '';
        if (open.length < 3 && open.every((outer) => /^@(layer|media (screen|all)$)/.test(outer)))
          this.addRule(selectors, styleOf(before));
      }
    }
  }

  private addRule(selectors: string, style: Style): void {
    if (Object.keys(style).length === 0 || selectors.includes('(')) return;
    // Where there are too many, those that change a meaning are kept, and those that only give a size go first.
    const isSize = Object.keys(style).every((key) => SIZES.includes(key));
    const limit = /line-through|super|sub/.test(`${style.decoration} ${style.align}`) ? 2 : isSize ? 0.25 : 1;
    for (const selector of selectors.split(',')) {
      if (selector.length > 200 || /[^\w\s.#>\u0080-\uffff-]/.test(selector)) continue;
      const compounds = (selector.match(/[^\s>]+|>/g) ?? [])
        .map((compound) => compound.split(/(?=[.#])/).map((name) => (/^[.#]/.test(name) ? name : name.toLowerCase())))
        .reverse();
      const weight = compounds.flat().reduce((sum, [sign]) => sum + (sign === '#' ? 100 : sign === '.' ? 10 : 1), 0);
      const key = compounds[0]?.at(-1) ?? '';
      const rules = this.rules.get(key) ?? [];
      if (rules.length < limit * MAX_RULES_OF_NAME) rules.push({ compounds, style, rank: weight * 1e7 + this.count++ });
      this.rules.set(key, rules);
    }
  }
}

function styleOf(declarations: string): Style {
  const style: Style = {};
  for (const declaration of declarations.toLowerCase().split(';')) {
    const [name = '', value = ''] = declaration.split(/[:!]/);
    const key = PROPERTIES.get(name.trim());
    if (key) style[key] = value.trim().slice(0, 100);
  }
  return style;
}

/** Only of elements that were asked about as ancestors. */
const ancestorNames = new WeakMap<Element, Set<string>>();

function namesOf(element: Element): Set<string> {
  const names = new Set([element.tagName]);
  for (const name of attribute(element, 'class')?.match(/\S+/g) ?? []) names.add(`.${name}`);
  const id = attribute(element, 'id');
  return id ? names.add(`#${id}`) : names;
}

function matches({ compounds }: Rule, element: Element, names: Set<string>): boolean {
  if (!compounds[0]?.every((name) => names.has(name))) return false;
  let [next, steps] = [1, 0];
  for (let at = parentOf(element); at && next < compounds.length && steps++ < MAX_ANCESTORS; at = parentOf(at)) {
    const mustMatch = compounds[next]?.[0] === '>';
    if (mustMatch) next++;
    const has = ancestorNames.get(at) ?? namesOf(at);
    ancestorNames.set(at, has);
    if (compounds[next]?.every((name) => has.has(name))) next++;
    else if (mustMatch) return false;
  }
  return next === compounds.length;
}

/** Whether `vertical-align` raises text (1) or lowers it (-1) by enough to mean something. */
export function shiftOf({ align = '' }: Style): number {
  if (align === 'super' || align === 'sub') return align === 'super' ? 1 : -1;
  const ems = Number.parseFloat(align) / (align.endsWith('%') ? 100 : align.endsWith('em') ? 1 : 16);
  return Math.abs(ems) >= 0.25 ? Math.sign(ems) : 0;
}
