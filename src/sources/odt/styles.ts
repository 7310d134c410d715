import { attribute, childOf, childrenOf, type Element } from '../archive/xml.js';
import type { Look } from '../office/runs.js';
import { inFont } from '../office/symbols.js';

const MAX_ANCESTORS = 30;
const OWN = ['list-style-name', 'master-page-name'] as const;
const PROPERTIES = [
  'text-position',
  'text-line-through-style',
  'text-line-through-type',
  'display',
  'font-name',
  'break-before',
  'break-after',
] as const;

export type Style = Partial<Record<(typeof OWN)[number] | (typeof PROPERTIES)[number], string>> & { isTitle?: boolean };

/** The styles that the body, or the headers and footers, can name. */
export class Styles {
  private readonly written = new Map<string, Element>();
  private readonly resolved = new Map<string, Style>();
  readonly lists = new Map<string | undefined, Element>();
  outline?: Element;

  add(holder: Element | undefined): void {
    for (const style of childrenOf(holder)) {
      if (style.name === 'style') this.written.set(`${attribute(style, 'family')} ${attribute(style, 'name')}`, style);
      if (style.name === 'list-style') this.lists.set(attribute(style, 'name'), style);
      if (style.name === 'outline-style') this.outline = style;
    }
  }

  of(element: Element, family: 'paragraph' | 'text' | 'table'): Style {
    const names = [...(attribute(element, 'class-names') ?? '').split(' '), attribute(element, 'style-name')];
    return names.reduce<Style>((all, name) => (name ? Object.assign(all, this.named(family, name, 0)) : all), {});
  }

  private named(family: string, name: string | undefined, depth: number): Style {
    const key = `${family} ${name}`;
    const [known, element] = [this.resolved.get(key), this.written.get(key)];
    if (known || !element || depth > MAX_ANCESTORS) return known ?? {};
    const style = { ...this.named(family, attribute(element, 'parent-style-name'), depth + 1) };
    if (name === 'Title' || name === 'Subtitle') style.isTitle = name === 'Title';
    for (const one of OWN) style[one] = attribute(element, one) ?? style[one];
    for (const properties of [childOf(element, 'text-properties'), childOf(element, `${family}-properties`)])
      for (const one of PROPERTIES) style[one] = attribute(properties, one) ?? style[one];
    const set: Style = Object.fromEntries(Object.entries(style).filter(([, value]) => value !== undefined));
    this.resolved.set(key, set);
    return set;
  }
}

/** `outer` is from what the text stands in, such as a deletion or a link. */
export function lookOf(style: Style, outer: Look): Look {
  const [height = ''] = (style['text-position'] ?? '').split(' ');
  const percent = height === 'super' ? 33 : height === 'sub' ? -33 : Number.parseFloat(height);
  const line = style['text-line-through-style'] ?? style['text-line-through-type'] ?? 'none';
  return {
    ...outer,
    isStruck: outer.isStruck || line !== 'none',
    isHidden: outer.isHidden || style.display === 'none',
    // Converted files move whole lines by a few percent.
    position: percent >= 15 ? 'raised' : percent <= -8 ? 'lowered' : undefined,
  };
}

/** A font that is declared twice gets a digit after its name. */
export const shownIn = (style: Style, text: string): string =>
  inFont(text, style['font-name']?.replace(/(?<=[a-z\d])\d$/, ''));

export const startsPage = (style: Style): boolean =>
  /page/.test(style['break-before'] ?? '') || Boolean(style['master-page-name']);
