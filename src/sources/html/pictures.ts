import { pictureMark } from '../markup.js';
import { collapsed } from './flow.js';
import { attribute, type Element } from './tree.js';

/** In pixels. Nothing this narrow or low is more than an icon, a rule or a spacer. */
const ICON_SIDE = 32;

export interface PagePicture {
  source: string;
  description: string;
  /** In pixels, if the page gives both sides. */
  area?: number;
  isIcon: boolean;
  /** An empty `alt` says so. */
  isDecoration: boolean;
}

/** Of an `img`, or of SVG's `image`. */
export function pictureOf(element: Element): PagePicture {
  const alt = attribute(element, 'alt');
  const [width, height] = sidesOf(element);
  return {
    source: (attribute(element, 'src') ?? attribute(element, 'href') ?? '').trim(),
    description: collapsed(alt ?? '').trim(),
    area: width * height || undefined,
    isIcon: isIconSized(element),
    isDecoration: alt?.trim() === '',
  };
}

export function isIconSized(element: Element): boolean {
  return sidesOf(element).some((side) => side <= ICON_SIDE);
}

/** NaN for a side that is not given in pixels. */
function sidesOf(element: Element): [width: number, height: number] {
  const side = (name: string): number => Number(/^(\d+)(?:px)?$/.exec(attribute(element, name) ?? '')?.[1]);
  return [side('width'), side('height')];
}

/** What stands for a picture that is not read. */
export function markOf({ description, isIcon, isDecoration }: PagePicture): string {
  return description || !(isIcon || isDecoration) ? pictureMark(description) : '';
}

/** The bytes of a picture that is written into its address. */
export function bytesIn(source: string): Uint8Array | undefined {
  const start = /^data:image\/(?!svg)[^,]{0,100};base64,/i.exec(source)?.[0];
  return start ? Buffer.from(source.slice(start.length), 'base64') : undefined;
}
