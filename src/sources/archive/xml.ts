import { TextDecoder } from 'node:util';
import { SaxesParser } from 'saxes';
import { encodingOfBom } from '../../system/decode.js';
import { t } from '../../system/language.js';
import { type Archive, damaged } from './zip.js';

const MAX_DEPTH = 200;
/** These two bound what is held of a part at one time. */
const MAX_ELEMENTS = 1_000_000;
const MAX_CHARACTERS = 64_000_000;

/** Programs choose their own prefixes, so `name` has none. Attributes keep theirs. */
export interface Element {
  name: string;
  prefix: string;
  attributes: Record<string, string>;
  children: (Element | string)[];
}

/**
 * Streams a part, and visits each outermost element that `isWanted`, whole. Nothing else is kept. `isWanted` is asked
 * as an element opens, with the names of those around it. No DTD is read, so no entity is expanded or fetched.
 */
export async function eachElement(
  archive: Archive,
  part: string,
  isWanted: (element: Element, parents: string[]) => boolean,
  visit: (element: Element) => void,
): Promise<void> {
  const parser = new SaxesParser({ position: false, xmlns: false });
  const parents: string[] = [];
  const open: Element[] = [];
  let held = { elements: 0, characters: 0 };
  const tooLarge = (): Error => new Error(t`has more in one piece of ${part} than can be held. Split it.`);
  const onText = (text: string): void => void open.at(-1)?.children.push(text);
  parser.on('error', ({ message }) => {
    throw damaged(`${part}: ${message}`);
  });
  parser.on('text', onText);
  parser.on('cdata', onText);
  parser.on('opentag', ({ name: written, attributes }) => {
    const colon = written.indexOf(':');
    const element = {
      name: written.slice(colon + 1),
      prefix: written.slice(0, Math.max(0, colon)),
      attributes,
      children: [],
    };
    if (parents.length + open.length > MAX_DEPTH) throw damaged(t`${part} nests more than ${MAX_DEPTH} deep`);
    if (open.length === 0) held = { elements: 0, characters: 0 };
    if (open.length === 0 && !isWanted(element, parents)) return void parents.push(element.name);
    if (++held.elements > MAX_ELEMENTS) throw tooLarge();
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on('closetag', () => {
    const element = open.pop();
    if (!element) parents.pop();
    else if (open.length === 0) visit(element);
  });
  let decoder: TextDecoder | undefined;
  for await (const chunk of archive.chunks(part)) {
    decoder ??= new TextDecoder(encodingOfBom(chunk), { fatal: true });
    held.characters += chunk.length;
    if (held.characters > MAX_CHARACTERS) throw tooLarge();
    let text: string;
    try {
      text = decoder.decode(chunk, { stream: true });
    } catch {
      throw damaged(t`${part} is not ${decoder.encoding.toUpperCase()} text`);
    }
    parser.write(text);
  }
  parser.close();
}

/** The root of a part that is small enough to hold. */
export async function rootOf(archive: Archive, part: string): Promise<Element> {
  const roots: Element[] = [];
  await eachElement(
    archive,
    part,
    () => true,
    (root) => roots.push(root),
  );
  return roots[0] as Element;
}

/** An attribute by its name without a prefix. */
export function attribute(element: Element | undefined, name: string): string | undefined {
  const { attributes = {} } = element ?? {};
  const key = Object.hasOwn(attributes, name) ? name : Object.keys(attributes).find((one) => one.endsWith(`:${name}`));
  return key && attributes[key];
}

export function childrenOf(element: Element | undefined, name?: string): Element[] {
  return (element?.children ?? []).filter(
    (child): child is Element => typeof child !== 'string' && child.name === (name ?? child.name),
  );
}

/** The first child of the first name, then its first of the next, and so on. */
export function childOf(element: Element | undefined, ...path: string[]): Element | undefined {
  return path.reduce(
    (at, name) => at?.children.find((child): child is Element => typeof child !== 'string' && child.name === name),
    element,
  );
}

/** The outermost elements of this name, at any depth. */
export function descendantsOf(element: Element | undefined, name: string): Element[] {
  return childrenOf(element).flatMap((child) => (child.name === name ? child : descendantsOf(child, name)));
}

export function textOf(element: Element | undefined): string {
  return (element?.children ?? []).map((child) => (typeof child === 'string' ? child : textOf(child))).join('');
}
