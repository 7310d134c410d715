import { defaultTreeAdapter, parse, type DefaultTreeAdapterTypes as Tree } from 'parse5';
import { t } from '../../system/language.js';
import { tooMany } from '../limits.js';

export type Element = Tree.Element;
export type Node = Tree.ChildNode;

/** The parser's work for each tag grows with the depth, and the readers recurse. */
const MAX_DEPTH = 1000;
const MAX_ELEMENTS = 2_000_000;

const SELF_CLOSED = /<([a-z][\w:.-]*)((?:\s+[\w:.-]+\s*=\s*(?:"[^"<]*"|'[^'<]*')){0,200})\s*\/>/gi;
const XHTML_START = /^\s*<\?xml|<html\s[^<>]*xmlns\s*=/i;

/** The `html` element, as a browser would build it. */
export function parseHtml(html: string, isXml = false): Element {
  let [depth, count] = [0, 0];
  const insertBefore = (parent: Tree.ParentNode, node: Node, next: Node): void => {
    parent.childNodes.splice(parent.childNodes.lastIndexOf(next), 0, node);
    node.parentNode = parent;
  };
  const treeAdapter: typeof defaultTreeAdapter = {
    ...defaultTreeAdapter,
    // What strays into a table goes before it. The default looks for the table from the start, each time.
    insertBefore,
    insertTextBefore: (parent, text, next) => insertBefore(parent, defaultTreeAdapter.createTextNode(text), next),
    onItemPop(element) {
      depth--;
      // An array that grew keeps room for 16 more, which is half of a large page's memory. One of few items is cheap to copy.
      if (element.childNodes.length < 16) element.childNodes = element.childNodes.slice();
      if (element.attrs.length > 0 && element.attrs.length < 16) element.attrs = element.attrs.slice();
      // The parser adds a character at a time, and reading one joins the pieces.
      for (const { value } of element.attrs) value.charCodeAt(0);
      if (element.childNodes.length < 16)
        for (const child of element.childNodes) if (isText(child)) child.value.charCodeAt(0);
    },
    onItemPush() {
      if (++depth > MAX_DEPTH) throw new Error(t`nests its HTML too deeply to be read. Save it as text.`);
      if (++count > MAX_ELEMENTS) throw tooMany(MAX_ELEMENTS, t`tags`);
    },
  };
  const markup = isXml ? withoutCdata(html) : html;
  const closed = isXml || XHTML_START.test(html.slice(0, 2000)) ? withEndTags(markup) : markup;
  return parse(closed, { treeAdapter }).childNodes.find(isElement) as Element;
}

/** To an HTML parser, `<title/>` or `<del/>` is never closed, and `</br>` is a second line break. */
function withEndTags(xhtml: string): string {
  return xhtml.replace(SELF_CLOSED, (tag, name, rest) => (/^br$/i.test(name) ? tag : `<${name}${rest}></${name}>`));
}

/** An HTML parser takes CDATA for a comment. */
function withoutCdata(xml: string): string {
  return xml.replace(/<!\[CDATA\[(.*?)(?:\]\]>|$)/gs, (_, text) =>
    text.replaceAll('&', '&amp;').replaceAll('<', '&lt;'),
  );
}

export function isElement(node: Node | Tree.ParentNode | null | undefined): node is Element {
  return node != null && 'tagName' in node;
}

export function isText(node: Node | undefined): node is Tree.TextNode {
  return node?.nodeName === '#text';
}

export function parentOf({ parentNode }: Element): Element | undefined {
  return isElement(parentNode) ? parentNode : undefined;
}

/** Without a prefix, as in `m:math`. */
export function nameOf({ tagName }: Element): string {
  return tagName.slice(tagName.indexOf(':') + 1);
}

export function attribute(element: Element | undefined, name: string): string | undefined {
  return element?.attrs.find((one) => one.name === name)?.value;
}

/** What EPUB and ARIA say that an element is, such as `footnote`. */
export function rolesOf(element: Element): string[] {
  const roles = `${attribute(element, 'epub:type') ?? ''} ${attribute(element, 'role') ?? ''}`;
  return roles.replaceAll('doc-', '').match(/\S+/g) ?? [];
}

export function childrenOf(element: Element, ...names: string[]): Element[] {
  return element.childNodes.filter(isElement).filter(({ tagName }) => names.length === 0 || names.includes(tagName));
}

/** In the order of the page, with the root. It does not look inside one for which `visit` gives false. */
export function eachElement(root: Element, visit: (element: Element) => unknown): void {
  if (visit(root) !== false) for (const child of root.childNodes) if (isElement(child)) eachElement(child, visit);
}

/** The outermost elements of these names. */
export function findAll(root: Element, ...names: string[]): Element[] {
  const found: Element[] = [];
  eachElement(root, (element) => !(names.includes(nameOf(element)) && found.push(element)));
  return found;
}

export function textOf(node: Node): string {
  if (isText(node)) return node.value;
  let text = '';
  if (isElement(node)) for (const child of node.childNodes) text += child.nodeName === 'br' ? '\n' : textOf(child);
  return text;
}
