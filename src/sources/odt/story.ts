import { t } from '../../system/language.js';
import { attribute, childOf, childrenOf, descendantsOf, type Element } from '../archive/xml.js';
import { damaged } from '../archive/zip.js';
import { type Block, joined, PAGE, paragraphBlock } from '../office/blocks.js';
import { bounded, isTrue } from '../office/package.js';
import type { Look } from '../office/runs.js';
import type { OpenFile } from './file.js';
import { addControls } from './forms.js';
import { isDrawing, readFrame } from './frames.js';
import { Counter, LEVELS } from './lists.js';
import { ParagraphReader, type Surroundings } from './paragraph.js';
import { type Style, type Styles, startsPage } from './styles.js';
import { readTable } from './table.js';

/** Settings and templates, whose text is not shown. */
const UNSHOWN = /-(?:source|decls|template|configuration)$|^(?:change-info|creator|date|creator-initials|number)$/;

const MAX_DELETION_DEPTH = 5;
const DELETION_DEPTHS = new WeakMap<Element, number>();

interface List {
  counter: Counter;
  style?: Element;
  depth: number;
}

/** One run of blocks: the body, or a note, a comment, a header or a text box. */
export class Story implements Surroundings {
  /** The tracked changes that are open here, by id. */
  private readonly open = new Map<string | undefined, string>();
  private cellDepth = 0;
  private hasStarted = false;
  private isBreakDue = false;

  constructor(
    readonly file: OpenFile,
    readonly styles: Styles,
    readonly kind: 'body' | 'aside' | 'comment' | 'margin',
  ) {}

  /** What the open tracked changes make of `look`. */
  changed(look: Look): Look {
    if (this.open.size === 0) return look;
    const kinds = [...this.open.values()];
    return {
      ...look,
      isInserted: look.isInserted || kinds.includes('insertion'),
      isStruck: look.isStruck || kinds.includes('deletion'),
    };
  }

  /** Follows a mark of a tracked change, and gives what was deleted there. Each deletion is given once. */
  track(mark: Element): Element[] {
    const id = attribute(mark, 'change-id');
    const change = this.file.changes.get(id);
    if (mark.name === 'change-end') this.open.delete(id);
    if (mark.name === 'change-start' && change && this.open.size < LEVELS) this.open.set(id, change.name);
    if (mark.name !== 'change' || !change) return [];
    this.file.changes.delete(id);
    // A deletion may hold the mark of another, and a chain of them has no other bound.
    const depth = (DELETION_DEPTHS.get(mark) ?? 0) + 1;
    if (depth > MAX_DELETION_DEPTH) throw damaged(t`its tracked changes nest too deep`);
    for (const inner of descendantsOf(change, 'change')) DELETION_DEPTHS.set(inner, depth);
    return childrenOf(change).filter(({ name }) => name !== 'change-info');
  }

  aside(elements: Element[], look: Look, kind = this.kind): Block[] {
    return new Story(this.file, this.styles, kind === 'body' ? 'aside' : kind).blocks(elements, look);
  }

  blocks(elements: Element[], look: Look = {}): Block[] {
    return elements.flatMap((element) => this.block(element, look));
  }

  private block(element: Element, look: Look): Block[] {
    const { name } = element;
    if (name === 'p' || name === 'h') return this.paragraph(element, look);
    if (name === 'list') return this.list(element, look);
    if (name === 'numbered-paragraph') return this.numbered(element, look);
    if (name === 'table') return this.table(element, look);
    if (name === 'soft-page-break') return this.kind === 'body' ? [{ text: PAGE }] : [];
    if (/^change(?:-start|-end)?$/.test(name)) return this.aside(this.track(element), { ...look, isStruck: true });
    if (name === 'tracked-changes') this.file.addChanges(element);
    else if (name === 'forms') addControls(element, this.file.controls);
    else if (isDrawing(element)) {
      const { marks, blocks } = readFrame(element, this, this.changed(look));
      return [...marks.map((text) => ({ text })), ...blocks];
    } else if (!UNSHOWN.test(name))
      return this.blocks(childrenOf(element), isHiddenSection(element) ? { ...look, isHidden: true } : look);
    return [];
  }

  private paragraph(element: Element, look: Look, item?: { label: string; depth: number }): Block[] {
    const style = this.styles.of(element, 'paragraph');
    const forced = this.forcedBreak(style);
    const reader = new ParagraphReader(this);
    const isHidden = look.isHidden || isTrue(attribute(childOf(element, 'hidden-paragraph'), 'is-hidden'));
    reader.read(element, style, { ...look, isHidden });
    const { text, plain } = reader.runs;
    const level = element.name === 'h' ? bounded(attribute(element, 'outline-level'), 1, LEVELS) : undefined;
    const isOutlined = level && !item && !look.isStruck && /^(?:Outline)?$/.test(style['list-style-name'] ?? '');
    const label =
      isOutlined &&
      this.styles.outline &&
      style['list-style-name'] !== '' &&
      !isTrue(attribute(element, 'is-list-header'))
        ? this.file.outline.next(this.styles.outline, level - 1, startOf(element))
        : item?.label;
    const block = paragraphBlock({
      text,
      plain,
      label: reader.label ?? label,
      depth: item?.depth,
      level: this.kind === 'body' && this.cellDepth === 0 ? (level ?? (style.isTitle ? 1 : undefined)) : undefined,
    });
    return [...(block.text.startsWith(PAGE) ? [] : forced), ...reader.before, block, ...reader.after];
  }

  /** The file records only the breaks that its styles do not force. */
  private forcedBreak(style: Style): Block[] {
    if (this.kind !== 'body' || this.cellDepth > 0) return [];
    const master = style['master-page-name'] || (this.hasStarted ? undefined : 'Standard');
    if (master) this.file.masters.add(master);
    const isForced = this.hasStarted && (this.isBreakDue || startsPage(style));
    this.hasStarted = true;
    this.isBreakDue = /page/.test(style['break-after'] ?? '');
    return isForced ? [{ text: PAGE }] : [];
  }

  private table(element: Element, look: Look): Block[] {
    const forced = this.forcedBreak(this.styles.of(element, 'table'));
    this.cellDepth++;
    const blocks = readTable(
      element,
      (cell) => this.blocks(childrenOf(cell), look),
      (characters) => this.file.standIns.spend(characters),
    );
    this.cellDepth--;
    if (this.kind !== 'body') return [{ text: joined(blocks).replaceAll(PAGE, '') }];
    return [...(blocks[0]?.text.startsWith(PAGE) ? [] : forced), ...blocks];
  }

  private list(element: Element, look: Look, outer?: List): Block[] {
    const name = attribute(element, 'style-name');
    const list: List = {
      counter: outer?.counter ?? this.counterOf(element, look),
      style: this.styles.lists.get(name) ?? outer?.style,
      depth: outer ? Math.min(outer.depth + 1, LEVELS - 1) : 0,
    };
    return childrenOf(element).flatMap((item) => this.item(item, look, list, item.name === 'list-item'));
  }

  private counterOf(list: Element, look: Look): Counter {
    const { listsById, listsByStyle } = this.file;
    // Deleted items take no numbers from the rest.
    if (look.isStruck) return new Counter();
    const [name, id, continued] = ['style-name', 'id', 'continue-list'].map((one) => attribute(list, one));
    const isContinued = isTrue(attribute(list, 'continue-numbering'));
    const counter = listsById.get(continued) ?? (isContinued ? listsByStyle.get(name) : undefined) ?? new Counter();
    if (id !== undefined) listsById.set(id, counter);
    listsByStyle.set(name, counter);
    return counter;
  }

  private numbered(element: Element, look: Look): Block[] {
    const id = `of ${attribute(element, 'list-id') ?? attribute(element, 'style-name')}`;
    const counter = this.file.listsById.get(id) ?? new Counter();
    this.file.listsById.set(id, counter);
    const style = this.styles.lists.get(attribute(element, 'style-name'));
    return this.item(
      element,
      look,
      { counter, style, depth: bounded(attribute(element, 'level'), 1, LEVELS) - 1 },
      true,
    );
  }

  /** Only an item's first paragraph has its label, and an item that opens with a list has none. */
  private item(item: Element, look: Look, { counter, style, depth }: List, isNumbered: boolean): Block[] {
    let isFirst = isNumbered;
    return childrenOf(item).flatMap((child) => {
      if (!/^(?:p|h|list)$/.test(child.name)) return this.block(child, look);
      const hasLabel = isFirst;
      isFirst = false;
      if (child.name === 'list') return this.list(child, look, { counter, style, depth });
      const own =
        this.styles.lists.get(attribute(item, 'style-override')) ??
        style ??
        this.styles.lists.get(this.styles.of(child, 'paragraph')['list-style-name']) ??
        (child.name === 'h' ? this.styles.outline : undefined);
      const label = hasLabel && !look.isStruck ? counter.next(own, depth, attribute(item, 'start-value')) : '';
      return this.paragraph(child, look, { label, depth });
    });
  }
}

const startOf = (heading: Element): string | undefined =>
  isTrue(attribute(heading, 'restart-numbering')) ? (attribute(heading, 'start-value') ?? '1') : undefined;

export const isHiddenSection = (element: Element): boolean =>
  element.name === 'section' && (attribute(element, 'display') === 'none' || isTrue(attribute(element, 'is-hidden')));
