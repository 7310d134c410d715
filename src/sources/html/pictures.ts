import { pictureMark } from '../markup.js';
import { descriptionOf } from '../picture-description.js';
import { collapsed } from './flow.js';
import { PAGE_WIDTH } from './picture-size.js';
import type { Style } from './styles.js';
import { attribute, type Element, isElement, parentOf, rolesOf } from './tree.js';

/** In pixels. Nothing this narrow or low is more than an icon, a rule or a spacer. */
const ICON_SIDE = 32;
const PIXELS = new Map(Object.entries({ '': 1, px: 1, pt: 4 / 3, in: 96, cm: 37.8, mm: 3.78, em: 16, rem: 16 }));
/** These bound the search for a caption. */
const [MAX_WRAPPERS, MAX_SIBLINGS] = [3, 1000];
/** A control character, which no page's text holds. */
const HELD = '\x05';

export interface PagePicture {
  element: Element;
  source: string;
  description: string;
  /** In CSS pixels, and NaN where the page does not say. */
  width: number;
  height: number;
  maxWidth: number;
  isIcon: boolean;
  /** An empty `alt` says so. */
  isDecoration: boolean;
}

/** Of an `img`, or of SVG's `image`. */
export function pictureOf(element: Element, style: Style): PagePicture {
  const alt = attribute(element, 'alt');
  return {
    element,
    source: (attribute(element, 'src') ?? attribute(element, 'href') ?? '').trim(),
    description: collapsed(alt ?? '').trim(),
    width: pixelsOf(style.width ?? attribute(element, 'width'), PAGE_WIDTH),
    height: pixelsOf(style.height ?? attribute(element, 'height')),
    maxWidth: pixelsOf(style.maxWidth, PAGE_WIDTH),
    isIcon: isIconSized(element),
    isDecoration: alt?.trim() === '',
  };
}

export function isIconSized(element: Element): boolean {
  return ['width', 'height'].some((side) => pixelsOf(attribute(element, side)) <= ICON_SIDE);
}

/** `whole` is what 100% stands for. */
function pixelsOf(length = '', whole = Number.NaN): number {
  const [, number, unit = ''] = /^([\d.]+)(%|[a-z]*)$/.exec(length.trim()) ?? [];
  return Number(number) * (unit === '%' ? whole / 100 : (PIXELS.get(unit) ?? Number.NaN));
}

/**
 * Whether the page says what the picture shows, or that it shows nothing. An empty `alt` does not, since converters
 * give one to every scan.
 */
export function isDescribed({ element, description }: PagePicture): boolean {
  if (descriptionOf(description) || descriptionOf(attribute(element, 'title'))) return true;
  if (rolesOf(element).some((role) => role === 'presentation' || role === 'none')) return true;
  if (attribute(element, 'aria-hidden') === 'true') return true;
  for (let [inner, steps] = [element, 0]; steps < MAX_WRAPPERS; steps++) {
    const parent = parentOf(inner);
    if (!parent || parent.childNodes.length > MAX_SIBLINGS) break;
    const siblings = parent.childNodes.filter(isElement).filter(({ tagName }) => tagName !== 'br');
    const next = siblings[siblings.indexOf(inner) + 1];
    if (/caption/i.test(attribute(next, 'class') ?? '')) return true;
    if (siblings.some(({ tagName }) => tagName === 'figcaption')) return true;
    inner = parent;
  }
  return false;
}

/** Keeps the spot of each picture in a text, until it is known how to write it. */
export class HeldPictures {
  private readonly pictures: PagePicture[] = [];

  hold(picture: PagePicture): string {
    return HELD + (this.pictures.push(picture) - 1) + HELD;
  }

  fill(text: string, write: (picture: PagePicture) => string): string {
    return text
      .split(HELD)
      .map((piece, at) => {
        const picture = this.pictures[Number(piece)];
        return at % 2 === 0 ? piece : picture ? write(picture) : '';
      })
      .join('');
  }
}

/** What stands for a picture that is not read. */
export function markOf({ description, isIcon, isDecoration }: PagePicture): string {
  return description || !(isIcon || isDecoration) ? pictureMark(description) : '';
}

/** The bytes of a picture that is written into its address. */
export function bytesIn(source: string): Buffer | undefined {
  const start = /^data:image\/(?!svg)[^,]{0,100};base64,/i.exec(source)?.[0];
  return start ? Buffer.from(source.slice(start.length), 'base64') : undefined;
}
