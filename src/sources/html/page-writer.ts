import { footnote, footnoteMark, pictureMark, struck, superscript } from '../markup.js';
import { fieldText } from './fields.js';
import {
  ANCHOR,
  BLOCK,
  cleaned,
  collapsed,
  fenced,
  finished,
  indented,
  inOneLine,
  inside,
  LINE,
  tidy,
} from './flow.js';
import { markersOf } from './lists.js';
import { mathText } from './math.js';
import { Nesting } from './nesting.js';
import { isNote, markName, noteAt } from './notes.js';
import type { Page } from './page.js';
import { isIconSized, markOf, type PagePicture, pictureOf } from './pictures.js';
import type { Style } from './styles.js';
import { tableText } from './tables.js';
import * as tags from './tags.js';
import { attribute, type Element, findAll, isElement, isText, type Node, nameOf, rolesOf, textOf } from './tree.js';

/** Lists and quotations that lie deeper are not indented further. */
const MAX_INDENTS = 12;

export interface PageOptions {
  /** What a link is written with, or undefined for its label alone. */
  addressOf(href: string): string | undefined;
  /** The page that a link leads to, if it is at hand. */
  pageOf?(href: string): Page | undefined;
  /** What stands for a picture. */
  picture?(picture: PagePicture): string;
  /** Where each of these elements starts, the text gets its number between two `ANCHOR`s. */
  anchors?: Map<Element, number>;
}

/** Writes a page as text, and tells what it met. */
export class PageWriter {
  /** Without icons. */
  readonly pictures: PagePicture[] = [];
  /** The addresses of other pages and files that it shows. */
  readonly frames: string[] = [];
  /** How much text it has of its own, without marks and pictures. */
  characters = 0;
  private readonly nesting = new Nesting();
  private notes = '';
  private anchor = '';
  private lastText = '';
  private isAfterMath = false;
  private whiteSpace = '';
  private markerOf = (_item: Element): string => '- ';

  constructor(
    private readonly page: Page,
    private readonly options: PageOptions,
    private readonly isInNote = false,
  ) {}

  write(): string {
    return finished(this.node(this.page.root) + this.notes);
  }

  private node(node: Node): string {
    if (isText(node)) return this.text(node.value);
    if (!isElement(node) || tags.UNSEEN.has(node.tagName)) return '';
    // A formula is often followed by a drawing of itself.
    if (this.isAfterMath && attribute(node, 'aria-hidden') === 'true') return '';
    if (node.attrs.length > 0 && this.isSpare(node)) return '';
    this.noteAnchor(node);
    const style = this.page.styles.of(node);
    const isBlock = tags.isBlock(node, style);
    const marks = tags.marksOf(node, style);
    // Hidden blocks are mostly tabs and answers that a click shows. Hidden words would run into those that are seen.
    if (!isBlock && tags.isHidden(node, style) && !/^(table|li|d[dt]|pre)$/.test(node.tagName)) marks.push(this.hide);
    const outer = this.whiteSpace;
    this.whiteSpace = style.whiteSpace ?? outer;
    const text = this.nesting.marked(marks, () => this.element(node, style));
    this.whiteSpace = outer;
    if (this.nesting.has('pre')) return isBlock ? LINE + text + LINE : text;
    if (isBlock && node.tagName !== 'li') {
      const edge = this.nesting.has('item') && /^[ou]l$/.test(node.tagName) ? LINE : BLOCK;
      return edge + text + edge + this.dueNotes();
    }
    return tags.isBox(node, style, marks) ? ` ${text} ` : text;
  }

  private readonly hide: tags.Mark = (line) => (this.isAfterMath ? line : tags.hidden(line));

  /** A note that already follows its mark, its link back, or the number of a printed page in the midst of a sentence. */
  private isSpare(element: Element): boolean {
    if (this.page.writtenNotes.has(element)) return true;
    if (isNote(element)) this.page.writtenNotes.add(element);
    const roles = rolesOf(element);
    if (roles.includes('pagebreak') && element.childNodes.every(isText) && !this.options.anchors?.has(element))
      return /^\s*\w{1,6}\s*$/.test(textOf(element));
    return this.isInNote && roles.includes('backlink');
  }

  private element(element: Element, style: Style): string {
    const name = element.tagName;
    if (tags.FIELDS.has(name)) return this.counted(fieldText(element, this.page));
    if (tags.PREFORMATTED.has(name) && !this.nesting.has('pre'))
      return fenced(
        this.nesting.within('pre', () => this.children(element)),
        tags.languageOf(element),
      );
    if (tags.FRAMES.has(name)) return this.frame(element, style);
    if (/^h[1-6]$/.test(name) && !this.nesting.has('heading')) {
      const text = inOneLine(this.nesting.within('heading', () => this.children(element)));
      return text && `${'#'.repeat(Number(name[1]))} ${text}`;
    }
    switch (nameOf(element)) {
      case 'br':
        return '\n';
      case 'hr':
        return `${BLOCK}* * *${BLOCK}`;
      case 'a':
        return this.link(element);
      case 'img':
        return this.picture(element);
      case 'svg':
        return this.drawing(element);
      case 'math': {
        const text = this.counted(mathText(element).trim());
        this.isAfterMath = true;
        return attribute(element, 'display') === 'block' ? BLOCK + text + BLOCK : text;
      }
      case 'table':
        return this.table(element);
      case 'ol':
      case 'ul': {
        const outer = this.markerOf;
        this.markerOf = markersOf(element, style);
        const text = this.children(element);
        this.markerOf = outer;
        return text;
      }
      case 'li':
        return LINE + this.indent(element, this.markerOf(element), 'item') + LINE + this.dueNotes();
      case 'dt':
        return LINE + this.children(element) + LINE;
      case 'dd':
        return LINE + this.indent(element, ': ', 'item') + LINE;
      case 'blockquote':
        return this.indent(element, '> ', 'quotation');
      default:
        return this.children(element, /flex|grid/.test(style.display ?? '') ? ' ' : '');
    }
  }

  private children({ childNodes }: Element, between = ''): string {
    let text = '';
    for (const child of childNodes) {
      // An item that was moved keeps its number from the others.
      if (isElement(child) && child.tagName === 'li' && this.page.writtenNotes.has(child)) this.markerOf(child);
      text += this.node(child) + between;
    }
    return text;
  }

  private text(value: string): string {
    if (this.nesting.has('pre')) return this.counted(cleaned(value));
    const keepsLines = /^(pre|break)/.test(this.whiteSpace);
    return this.counted(keepsLines ? value.split('\n').map(collapsed).join('\n') : collapsed(value));
  }

  private counted(text: string): string {
    const { length } = text.trim();
    this.lastText = text;
    if (length === 0) return text;
    this.characters += length;
    this.isAfterMath = false;
    return this.anchored(text);
  }

  private noteAnchor(element: Element): void {
    const anchor = this.options.anchors?.get(element);
    if (anchor !== undefined) this.anchor ||= ANCHOR + anchor + ANCHOR;
  }

  /** The anchor goes on the next text, so that what is empty stays empty. */
  private anchored(text: string): string {
    const { anchor } = this;
    if (!anchor || !text) return text;
    this.anchor = '';
    return inside(text, (inner) => anchor + inner);
  }

  private indent(element: Element, marker: string, kind: 'item' | 'quotation'): string {
    if (this.nesting.depthOf(kind) >= MAX_INDENTS) return marker + this.children(element);
    const text = tidy(this.nesting.within(kind, () => this.children(element)));
    return indented(text, marker, kind === 'item' ? ' '.repeat(marker.length) : marker);
  }

  private table(element: Element): string {
    const { styles } = this.page;
    let [row, isStruck]: [Element | undefined, boolean] = [undefined, false];
    const write = (cell: Element, around: Element[]): string => {
      if (around[0] !== row) [row, isStruck] = [around[0], around.some((one) => tags.isStruck(styles.of(one)))];
      for (const one of around) if (cell === one.childNodes.find(isElement)) this.noteAnchor(one);
      return this.nesting.marked(isStruck ? [struck] : [], () => this.node(cell));
    };
    return (
      this.nesting.within('table', () =>
        tableText(element, { write, isHidden: (cell) => tags.isHidden(cell, styles.of(cell)) }),
      ) + this.dueNotes()
    );
  }

  private link(element: Element): string {
    const href = attribute(element, 'href')?.trim() ?? '';
    if (!href || this.nesting.has('link') || this.nesting.has('pre')) return this.children(element);
    const address = /^(#|javascript:|data:)/i.test(href) ? undefined : this.options.addressOf(href);
    const mark = address ? undefined : this.noteMark(element, href);
    if (mark) return this.counted(mark);
    const label = this.nesting.within('link', () => this.children(element));
    return address ? inside(label, (text) => `[${text}](${cleaned(address)})`) : label;
  }

  /** If the link is a footnote's mark. The note is then due after the block. */
  private noteMark(link: Element, href: string): string | undefined {
    const page = href.startsWith('#') ? this.page : this.options.pageOf?.(href);
    const note = page && noteAt(page, href);
    const name = markName(link, { hasNote: Boolean(note), before: this.nesting.has(superscript) ? '' : this.lastText });
    if (!name) return undefined;
    if (page && note && !this.isInNote && !page.writtenNotes.has(note)) {
      page.writtenNotes.add(note);
      const text = new PageWriter(page, { ...this.options, anchors: undefined }, true).children(note);
      this.notes += BLOCK + footnote(name, finished(text)) + BLOCK;
    }
    return footnoteMark(name);
  }

  private dueNotes(): string {
    const { notes } = this;
    if (!notes || !this.nesting.isEmpty) return '';
    this.notes = '';
    return notes;
  }

  private picture(element: Element): string {
    const picture = pictureOf(element, this.page.styles.of(element));
    if (!picture.isIcon && picture.source) this.pictures.push(picture);
    return this.anchored((this.options.picture ?? markOf)(picture));
  }

  private drawing(svg: Element): string {
    const words = findAll(svg, 'text', 'foreignObject').map((one) =>
      inOneLine(this.children(one, one.tagName === 'text' ? ' ' : '')),
    );
    const pictures = findAll(svg, 'image').map((image) => this.picture(image));
    return pictures.join(' ') + (words.some(Boolean) ? pictureMark(words.filter(Boolean).join(' / ')) : '');
  }

  private frame(element: Element, style: Style): string {
    const source = attribute(element, 'srcdoc') ? 'srcdoc' : (attribute(element, 'src') ?? attribute(element, 'data'));
    if (source && source !== 'about:blank' && !tags.isHidden(element, style) && !isIconSized(element))
      this.frames.push(source);
    return element.tagName === 'object' ? this.children(element) : ' ';
  }
}
