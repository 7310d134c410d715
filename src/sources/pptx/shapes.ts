import { attribute, childOf, childrenOf, descendantsOf, type Element } from '../archive/xml.js';
import { drawingText, linkOf } from '../office/drawing-text.js';
import { describedBy, graphicOf, linkedPart, unreadInk, unreadMedia } from '../office/graphics.js';
import { contentOf, isTrue } from '../office/package.js';
import { hidden, linked } from '../office/runs.js';
import type { StandIns } from '../office/stand-ins.js';
import { type Box, inReadingOrder } from './order.js';
import { ancestryOf, identityOf, listStylesOf, roleOf, type Sheet, type Template } from './template.js';
import { bodyText, tableText } from './text.js';

const LONGEST_END = 60;
/** The title comes first and the footers last, wherever they stand. */
const RANKS = new Map(Object.entries({ title: -1, ftr: 1, dt: 1, hdr: 1 }));

export interface Surface {
  sheet: Sheet;
  templates: Template[];
  standIns: StandIns;
  /** The slide's area, in the units of the shapes at hand. */
  area: number;
}

/** The text of each shape, in reading order. A group is read as one. */
export function shapeTexts(shapes: Element[], surface: Surface): string[] {
  const read = shapes.flatMap((shape) => {
    const box = boxOf(shape, surface);
    const text = shapeText(shape, box, surface);
    const isHidden = isTrue(attribute(childOf(identityOf(shape), 'cNvPr'), 'hidden'));
    return text ? { box, text: isHidden ? hidden(text) : text, rank: RANKS.get(roleOf(shape) ?? '') ?? 0 } : [];
  });
  // A picture may lie under all the text, and would then keep its columns from being told apart.
  const isBackdrop = ({ box, text }: (typeof read)[number]) =>
    text.startsWith('\0i') && box.width * box.height > surface.area * 0.6;
  const body = read.filter(({ rank }) => rank === 0);
  return [
    ...read.filter(({ rank }) => rank < 0),
    ...body.filter(isBackdrop),
    ...inReadingOrder(body.filter((shape) => !isBackdrop(shape))),
    ...read.filter(({ rank }) => rank > 0),
  ].map(({ text }) => text);
}

function shapeText(shape: Element, box: Box, surface: Surface): string {
  const { sheet, standIns, templates } = surface;
  const identity = identityOf(shape);
  const picture = (blip: Element | undefined): string => {
    const use = { ...describedBy(childOf(identity, 'cNvPr')), share: (box.width * box.height) / surface.area };
    return blip ? standIns.picture({ ...use, part: linkedPart(sheet, blip, 'embed') }) : '';
  };
  if (childrenOf(childOf(identity, 'nvPr')).some(({ name }) => /^(?:audio|video|wavAudio|quickTime)/.test(name)))
    return standIns.gap(unreadMedia(), '[audio or video]');
  switch (shape.name) {
    case 'sp': {
      const role = roleOf(shape);
      if (role === 'sldNum' || role === 'sldImg') return '';
      const text = bodyText(childOf(shape, 'txBody'), sheet, listStylesOf(shape, templates));
      if (!text) return picture(childOf(shape, 'spPr', 'blipFill', 'blip'));
      const link = linkOf(childOf(identity, 'cNvPr'), sheet.relations);
      if (role === 'title') return `# ${text.replace(/\s+/g, ' ')}`;
      return link ? linked(text, link) : text;
    }
    case 'pic':
      return picture(descendantsOf(shape, 'blip')[0]);
    case 'grpSp': {
      const inner = childOf(shape, 'grpSpPr', 'xfrm', 'chExt');
      const scale = (Number(attribute(inner, 'cx')) * Number(attribute(inner, 'cy'))) / (box.width * box.height);
      const area = surface.area * (Number.isFinite(scale) && scale > 0 ? scale : 1);
      return shapeTexts(contentOf(shape), { ...surface, area }).join('\n\n');
    }
    case 'graphicFrame':
      return frameText(shape, surface);
    case 'contentPart':
      return standIns.gap(unreadInk(), '[ink]');
    default:
      return '';
  }
}

function frameText(frame: Element, { sheet, standIns }: Surface): string {
  const [content] = contentOf(childOf(frame, 'graphic', 'graphicData'));
  if (!content) return '';
  if (content.name === 'tbl') return tableText(content, sheet);
  if (content.name !== 'oleObj') return graphicOf(content, sheet, standIns) ?? standIns.embedded(undefined);
  const program = attribute(content, 'progId');
  // This add-in leaves an invisible object on every slide that it touches.
  return program?.startsWith('TCLayout.') ? '' : standIns.embedded(linkedPart(sheet, content), program);
}

function boxOf(shape: Element, { templates }: Surface): Box {
  const [frame] = ancestryOf(shape, templates).flatMap(
    (one) => childOf(one, 'spPr', 'xfrm') ?? childOf(one, 'grpSpPr', 'xfrm') ?? childOf(one, 'xfrm') ?? [],
  );
  const length = (name: string, key: string): number => Number(attribute(childOf(frame, name), key)) || 0;
  return { x: length('off', 'x'), y: length('off', 'y'), width: length('ext', 'cx'), height: length('ext', 'cy') };
}

/** The arrows that join shapes with text, as in a flow chart, whose order alone would mislead. */
export function arrowsOf(tree: Element | undefined): string {
  const connectors = descendantsOf(tree, 'cxnSp');
  if (connectors.length === 0) return '';
  const names = new Map(
    descendantsOf(tree, 'sp').map((shape) => [
      attribute(childOf(identityOf(shape), 'cNvPr'), 'id'),
      drawingText(childOf(shape, 'txBody')).replace(/\s+/g, ' ').slice(0, LONGEST_END),
    ]),
  );
  const lines = connectors.flatMap((connector) => {
    const ends = childOf(identityOf(connector), 'cNvCxnSpPr');
    const [from, to] = ['stCxn', 'endCxn'].map((end) => names.get(attribute(childOf(ends, end), 'id') ?? ''));
    const [atStart, atEnd] = ['headEnd', 'tailEnd'].map(
      (end) => (attribute(childOf(connector, 'spPr', 'ln', end), 'type') ?? 'none') !== 'none',
    );
    const sign = atStart ? (atEnd ? '↔' : '←') : atEnd ? '→' : '—';
    return from && to ? `[connector: ${from} ${sign} ${to}]` : [];
  });
  return lines.join('\n');
}
