import { collapsed } from './flow.js';
import { Styles } from './styles.js';
import { attribute, type Element, eachElement, parseHtml, textOf } from './tree.js';

/** A parsed page, with what must be known of all of it before any of it is written. */
export class Page {
  readonly root: Element;
  readonly ids = new Map<string, Element>();
  /** By the id of their field: the labels that do not stand next to it. */
  readonly farLabels = new Map<string, Element>();
  /** The addresses of its style sheets. */
  readonly links: string[] = [];
  /** The notes that have been written, after their mark or where they stand. */
  readonly writtenNotes = new Set<Element>();
  title = '';
  base: string | undefined;
  hasScripts = false;
  private readonly sheets: string[] = [];
  private compiled: Styles | undefined;

  constructor(html: string, isXml = false) {
    this.root = parseHtml(html, isXml);
    const formParts: Element[] = [];
    eachElement(this.root, (element) => {
      const { tagName } = element;
      const id = attribute(element, 'id') ?? (tagName === 'a' ? attribute(element, 'name') : undefined);
      if (id && !this.ids.has(id)) this.ids.set(id, element);
      const href = attribute(element, 'href');
      const isForScreen = attribute(element, 'media') !== 'print';
      if (tagName === 'style' && isForScreen) this.sheets.push(textOf(element));
      else if (tagName === 'link' && href && isForScreen && /^stylesheet$/i.test(attribute(element, 'rel') ?? ''))
        this.links.push(href);
      else if (tagName === 'title' && element.namespaceURI.endsWith('xhtml'))
        this.title ||= collapsed(textOf(element)).trim();
      else if (tagName === 'base') this.base ??= href;
      else if (tagName === 'script') this.hasScripts = true;
      else if (['label', 'input', 'select', 'textarea'].includes(tagName) && attribute(element, 'type') !== 'hidden')
        formParts.push(element);
    });
    for (const [index, part] of formParts.entries()) {
      const id = part.tagName === 'label' && attribute(part, 'for');
      const [before, after] = [formParts[index - 1], formParts[index + 1]];
      if (id && attribute(before, 'id') !== id && attribute(after, 'id') !== id) this.farLabels.set(id, part);
    }
  }

  get styles(): Styles {
    this.compiled ??= new Styles(this.sheets);
    return this.compiled;
  }

  /** Gives it the sheets that it `links` to. */
  link(linked: Styles): void {
    this.compiled = new Styles(this.sheets, linked);
  }
}
