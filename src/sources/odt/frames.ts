import { t } from '../../system/language.js';
import { partFrom } from '../archive/relations.js';
import { attribute, childOf, childrenOf, type Element, textOf } from '../archive/xml.js';
import type { Block } from '../office/blocks.js';
import { mathMl } from '../office/equations.js';
import { unreadMedia } from '../office/graphics.js';
import { areaOf, PAGE_AREA } from '../office/lengths.js';
import { isTrue } from '../office/package.js';
import { equation, type Look } from '../office/runs.js';
import { descriptionOf } from '../picture-description.js';
import type { OpenFile } from './file.js';
import { objectText } from './objects.js';

const SHAPES =
  /^(?:frame|g|control|custom-shape|rect|ellipse|circle|line|polyline|polygon|regular-polygon|path|connector|caption|measure)$/;

export const isDrawing = ({ name }: Element): boolean => SHAPES.test(name);

interface Surroundings {
  file: OpenFile;
  kind: string;
  aside(elements: Element[], look: Look): Block[];
}

/** What a frame or a shape has: marks that stand in the line, and blocks that follow its paragraph. */
export function readFrame(frame: Element, around: Surroundings, look: Look): { marks: string[]; blocks: Block[] } {
  const { standIns, archive, controls, types } = around.file;
  if (frame.name === 'control') {
    const shown = controls.get(attribute(frame, 'control'));
    standIns.spend(shown?.length ?? 0);
    return {
      marks: [shown ?? standIns.gap(t`has a form control whose value is missing. Give an intact copy.`)],
      blocks: [],
    };
  }
  if (frame.name !== 'frame') return { marks: [], blocks: around.aside(childrenOf(frame), look) };
  // Its children are versions of one thing, of which the first is the best.
  const content = childrenOf(frame).find(({ name }) =>
    /^(?:text-box|image|object|object-ole|plugin|applet|floating-frame|table)$/.test(name),
  );
  const part = partFrom(archive, '', attribute(content, 'href') ?? '');
  const only = (mark: string) => ({ marks: [mark], blocks: [] });
  switch (content?.name) {
    case undefined:
      return { marks: [], blocks: [] };
    case 'text-box':
      return { marks: [], blocks: around.aside(childrenOf(content), look) };
    case 'table':
      return { marks: [], blocks: around.aside([content], look) };
    case 'image': {
      // A drawing in SVG comes with a copy in pixels.
      const copy = childrenOf(frame, 'image').at(-1);
      const picture = standIns.picture({
        part: part.endsWith('.svg') ? partFrom(archive, '', attribute(copy, 'href') ?? '') : part,
        description: descriptionOf(textOf(childOf(frame, 'desc')) || textOf(childOf(frame, 'title'))),
        share: areaOf(attribute(frame, 'width'), attribute(frame, 'height')) / PAGE_AREA,
        isDecoration: around.kind === 'margin' || isTrue(attribute(frame, 'decorative')),
      });
      return { marks: [picture], blocks: around.aside(childrenOf(content), look) };
    }
    case 'object': {
      const math = childOf(content, 'math');
      if (math) return only(equation(mathMl(math)));
      const [, kind] = /opendocument\.(formula|chart|spreadsheet)/.exec(types.get(`${part}/`) ?? '') ?? [];
      if (!kind) return only(standIns.embedded(undefined));
      const text = standIns.content(kind, part, (name) => objectText(archive, name, (count) => standIns.spend(count)));
      return kind === 'formula' || look.isStruck || look.isHidden ? only(text) : { marks: [], blocks: [{ text }] };
    }
    case 'plugin':
      return only(standIns.gap(unreadMedia(), '[audio or video]'));
    default:
      return only(standIns.embedded(part));
  }
}
