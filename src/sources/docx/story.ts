import { t } from '../../system/language.js';
import { attribute, childOf, type Element } from '../archive/xml.js';
import { struck } from '../markup.js';
import { type Block, joined, paragraphBlock } from '../office/blocks.js';
import { linkedPart } from '../office/graphics.js';
import { contentOf, type Part } from '../office/package.js';
import type { Look } from '../office/runs.js';
import { Fields, unwrapped } from './fields.js';
import type { WordFile } from './file.js';
import { ParagraphReader, type Setting, type StoryKind } from './paragraph.js';
import { changed, lookOf, switchOf } from './styles.js';
import { Table } from './table.js';

const LONGEST_DROP_CAP = 3;
const textOutside = (): string => t`has text from another file, which is not stored in it. Give that file too.`;

/** One run of blocks: the body, a note, a comment, a header or a text box. */
export class Story {
  readonly fields: Fields;
  /** A large first letter is a paragraph of its own. */
  private dropCap = '';

  constructor(
    private readonly file: WordFile,
    private readonly part: Part,
    private readonly kind: StoryKind,
    private readonly isBox = false,
  ) {
    this.fields = new Fields(kind === 'margin');
  }

  blocks(elements: Element[], look: Look = {}, isInCell = false): Block[] {
    return unwrapped(elements).flatMap((element): Block | Block[] => {
      switch (element.name) {
        case 'p':
          return this.paragraph(element, look, isInCell);
        case 'tbl': {
          const table = this.table(look);
          table.add(contentOf(element));
          return table.finish();
        }
        case 'altChunk': {
          const name = linkedPart(this.part, element);
          const { standIns } = this.file;
          return { text: name && this.part.archive.has(name) ? standIns.imported(name) : standIns.gap(textOutside()) };
        }
        case 'sectPr':
          this.file.sections.push(element);
          return [];
        case 'r':
        case 'oMath':
        case 'oMathPara':
          return this.paragraph({ ...element, name: 'p', children: [element] }, look, isInCell);
        default:
          return this.blocks(contentOf(element), changed(element.name, look), isInCell);
      }
    });
  }

  table(look: Look = {}): Table {
    return new Table((cell, own) => this.blocks(contentOf(cell), own, true), look);
  }

  private paragraph(element: Element, look: Look, isInCell: boolean): Block[] {
    const { file, part, kind, fields } = this;
    const properties = childOf(element, 'pPr');
    const format = file.styles.paragraph(properties);
    const isPaged = kind === 'body' && !this.isBox;
    if (isPaged && !isInCell && format.startsPage) file.layout.sawForcedBreak();
    file.layout.sawUnshown(1);
    const setting: Setting = {
      file,
      part,
      kind,
      fields,
      isPaged,
      isInCell,
      format: format.run,
      readBox: (box, own) => new Story(file, part, kind, true).blocks(contentOf(box), own, isInCell),
      readNote: (note, ownPart, ownKind) => joined(new Story(file, ownPart, ownKind).blocks(contentOf(note))),
    };
    const reader = new ParagraphReader(setting);
    reader.read(element, look);
    const { text, plain } = reader.runs;
    const section = childOf(properties, 'sectPr');
    if (section) file.sections.push(section);
    const isDropCap = /^(?:drop|margin)$/.test(attribute(childOf(properties, 'framePr'), 'dropCap') ?? '');
    if (isDropCap && plain.length <= LONGEST_DROP_CAP && !this.dropCap) {
      this.dropCap = text;
      return [...reader.before, ...reader.after];
    }
    const end = childOf(properties, 'rPr');
    const isDeleted = look.isStruck || Boolean(childOf(end, 'del') ?? childOf(end, 'moveFrom'));
    const isHidden = lookOf(file.styles.run(end, format.run), {}).isHidden && !switchOf(end, 'specVanish');
    // The numbers are those that the file will have once its changes are accepted.
    const item = section && !text ? undefined : file.numbering.next(format, !isDeleted && !(isHidden && !plain));
    const label = !item || (isHidden && !plain) ? '' : item.label;
    const block = paragraphBlock({
      text: this.dropCap + text,
      plain,
      label: isDeleted && !plain ? (text && label !== '-' ? struck(label) : text && label) : label,
      depth: item?.depth,
      level: isPaged && !isInCell ? format.level : undefined,
    });
    this.dropCap = '';
    return [...reader.before, block, ...reader.after];
  }
}
