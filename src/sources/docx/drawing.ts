import { attribute, childOf, type Element } from '../archive/xml.js';
import type { Block } from '../office/blocks.js';
import { drawingText } from '../office/drawing-text.js';
import { describedBy, graphicOf, linkedPart, unreadControl, unreadInk, unreadMedia } from '../office/graphics.js';
import { areaOf, PAGE_AREA } from '../office/lengths.js';
import { contentOf, type Part } from '../office/package.js';
import type { Look } from '../office/runs.js';
import type { PictureUse, StandIns } from '../office/stand-ins.js';
import { descriptionOf } from '../picture-description.js';

const EMU_PER_POINT = 12_700;

interface Surroundings {
  file: { standIns: StandIns };
  part: Part;
  kind: string;
  readBox(box: Element, look: Look): Block[];
}

/** What a drawing has: marks that stand in the line, and blocks that follow its paragraph. */
export function readDrawing(drawing: Element, around: Surroundings, look: Look): { marks: string[]; blocks: Block[] } {
  const { part, file, kind, readBox } = around;
  const { standIns } = file;
  const [marks, blocks]: [string[], Block[]] = [[], []];
  const addPicture = (name: string | undefined, use: PictureUse): void => {
    // A large picture in a header is a letterhead or a watermark.
    marks.push(standIns.picture({ ...use, part: name, isDecoration: use.isDecoration || kind === 'margin' }));
  };
  const addBlock = (text: string): void => {
    if (look.isStruck || look.isHidden) marks.push(text);
    else blocks.push({ text });
  };
  const visit = (element: Element, outer: PictureUse): void => {
    const children = contentOf(element);
    const use = useOf(element, outer);
    const graphic = graphicOf(element, part, standIns);
    const object = children.find(({ name }) => /^(?:OLEObject|objectEmbed|objectLink)$/.test(name));
    if (graphic) addBlock(graphic);
    else if (object) {
      const program = attribute(object, 'ProgID') ?? attribute(object, 'progId');
      const text = standIns.embedded(linkedPart(part, object), program);
      if (program?.startsWith('Equation')) marks.push(text);
      else addBlock(text);
    } else if (children.some(({ name }) => name === 'control')) marks.push(standIns.gap(unreadControl()));
    else if (element.name === 'contentPart' || element.name === 'ink') marks.push(standIns.gap(unreadInk(), '[ink]'));
    else if (/^(?:webVideoPr|videoFile|audioFile)$/.test(element.name))
      marks.push(standIns.gap(unreadMedia(), '[video]'));
    else if (element.name === 'txbxContent') for (const block of readBox(element, look)) blocks.push(block);
    else if (element.name === 'txBody') addBlock(drawingText(element));
    else if (element.name === 'textpath') addBlock(attribute(element, 'string') ?? '');
    else if (element.name === 'imagedata') addPicture(linkedPart(part, element), use);
    else {
      if (element.name === 'blip') addPicture(linkedPart(part, element, 'embed'), use);
      if (element.name !== 'shapetype') for (const child of children) visit(child, use);
    }
  };
  visit(drawing, { share: 0 });
  return { marks, blocks };
}

/** The size and description that an element gives to the pictures in it. */
function useOf(element: Element, outer: PictureUse): PictureUse {
  if (element.name === 'inline' || element.name === 'anchor')
    return { ...describedBy(childOf(element, 'docPr')), share: shareOf(childOf(element, 'extent')) };
  if (element.name === 'pic') {
    const own = describedBy(childOf(element, 'nvPicPr', 'cNvPr'));
    // One of a group is smaller than the group.
    const share = Math.min(outer.share, shareOf(childOf(element, 'spPr', 'xfrm', 'ext')) || outer.share);
    return { ...outer, description: outer.description ?? own.description, share };
  }
  const style = attribute(element, 'style');
  if (style === undefined) return outer;
  const [width, height] = ['width', 'height'].map((name) => new RegExp(`(?:^|;) ?${name}:([^;]*)`).exec(style)?.[1]);
  return {
    description: descriptionOf(attribute(element, 'alt')),
    share: areaOf(width, height) / PAGE_AREA || outer.share,
  };
}

function shareOf(extent: Element | undefined): number {
  return (Number(attribute(extent, 'cx')) * Number(attribute(extent, 'cy'))) / EMU_PER_POINT ** 2 / PAGE_AREA || 0;
}
