import { t } from '../../system/language.js';
import { relationId } from '../archive/relations.js';
import { attribute, childOf, type Element, textOf } from '../archive/xml.js';
import { footnoteMark, NOT_READ } from '../markup.js';
import { type Block, PAGE } from '../office/blocks.js';
import { officeMath } from '../office/equations.js';
import { numeral } from '../office/numerals.js';
import { contentOf, isTrue, type Part } from '../office/package.js';
import { equation, type Look, Runs } from '../office/runs.js';
import { inFont } from '../office/symbols.js';
import { readDrawing } from './drawing.js';
import { characterOf, type Fields, unwrapped } from './fields.js';
import type { WordFile } from './file.js';
import { changed, lookOf, type RunFormat } from './styles.js';

/** Short text this many half-points off the line is a superscript or subscript that was made by hand. */
const OFF_THE_LINE = 6;
const LONGEST_MOVED = 4;
const CHARACTERS = new Map(Object.entries({ tab: '\t', ptab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' }));

export type StoryKind = 'body' | 'note' | 'comment' | 'margin';

/** Where a paragraph stands. */
export interface Setting {
  file: WordFile;
  part: Part;
  kind: StoryKind;
  fields: Fields;
  /** Its page breaks are the file's. */
  isPaged: boolean;
  isInCell: boolean;
  format: RunFormat;
  readBox(box: Element, look: Look): Block[];
  readNote(note: Element, part: Part, kind: StoryKind): string;
}

export class ParagraphReader {
  readonly runs = new Runs();
  /** Text boxes and charts. They follow the paragraph, unless that would put them on the next page. */
  readonly after: Block[] = [];
  readonly before: Block[] = [];

  constructor(private readonly setting: Setting) {}

  read(parent: Element, look: Look): void {
    const { fields, part, file } = this.setting;
    for (const element of unwrapped(contentOf(parent))) {
      const { name } = element;
      if (name === 'r') this.run(element, look);
      else if (name === 'oMath' || name === 'oMathPara') this.runs.addMark(equation(officeMath(element)), look);
      else if (name === 'commentRangeStart') this.runs.startAnchor(attribute(element, 'id') ?? '');
      else if (name === 'commentRangeEnd') this.runs.endAnchor(attribute(element, 'id') ?? '');
      else if (name === 'subDoc') this.runs.addMark(file.standIns.gap(t`has a subdocument. Give that file too.`));
      else if (name === 'hyperlink') {
        const [target, anchor] = [part.relations.get(relationId(element))?.target, attribute(element, 'anchor')];
        this.read(element, { ...look, link: target && anchor ? `${target}#${anchor}` : target });
      } else if (name === 'fldSimple') {
        fields.begin();
        fields.addCode(attribute(element, 'instr') ?? '');
        fields.separate();
        this.read(element, look);
        fields.end(this.runs, look);
      } else if (!name.endsWith('Pr')) this.read(element, changed(name, look));
    }
  }

  private run(run: Element, outer: Look): void {
    const { file, fields, isPaged, isInCell } = this.setting;
    const format = file.styles.run(childOf(run, 'rPr'), this.setting.format);
    const look = lookOf(format, outer);
    const children = contentOf(run);
    for (const [index, element] of children.entries()) {
      switch (element.name) {
        case 't':
        case 'delText': {
          const text = textOf(element);
          const height = text.trim().length <= LONGEST_MOVED ? Number(format.position) : 0;
          const moved = height >= OFF_THE_LINE ? 'raised' : height <= -OFF_THE_LINE ? 'lowered' : undefined;
          if (isPaged && !outer.isStruck && !look.isHidden) file.layout.sawText(text);
          else file.layout.sawUnshown(text.length);
          this.add(inFont(text.replaceAll('\n', ' '), format.font), { ...look, position: look.position ?? moved });
          break;
        }
        case 'sym': {
          const character = characterOf(Number.parseInt(attribute(element, 'char') ?? '', 16));
          const shown = character.length > 2 ? character : inFont(character, attribute(element, 'font'));
          this.add(shown.replace(/[\uf000-\uf0ff]/, '[symbol]'), look);
          break;
        }
        case 'mark':
          file.layout.sawUnshown(textOf(element).length);
          this.runs.addMark(textOf(element), look);
          break;
        case 'instrText':
        case 'delInstrText':
          if (isPaged) file.layout.sawUnshown(textOf(element).length);
          fields.addCode(textOf(element));
          break;
        case 'fldChar': {
          const type = attribute(element, 'fldCharType');
          if (type === 'begin') fields.begin(childOf(element, 'ffData'));
          else if (type === 'separate') fields.separate();
          else fields.end(this.runs, look);
          break;
        }
        case 'lastRenderedPageBreak':
          if (isPaged) this.newPage();
          break;
        case 'footnoteReference':
        case 'endnoteReference': {
          const ownMark = isTrue(attribute(element, 'customMarkFollows')) ? children[index + 1] : undefined;
          this.runs.add(this.noteMark(element, ownMark), { ...look, position: undefined, link: undefined });
          break;
        }
        case 'commentReference':
          this.comment(attribute(element, 'id') ?? '');
          break;
        case 'ruby':
          this.ruby(element, look);
          break;
        case 'drawing':
        case 'pict':
        case 'object':
        case 'contentPart': {
          const { marks, blocks } = readDrawing(element, this.setting, { ...look, position: undefined });
          for (const mark of marks) this.runs.addMark(mark, look);
          for (const block of blocks) this.after.push(block);
          break;
        }
        default:
          if (element.name === 'br' && attribute(element, 'type') === 'page' && isPaged && !isInCell)
            file.layout.sawForcedBreak();
          this.add(CHARACTERS.get(element.name) ?? '', look);
      }
    }
  }

  private add(text: string, look: Look): void {
    const { fields } = this.setting;
    if (text && fields.shows(text)) this.runs.add(text, { ...look, link: look.link ?? fields.link });
  }

  private newPage(): void {
    this.setting.file.layout.sawRecordedBreak();
    for (const block of this.after.splice(0)) this.before.push(block);
    this.runs.add(PAGE);
  }

  /** A reading aid over its word. */
  private ruby(element: Element, look: Look): void {
    for (const name of ['rubyBase', 'rt']) {
      const half = childOf(element, name);
      if (half) this.read(half, look);
      this.runs.add(name === 'rt' ? ')' : '(', look);
    }
  }

  /** `ownMark` holds a mark that the author chose, such as an asterisk. */
  private noteMark(reference: Element, ownMark: Element | undefined): string {
    const { file, kind, readNote } = this.setting;
    const type = reference.name === 'footnoteReference' ? 'footnote' : 'endnote';
    const [notes, id] = [file.notes[type], attribute(reference, 'id')];
    const [note, known] = [notes.byId.get(id), notes.shown.get(id)];
    if (known) return footnoteMark(known);
    // Word allows no note in a note, and a chain of them could be endless.
    if (!note || kind !== 'body')
      return file.standIns.gap(t`has a note whose text is missing. Give an intact copy.`, footnoteMark('?'));
    const chosen = ownMark?.name === 't' ? ownMark.children.splice(0).join('').trim() : '';
    const name = chosen || (ownMark ? '*' : numeral(notes.next++, type === 'footnote' ? 'decimal' : 'lowerRoman'));
    notes.shown.set(id, name);
    return file.flow.note(name, readNote(note, notes.part, 'note'));
  }

  private comment(id: string): void {
    const { file, kind, readNote } = this.setting;
    const { byId, shown, part } = file.notes.comment;
    if (kind === 'comment' || shown.has(id)) return;
    shown.set(id, '');
    const note = byId.get(id);
    const text = note
      ? readNote(note, part, 'comment')
      : file.standIns.gap(t`has a comment whose text is missing. Give an intact copy.`, NOT_READ);
    this.runs.addComment(id, text, attribute(note, 'author'));
  }
}
