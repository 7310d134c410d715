import { messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { targetOf } from '../archive/relations.js';
import { attribute, childOf, childrenOf, descendantsOf, rootOf } from '../archive/xml.js';
import { damaged } from '../archive/zip.js';
import { NOT_READ } from '../markup.js';
import { drawingText } from '../office/drawing-text.js';
import { linkedPart, unreadControl } from '../office/graphics.js';
import { isTrue, openOffice, type Part } from '../office/package.js';
import { hasText, StandIns } from '../office/stand-ins.js';
import { type Authors, authorsOf, commentsOf } from '../pptx/comments.js';
import { arrowsOf, type Surface, shapeTexts } from '../pptx/shapes.js';
import { roleOf, type Sheet, shapesOf, sheetOf, Templates } from '../pptx/template.js';
import { bodyText } from '../pptx/text.js';
import type { Reader } from '../reader.js';

const USUAL_AREA = 12_192_000 * 6_858_000;

interface Deck {
  main: Part;
  standIns: StandIns;
  templates: Templates;
  authors: Authors;
  area: number;
}

export const pptxDocument: Reader = async (bytes, context) => {
  const main = await openOffice(bytes, '.pptx');
  const root = await rootOf(main.archive, main.name);
  const size = childOf(root, 'sldSz');
  const standIns = new StandIns(main.archive, context);
  const deck: Deck = {
    main,
    standIns,
    templates: new Templates(),
    // The comments are still read without their authors.
    authors: await authorsOf(main).catch(() => new Map()),
    area: Number(attribute(size, 'cx')) * Number(attribute(size, 'cy')) || USUAL_AREA,
  };
  const names = childrenOf(childOf(root, 'sldIdLst'), 'sldId').map((id) => linkedPart(main, id));
  if (new Set(names).size < names.length) throw damaged(t`its list of slides is broken`);
  const problems: string[] = [];
  for (const [index, name] of names.entries()) {
    const place = { slide: index + 1 };
    const { text, isBesideText } = await readSlide(deck, name).catch((error) => {
      problems.push(messageOf(error));
      return { text: standIns.gap(messageOf(error), NOT_READ), isBesideText: false };
    });
    standIns.writer.add(await standIns.fill(text, place, isBesideText), { place, label: `[slide ${place.slide}]\n` });
  }
  if (problems.length > 0 && problems.length === names.length) throw new Error(problems[0]);
  return standIns.writer.finish();
};

async function readSlide(deck: Deck, name: string | undefined): Promise<{ text: string; isBesideText: boolean }> {
  if (name === undefined) throw damaged(t`it lacks a slide`);
  const { standIns, area } = deck;
  const sheet = await sheetOf(deck.main, name);
  const tree = childOf(sheet.root, 'cSld', 'spTree');
  if (!tree) throw damaged(t`${name} is no slide`);
  const surface: Surface = { sheet, standIns, area, templates: await deck.templates.of(sheet) };
  const shapes = shapeTexts(shapesOf(sheet), surface);
  if (descendantsOf(childOf(sheet.root, 'cSld', 'controls'), 'control').length > 0)
    shapes.push(standIns.gap(unreadControl()));
  const isBesideText = shapes.some(hasText);
  // Some programs export each slide as its background.
  const background = childOf(sheet.root, 'cSld', 'bg', 'bgPr', 'blipFill', 'blip');
  if (background && !isBesideText)
    shapes.unshift(standIns.picture({ part: linkedPart(sheet, background, 'embed'), share: 1 }));
  const orGap = (error: unknown): string => standIns.gap(messageOf(error));
  const pieces = [
    isTrue(attribute(sheet.root, 'show') ?? '1') ? '' : '[hidden slide]',
    shapes.join('\n\n') || '(no text on this slide)',
    arrowsOf(tree),
    templateText(surface),
    await notesOf(sheet).catch(orGap),
    await commentsOf(sheet, deck.authors).catch(orGap),
  ];
  return { text: pieces.filter(Boolean).join('\n\n'), isBesideText };
}

/** Fixed text of the layout and the master, such as "Confidential". It comes once, with the first slide that shows it. */
function templateText({ sheet, templates }: Surface): string {
  const texts: string[] = [];
  let front: Sheet = sheet;
  for (const template of templates) {
    if (!isTrue(attribute(front.root, 'showMasterSp') ?? '1')) break;
    front = template;
    if (template.isShown) continue;
    template.isShown = true;
    for (const shape of descendantsOf(template.root, 'sp')) {
      const text = roleOf(shape) ? '' : drawingText(childOf(shape, 'txBody'));
      if (hasText(text)) texts.push(text.replace(/\s+/g, ' '));
    }
  }
  return texts.length > 0 ? `[on this slide's layout: ${[...new Set(texts)].join(' / ')}]` : '';
}

async function notesOf(slide: Sheet): Promise<string> {
  const name = targetOf(slide.relations, 'notesSlide');
  if (!name) return '';
  const notes = await sheetOf(slide, name);
  const texts = descendantsOf(notes.root, 'sp')
    .filter((shape) => (roleOf(shape) ?? 'body') === 'body')
    .flatMap((shape) => bodyText(childOf(shape, 'txBody'), notes) || []);
  return texts.length > 0 ? `[speaker notes]\n${texts.join('\n')}` : '';
}
