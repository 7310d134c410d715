import { t } from '../../system/language.js';
import { relationId } from '../archive/relations.js';
import { attribute, childOf, childrenOf, descendantsOf, type Element, rootOf } from '../archive/xml.js';
import type { Archive } from '../archive/zip.js';
import { descriptionOf } from '../picture-description.js';
import { chartText } from './chart.js';
import { drawingText } from './drawing-text.js';
import { isTrue, type Part } from './package.js';
import type { PictureUse, StandIns } from './stand-ins.js';

const MAX_INDENT = 20;

export const unreadMedia = (): string =>
  t`has audio or video, which cannot be read. Give a transcript too, if it matters.`;
export const unreadInk = (): string =>
  t`has handwriting or ink, which cannot be read. Save the file as PDF, and give that.`;
export const unreadControl = (): string =>
  t`has an ActiveX form control, whose value cannot be read. Save the file as PDF, and give that.`;

/** The part that an attribute such as `r:embed` names, unless it lies outside the file. */
export function linkedPart({ relations }: Part, element: Element | undefined, name = 'id'): string | undefined {
  const relation = element && relations.get(relationId(element, name));
  return relation && !relation.isExternal ? relation.target : undefined;
}

/** What a drawing's properties say of its picture. */
export function describedBy(properties: Element | undefined): Pick<PictureUse, 'description' | 'isDecoration'> {
  const written = attribute(properties, 'descr')?.trim() || attribute(properties, 'title');
  return {
    description: descriptionOf(written),
    isDecoration: descendantsOf(properties, 'decorative').some((one) => isTrue(attribute(one, 'val'))),
  };
}

/** A stand-in for a chart or SmartArt, if the element is one. */
export function graphicOf(element: Element, part: Part, standIns: StandIns): string | undefined {
  const { archive } = part;
  if (element.name === 'chart')
    return standIns.content('chart', linkedPart(part, element), (name) => chartText(archive, name));
  if (element.name === 'relIds')
    return standIns.content('diagram', linkedPart(part, element, 'dm'), (name) => diagramText(archive, name));
  return undefined;
}

/** SmartArt as a list, in which each point is under the one that it belongs to. */
async function diagramText(archive: Archive, part: string): Promise<string> {
  const root = await rootOf(archive, part);
  const points = new Map(childrenOf(childOf(root, 'ptLst'), 'pt').map((one) => [attribute(one, 'modelId'), one]));
  const links = childrenOf(childOf(root, 'cxnLst'), 'cxn')
    .filter((link) => (attribute(link, 'type') ?? 'parOf') === 'parOf')
    .sort((one, other) => Number(attribute(other, 'srcOrd')) - Number(attribute(one, 'srcOrd')));
  // The last is first, as they are taken from a stack.
  const below = new Map<string | undefined, (string | undefined)[]>();
  for (const link of links) {
    const children = below.get(attribute(link, 'srcId')) ?? [];
    children.push(attribute(link, 'sibTransId'), attribute(link, 'destId'), attribute(link, 'parTransId'));
    below.set(attribute(link, 'srcId'), children);
  }
  const isTop = (id: string | undefined): boolean => attribute(points.get(id), 'type') === 'doc';
  const ids = [...points.keys()];
  const waiting = [...ids.filter(isTop), ...ids].reverse().map((id) => ({ id, depth: 0 }));
  const lines = ['[diagram]'];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { id, depth } = next;
    const point = points.get(id);
    if (!points.delete(id)) continue;
    const text = drawingText(childOf(point, 't')).replaceAll('\n', ' / ');
    if (text) lines.push(`${'  '.repeat(Math.min(depth, MAX_INDENT))}- ${text}`);
    for (const child of below.get(id) ?? []) waiting.push({ id: child, depth: text ? depth + 1 : depth });
  }
  return lines.join('\n');
}
