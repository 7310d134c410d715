import { attribute, childOf, childrenOf, type Element, textOf } from '../archive/xml.js';
import { checkbox } from '../markup.js';
import { type Block, joined, PAGE } from '../office/blocks.js';
import { bounded, isTrue } from '../office/package.js';
import { type Look, Runs, unfilled } from '../office/runs.js';
import type { OpenFile } from './file.js';
import { fieldmarkValue } from './forms.js';
import { isDrawing, readFrame } from './frames.js';
import { lookOf, type Style, type Styles, shownIn } from './styles.js';

const MAX_SPACES = 200;

export interface Surroundings {
  file: OpenFile;
  styles: Styles;
  kind: 'body' | 'aside' | 'comment' | 'margin';
  changed(look: Look): Look;
  track(mark: Element): Element[];
  aside(elements: Element[], look: Look, kind?: Surroundings['kind']): Block[];
}

export class ParagraphReader {
  readonly runs = new Runs();
  /** Text boxes. They follow the paragraph, unless that would put them on the next page. */
  readonly after: Block[] = [];
  readonly before: Block[] = [];
  /** Its number, if the file stores that. */
  label?: string;
  private isAfterSpace = true;

  constructor(private readonly around: Surroundings) {}

  read(parent: Element, style: Style, outer: Look): void {
    for (const child of parent.children) {
      const look = lookOf(style, this.around.changed(outer));
      if (typeof child !== 'string') this.element(child, style, outer, look);
      else {
        // As in HTML, the white space of the markup is one space.
        const text = child.replace(/[ \t\r\n]+/g, ' ').slice(this.isAfterSpace && /^[ \t\r\n]/.test(child) ? 1 : 0);
        this.add(shownIn(style, text), look);
        if (text) this.isAfterSpace = text.endsWith(' ');
      }
    }
  }

  private add(text: string, look: Look): void {
    const { kind, file } = this.around;
    file.characters.all += text.length;
    if (kind === 'body' && !look.isStruck && !look.isHidden) file.characters.shown += text.length;
    this.runs.add(text, look);
    if (text) this.isAfterSpace = false;
  }

  private addMark(text: string, look: Look): void {
    this.runs.addMark(text, look);
    if (text) this.isAfterSpace = false;
  }

  private element(element: Element, style: Style, outer: Look, look: Look): void {
    const { around, runs } = this;
    switch (element.name) {
      case 'span':
        this.read(element, { ...style, ...around.styles.of(element, 'text') }, outer);
        break;
      case 'a': {
        const link = attribute(element, 'href');
        this.read(element, style, link && !link.startsWith('#') ? { ...outer, link } : outer);
        break;
      }
      case 's':
        this.add(' '.repeat(bounded(attribute(element, 'c'), 1, MAX_SPACES)), look);
        break;
      case 'tab':
      case 'line-break':
        this.add(element.name === 'tab' ? '\t' : '\n', look);
        break;
      case 'soft-page-break':
        if (around.kind !== 'body') break;
        for (const block of this.after.splice(0)) this.before.push(block);
        runs.add(PAGE);
        break;
      case 'number':
        this.label = textOf(element).trim();
        break;
      case 'note': {
        const text = joined(around.aside(childrenOf(childOf(element, 'note-body')), {}));
        const name = textOf(childOf(element, 'note-citation')).trim() || '*';
        runs.add(around.file.flow.note(name, text), { ...look, position: undefined, link: undefined });
        this.isAfterSpace = false;
        break;
      }
      case 'annotation': {
        const id = attribute(element, 'name') ?? '';
        runs.startAnchor(id);
        const text = joined(around.aside(childrenOf(element), {}, 'comment'));
        runs.addComment(id, text, textOf(childOf(element, 'creator')));
        break;
      }
      case 'annotation-end':
        runs.endAnchor(attribute(element, 'name') ?? '');
        break;
      case 'change':
      case 'change-start':
      case 'change-end':
        this.deletion(around.track(element), outer);
        break;
      case 'ruby-text':
        this.add(`(${textOf(element)})`, look);
        break;
      case 'page-number':
        this.add(around.kind === 'margin' ? '#' : textOf(element), look);
        break;
      case 'hidden-text':
        this.add(textOf(element) || (attribute(element, 'string-value') ?? ''), {
          ...look,
          isHidden: look.isHidden || isTrue(attribute(element, 'is-hidden')),
        });
        break;
      case 'script':
        break;
      default:
        if (isDrawing(element)) {
          const { marks, blocks } = readFrame(element, around, { ...look, position: undefined });
          for (const mark of marks) this.addMark(mark, look);
          for (const block of blocks) this.after.push(block);
        } else {
          const value = formValue(element);
          if (value) this.addMark(value, look);
          else this.read(element, style, outer);
        }
    }
  }

  /** The file keeps deleted text apart, as paragraphs. */
  private deletion(elements: Element[], outer: Look): void {
    if (elements.length === 0) return;
    const look = { ...outer, isStruck: true };
    const [only] = elements;
    if (elements.length === 1 && only && /^[ph]$/.test(only.name)) this.read(only, {}, look);
    else {
      // An empty first or last paragraph stands for a deleted paragraph end.
      const texts = this.around.aside(elements, look).map(({ text }) => text);
      this.runs.add(texts.join('\n').replace(/\n+/g, '\n'));
    }
  }
}

function formValue(element: Element): string | undefined {
  if (element.name === 'fieldmark') return fieldmarkValue(element);
  if (element.name === 'placeholder') return unfilled(textOf(element).replace(/^<|>$/g, ''));
  if (element.name === 'text-input' && !textOf(element).trim()) return unfilled();
  if (element.name !== 'content-control') return undefined;
  if (isTrue(attribute(element, 'checkbox'))) return checkbox(isTrue(attribute(element, 'checked')));
  return isTrue(attribute(element, 'showing-place-holder')) ? unfilled(textOf(element)) : undefined;
}
