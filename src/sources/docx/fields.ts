import { attribute, childOf, childrenOf, descendantsOf, type Element, textOf } from '../archive/xml.js';
import { checkbox } from '../markup.js';
import { contentOf } from '../office/package.js';
import { equation, type Look, type Runs, unfilled } from '../office/runs.js';
import { inFont } from '../office/symbols.js';
import { settingOf, switchOf } from './styles.js';

const MAX_OPEN = 40;
const LONGEST_CODE = 4000;

interface Field {
  code: string;
  /** A legacy form field's settings. */
  form?: Element;
  isInResult: boolean;
  hasResult: boolean;
  link?: string;
  /** Its stored result is not shown. */
  isReplaced?: boolean;
}

/** The fields that are open at a point of the text. One may run over many paragraphs. */
export class Fields {
  private readonly open: Field[] = [];

  /** In a header or footer, the stored page number is that of any one page. */
  constructor(private readonly isMargin: boolean) {}

  get isInCode(): boolean {
    return this.open.some(({ isInResult }) => !isInResult);
  }

  get link(): string | undefined {
    return this.open.findLast(({ link }) => link)?.link;
  }

  begin(form?: Element): void {
    if (this.open.push({ code: '', form, isInResult: false, hasResult: false }) > MAX_OPEN) this.open.shift();
  }

  addCode(text: string): void {
    const field = this.open.at(-1);
    if (field && field.code.length < LONGEST_CODE) field.code += text.slice(0, LONGEST_CODE);
  }

  separate(): void {
    const field = this.open.at(-1);
    if (!field) return;
    field.isInResult = true;
    field.isReplaced = this.isMargin && /^\s*PAGE\b/i.test(field.code);
    const [, quoted, bare] = /^\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\]\S*))/i.exec(field.code) ?? [];
    const [, anchor] = /\\l\s+"([^"]*)"/.exec(field.code) ?? [];
    if (quoted || bare) field.link = (quoted ?? bare) + (anchor ? `#${anchor}` : '');
  }

  /** Whether text here is seen. The result of a field inside another's code is not. */
  shows(text: string): boolean {
    const field = this.open.at(-1);
    if (!field) return true;
    if (field.isReplaced || this.open.some((outer) => outer !== field && !outer.isInResult)) return false;
    if (text.trim()) for (const one of this.open) one.hasResult = true;
    return field.hasResult || !field.form;
  }

  /** Adds what the field shows in place of a stored result. */
  end(runs: Runs, look: Look): void {
    const field = this.open.pop();
    if (!field || field.hasResult || this.isInCode) return;
    const [, name = '', rest = ''] = /^\s*(\w+)(.*)/s.exec(field.code) ?? [];
    if (field.form) runs.addMark(formValue(field.form), look);
    else runs.add(this.computed(name.toUpperCase(), rest.trim()), look);
  }

  private computed(name: string, rest: string): string {
    if (name === 'PAGE' && this.isMargin) return '#';
    if (name === 'EQ') return equation(rest);
    if (name === 'MACROBUTTON') return rest.replace(/^\S+\s*/, '');
    if (name === 'LISTNUM' || name.startsWith('AUTONUM')) return '[automatic number]';
    if (name !== 'SYMBOL') return '';
    const code = Number(rest.split(/\s/, 1)[0]);
    return code >= 0x20 ? inFont(characterOf(code), /\\f\s+"([^"]*)"/.exec(rest)?.[1]) : '';
  }
}

/** Control characters are refused, since one of them starts our stand-ins. */
export const characterOf = (code: number): string =>
  Number.isInteger(code) && code >= 0x20 && code <= 0x10ffff ? String.fromCodePoint(code) : '[symbol]';

function formValue(form: Element): string {
  const [box, list] = [childOf(form, 'checkBox'), childOf(form, 'ddList')];
  if (box) return checkbox(switchOf(box, 'checked') ?? switchOf(box, 'default') ?? false);
  const chosen = Number(settingOf(list, 'result') ?? settingOf(list, 'default') ?? 0);
  return attribute(childrenOf(list, 'listEntry')[chosen], 'val')?.trim() || unfilled();
}

/** An element's children, with content controls and custom tags replaced by what they hold. */
export function unwrapped(elements: Element[]): Element[] {
  return elements.flatMap((element) => {
    if (element.name === 'customXml') return unwrapped(contentOf(element));
    if (element.name !== 'sdt') return element;
    const [properties, content] = [childOf(element, 'sdtPr'), childOf(element, 'sdtContent')];
    const box = childOf(properties, 'checkbox');
    if (box) replaceText(content, () => checkbox(switchOf(box, 'checked') ?? false));
    else if (switchOf(properties, 'showingPlcHdr')) replaceText(content, unfilled);
    return unwrapped(contentOf(content));
  });
}

/** In place, since a control may hold runs, paragraphs, cells or rows. Each paragraph's text becomes one `mark`. */
function replaceText(content: Element | undefined, replace: (text: string) => string): void {
  const paragraphs = descendantsOf(content, 'p');
  for (const holder of paragraphs.length > 0 ? paragraphs : [content]) {
    const texts = descendantsOf(holder, 'r').flatMap((run) =>
      childrenOf(run).filter(({ name }) => /^(?:t|sym)$/.test(name)),
    );
    const text = replace(texts.map(textOf).join(''));
    for (const [index, one] of texts.entries())
      Object.assign(one, { name: 'mark', children: index === 0 ? [text] : [] });
  }
}
