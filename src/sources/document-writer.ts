import { randomUUID } from 'node:crypto';
import PQueue from 'p-queue';
import { t } from '../system/language.js';
import type { Document, Span, Unread } from './document.js';
import { MAX_CHARACTERS, tooMany } from './limits.js';
import { NO_TEXT, NOT_READ, pictureMark } from './markup.js';
import { describePlaces, type Place } from './place.js';
import type { Picture, ReadContext, Transcript } from './reader.js';

const PICTURES_AT_ONCE = 4;

interface Block {
  label: string;
  text: string;
  place?: Place;
  /** What comes between it and the block before. */
  after: string;
}

interface PictureOptions {
  /** Names it in a gap. */
  place?: Place;
  /** Its alternative text. */
  description?: string;
  /** It is the whole page or file, so its text stands alone, with no mark. */
  isWhole?: boolean;
  /** Its description will do where it cannot be read. */
  isOptional?: boolean;
}

/** Puts a document together from a reader's blocks, with the text of their pictures and with what could not be read. */
export class DocumentWriter {
  private readonly blocks: Block[] = [];
  private readonly pictures: (Picture & PictureOptions)[] = [];
  private readonly unread = new Map<string, { problem: string; places: Place[] }>();
  private readonly innerGaps: Unread[] = [];
  private readonly notices: string[] = [];
  /** No file can hold it, so no text is taken for a picture. */
  private readonly token = randomUUID();
  private length = 0;

  constructor(private readonly context: ReadContext) {}

  /** `label` goes before the text and is no part of the place, as in `[page 2]\n`. */
  add(
    text: string,
    { place, label = '', isNextLine }: { place?: Place; label?: string; isNextLine?: boolean } = {},
  ): void {
    this.count(label.length + text.length);
    if (text || label) this.blocks.push({ label, text, place, after: isNextLine ? '\n' : '\n\n' });
  }

  /** Gives a stand-in to put into a block's text. `finish` replaces it with the picture's text. */
  picture(picture: Picture, options: PictureOptions = {}): string {
    return `${this.token}:${this.pictures.push({ ...picture, ...options }) - 1};`;
  }

  /** `problem` says what was not read and what to do. Places with the same problem become one gap. */
  addGap(problem: string, place: Place = {}): void {
    const key = JSON.stringify([problem, place.attachment, place.sheet, place.section]);
    const known = this.unread.get(key) ?? { problem, places: [] };
    known.places.push(place);
    this.unread.set(key, known);
  }

  /** What was read, but maybe not as it was meant. It says where, and what to do. */
  addNotice(notice: string): void {
    this.notices.push(notice);
  }

  /** A file that this one carries, with its own places, gaps and notices. */
  addAttachment(name: string, { text, places, gaps = [], notices = [] }: Document): void {
    for (const notice of notices) this.addNotice(t`attachment "${name}": ${notice}`);
    const label = `[attachment "${name}"]\n`;
    for (const { reason } of gaps) this.innerGaps.push({ reason: t`attachment "${name}": ${reason}` });
    if (places.length === 0) {
      this.add(text.trim() || NOT_READ, { label, place: { attachment: name } });
      return;
    }
    this.count(text.length);
    let end = 0;
    for (const { from, to, ...place } of places) {
      const attachment = place.attachment ? `${name} / ${place.attachment}` : name;
      const block = { label: text.slice(end, from), text: text.slice(from, to), place: { ...place, attachment } };
      this.blocks.push(end === 0 ? { ...block, label: label + block.label, after: '\n\n' } : { ...block, after: '' });
      end = to;
    }
    this.add(text.slice(end).trim());
  }

  /** The pictures are drawn here, so their file must still be open. */
  async finish(): Promise<Document> {
    const shown = await this.readPictures();
    const standIn = new RegExp(`${this.token}:(\\d+);`, 'g');
    const pieces: string[] = [];
    const places: Span[] = [];
    let length = 0;
    for (const { label, text: written, place, after } of this.blocks) {
      const text = shown.length > 0 ? written.replace(standIn, (_, index) => shown[Number(index)] ?? '') : written;
      const before = (pieces.length > 0 ? after : '') + label;
      pieces.push(before, text);
      length += before.length + text.length;
      if (place) places.push({ ...place, from: length - text.length, to: length });
    }
    const gaps = [...Array.from(this.unread.values(), gapOf), ...this.innerGaps];
    const { notices } = this;
    return { text: pieces.join(''), places, ...(gaps.length > 0 && { gaps }), ...(notices.length > 0 && { notices }) };
  }

  private count(characters: number): void {
    this.length += characters;
    if (this.length > MAX_CHARACTERS) throw tooMany(MAX_CHARACTERS, t`characters`);
  }

  private async readPictures(): Promise<string[]> {
    const queue = new PQueue({ concurrency: PICTURES_AT_ONCE });
    const transcripts = new Map<string, Transcript>();
    const errors: unknown[] = [];
    for (const picture of new Map(this.pictures.map((one) => [one.id, one])).values()) {
      // After a failure, the calls in flight finish, since they are being paid for.
      void queue
        .add(async () => errors.length > 0 || transcripts.set(picture.id, await this.context.transcribe(picture)))
        .catch((error) => errors.push(error));
    }
    await queue.onIdle();
    if (errors.length > 0) throw errors[0];
    return this.pictures.map(({ id, place, description, isWhole, isOptional }) => {
      const transcript = transcripts.get(id) as Transcript;
      if (transcript.problem !== undefined) {
        if (!isOptional) this.addGap(transcript.problem, place);
        return isWhole ? NOT_READ : pictureMark(description);
      }
      if (isWhole) return transcript.text || NO_TEXT;
      // One line, since it may stand in a table's cell.
      const lines = transcript.text.split('\n').flatMap((line) => line.trim() || []);
      return pictureMark(description) + (lines.length > 0 ? ` [text in the picture: ${lines.join(' / ')}]` : '');
    });
  }
}

/** False if it has nothing but labels and stand-ins, as a scan that nothing could read. */
export function hasText({ text, places }: Document): boolean {
  const pieces = places.length > 0 ? places : [{ from: 0, to: text.length }];
  return pieces.some(({ from, to }) => !['', NOT_READ, NO_TEXT, pictureMark()].includes(text.slice(from, to).trim()));
}

function gapOf({ problem, places }: { problem: string; places: Place[] }): Unread {
  const where = describePlaces(places);
  const pages = [...new Set(places.flatMap(({ page }) => page ?? []))];
  return { reason: where ? t`${where}: ${problem}` : problem, ...(pages.length > 0 && { pages }) };
}
