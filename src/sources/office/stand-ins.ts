import { posix } from 'node:path';
import { t } from '../../system/language.js';
import type { Archive } from '../archive/zip.js';
import { DocumentWriter } from '../document-writer.js';
import { MAX_CHARACTERS, tooMany } from '../limits.js';
import { NOT_READ, pictureMark } from '../markup.js';
import { imageOf } from '../pictures/images.js';
import type { Place } from '../place.js';
import type { ReadContext } from '../reader.js';

const CONTENT_NAMES: Record<string, () => string> = {
  chart: () => t`chart`,
  diagram: () => t`diagram`,
  formula: () => t`formula`,
  spreadsheet: () => t`spreadsheet`,
};
const LARGE_SHARE = 0.25;
/** Under any other name, an inner file would be taken for plain text. */
const READABLE = /\.(?:(?:doc|xls|ppt)[xmb]?|od[tsp]|rtf|pdf|x?html?|txt)$/i;

// No XML can hold a NUL, so no text is taken for a stand-in.
const ANY = /\0[^;]*;/g;
const LATER = /\0[ci](\d+);/g;

export const withoutStandIns = (text: string): string => text.replace(ANY, '');
/** Whether it has words, or content other than pictures. */
export const hasText = (text: string): boolean => text.includes('\0c') || /[\p{L}\p{N}]/u.test(withoutStandIns(text));

/** Where a stand-in came to be. */
interface Spot {
  place: Place;
  /** Its page, slide or file has text. */
  isBesideText: boolean;
  isOwnLine: boolean;
}

type Maker = (spot: Spot) => string | Promise<string>;

export interface PictureUse {
  /** Absent if the file only links to it. */
  part?: string;
  description?: string;
  /** How much of its page it covers. */
  share: number;
  isDecoration?: boolean;
}

/** XML is read in one synchronous pass. What needs another part, or its own place, leaves a stand-in to fill later. */
export class StandIns {
  readonly writer: DocumentWriter;
  private readonly makers: Maker[] = [];
  private readonly made = new Map<string, { text: string; problems: string[] }>();
  private length = 0;

  constructor(
    private readonly archive: Archive,
    private readonly context: ReadContext,
  ) {
    this.writer = new DocumentWriter(context);
  }

  /** Counts text that is being held, since a small file can ask for much by repeating itself. */
  spend(characters: number): void {
    this.length += characters;
    if (this.length > MAX_CHARACTERS) throw tooMany(MAX_CHARACTERS, t`characters`);
  }

  /** Shows as `mark`, and is a gap at its place. */
  gap(problem: string, mark = '[not read]'): string {
    return this.later('c', ({ place }) => {
      this.writer.addGap(problem, place);
      return mark;
    });
  }

  /** The text of another part, such as a chart. If that part is broken, the rest of the file is still read. */
  content(kind: string, part: string | undefined, read: (part: string) => Promise<string>): string {
    return this.once(`${kind} ${part}`, async () => {
      const text = part === undefined ? '' : await read(part).catch(() => '');
      const problem = t`has a ${CONTENT_NAMES[kind]?.() ?? kind} whose content is missing or damaged. Save the file as PDF, and give that.`;
      return text ? { text, problems: [] } : { text: `[${kind}: not read]`, problems: [problem] };
    });
  }

  picture({ part, description, share, isDecoration }: PictureUse): string {
    return this.later('i', ({ place, isBesideText, isOwnLine }) => {
      const isLarge = share >= LARGE_SHARE;
      if (isDecoration || (isBesideText && !isLarge)) return pictureMark(description);
      const isOptional = isBesideText && Boolean(description?.trim());
      if (part === undefined || !this.archive.has(part)) {
        if (!isOptional) this.writer.addGap(t`has a picture that is not stored in the file. Embed it.`, place);
        return pictureMark(description);
      }
      const isWhole = isLarge && isOwnLine && !isBesideText && !description?.trim();
      const draw = async () => imageOf(await this.archive.bytes(part));
      return this.writer.picture({ id: part, draw }, { place, description, isOptional, isWhole });
    });
  }

  /** An object of another program. `program` is as the file names it, such as `Excel.Sheet.12`. */
  embedded(part: string | undefined, program = ''): string {
    const name = posix.basename(part ?? '');
    const old = /^(Word|Excel|PowerPoint)\.\w+\.8$/.exec(program)?.[1];
    const readAs = READABLE.test(name) ? name : old && `${name}.${{ Word: 'doc', Excel: 'xls' }[old] ?? 'ppt'}`;
    if (/^Equation\./.test(program))
      return this.gap(
        t`has an equation of the old equation editor, which cannot be read. Convert it, or save the file as PDF.`,
        '[equation: not read]',
      );
    if (part === undefined || !readAs || !this.archive.has(part))
      return this.gap(
        t`has an embedded or linked object${program && ` (${program})`} that cannot be read. Give it as a file of its own.`,
        '[embedded object: not read]',
      );
    return this.once(`embedded ${part}`, async () => {
      const { text, problems } = await this.inner(await this.archive.bytes(part), readAs);
      return { text: `[embedded file "${name}"]\n${text || NOT_READ}\n[end of the embedded file]`, problems };
    });
  }

  /** A file whose text is part of this one's. */
  imported(part: string): string {
    return this.once(`imported ${part}`, async () => {
      const [bytes, name] = [await this.archive.bytes(part), posix.basename(part)];
      const start = bytes.subarray(0, 1024).toString('latin1');
      // Programs give such parts any name, as in `afchunk.dat`.
      const sniffed = start.startsWith('PK') ? '.docx' : /^MIME-Version:/im.test(start) ? '.eml' : '';
      const extension = sniffed || (/^\W*</.test(start) ? '.html' : '');
      return this.inner(bytes, READABLE.test(name) ? name : name + extension);
    });
  }

  async fill(text: string, place: Place, isBesideText: boolean): Promise<string> {
    this.context.signal?.throwIfAborted();
    let [filled, end] = ['', 0];
    for (const { 0: standIn, 1: number, index } of text.matchAll(LATER)) {
      const isOwnLine = (text[index - 1] ?? '\n') === '\n' && (text[index + standIn.length] ?? '\n') === '\n';
      const made = (await this.makers[Number(number)]?.({ place, isBesideText, isOwnLine })) ?? '';
      this.spend(made.length);
      // It may stand in a table's cell.
      filled += text.slice(end, index) + (isOwnLine ? made : made.replace(/\n+/g, ' / ').replaceAll('|', '\\|'));
      end = index + standIn.length;
    }
    return filled + text.slice(end);
  }

  private async inner(bytes: Uint8Array, name: string): Promise<{ text: string; problems: string[] }> {
    const { text, gaps = [], notices = [] } = await this.context.readInner(bytes, { name });
    for (const notice of notices) this.writer.addNotice(t`embedded file "${name}": ${notice}`);
    return {
      // Its pages are not this file's pages.
      text: text.replace(/^\[(page|slide) (\d+)\]$/gm, '[its $1 $2]').trim(),
      problems: gaps.map(({ reason }) => t`embedded file "${name}": ${reason}`),
    };
  }

  private once(key: string, read: () => Promise<{ text: string; problems: string[] }>): string {
    return this.later('c', async ({ place }) => {
      const made = this.made.get(key) ?? (await read());
      this.made.set(key, made);
      for (const problem of made.problems) this.writer.addGap(problem, place);
      return made.text;
    });
  }

  /** `c` is for content, and `i` for an image. */
  private later(kind: 'c' | 'i', maker: Maker): string {
    return `\0${kind}${this.makers.push(maker) - 1};`;
  }
}
