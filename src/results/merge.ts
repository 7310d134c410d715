import { detached } from '../system/text.js';
import type { Meanings } from './aliases.js';
import { itemKey } from './names.js';

/** The most characters of notes kept in memory. Each note also counts for `NOTE_OVERHEAD`. */
const NOTE_ROOM = 4_000_000;
const NOTE_OVERHEAD = 32;
const SPELLINGS_REMEMBERED = 50_000;
const MAX_REFERENCES = 100;

/** All the mentions of one thing. */
export interface MergedItem {
  /** As it was first written, or as the aliases have it. */
  name: string;
  /** Mentions. */
  count: number;
  /** Subtask names. */
  sources: string[];
  score: number;
  /** The distinct notes, up to the memory limit. */
  notes: string[];
  /** The numbers of the pages and files that it is from, if any are known. */
  references?: number[];
  /** Set if there are more than `MAX_REFERENCES`. */
  more_references?: true;
  /** Those of each note, in the order of `notes`. */
  note_references?: number[][];
}

/** One item of one unit, with where it is from. */
export interface Mention {
  name: string;
  note: string;
  /** The subtask's name. */
  source: string;
  references: number[];
}

interface Entry extends Pick<MergedItem, 'name' | 'count' | 'score' | 'sources' | 'more_references'> {
  notes: Map<string, number[]>;
  references: number[];
}

/** Merges the items whose names have one `itemKey`, or are aliases of one name. */
export class ItemMerger {
  private readonly byKey = new Map<string, Entry>();
  private readonly bySpelling = new Map<string, Entry>();
  /** The spellings that were met and have an alias, with the name that each is shown as. */
  readonly renamed = new Map<string, string>();

  constructor(
    private readonly meanings: Meanings,
    private room = NOTE_ROOM,
  ) {}

  /** False if there was no room for its note. */
  add({ name, note, source, references }: Mention, score: number, times = 1): boolean {
    const entry = this.entryOf(name);
    entry.count += times;
    entry.score += score * times;
    if (entry.sources.at(-1) !== source) entry.sources.push(source);
    if (!addTo(entry.references, references)) entry.more_references = true;
    if (!note) return true;
    const held = entry.notes.get(note);
    if (held) {
      addTo(held, references);
      return true;
    }
    this.room -= note.length + NOTE_OVERHEAD;
    if (this.room >= 0) entry.notes.set(detached(note), references);
    return this.room >= 0;
  }

  /** The mention under its item's name, if its note is one that there was no room for. */
  leftOut(mention: Mention): Mention | undefined {
    const { name, notes } = this.entryOf(mention.name);
    return mention.note && !notes.has(mention.note) ? { ...mention, name } : undefined;
  }

  /** Best first: by score, then by count, then in the order that they were found. */
  ranked(): MergedItem[] {
    return Array.from(this.byKey.values(), finished).sort((a, b) => b.score - a.score || b.count - a.count);
  }

  private entryOf(written: string): Entry {
    const found = this.bySpelling.get(written);
    if (found) return found;
    const spelling = detached(written);
    const ownKey = itemKey(spelling);
    const alias = this.meanings.get(ownKey);
    if (alias !== undefined) this.renamed.set(spelling, alias);
    const key = alias === undefined ? ownKey : itemKey(alias);
    let entry = this.byKey.get(key);
    entry ??= { name: alias ?? spelling, count: 0, score: 0, sources: [], notes: new Map(), references: [] };
    this.byKey.set(key, entry);
    if (this.bySpelling.size < SPELLINGS_REMEMBERED) this.bySpelling.set(spelling, entry);
    return entry;
  }
}

/** False if there was no room for one of them. */
function addTo(held: number[], numbers: number[]): boolean {
  return numbers.every((number) => held.includes(number) || (held.length < MAX_REFERENCES && held.push(number)));
}

function finished({ name, count, score, sources, notes, references, more_references }: Entry): MergedItem {
  return {
    name,
    count,
    sources: [...new Set(sources)],
    // Rounded, so that 0.1 + 0.2 ties with 0.3.
    score: Number(score.toPrecision(12)),
    notes: [...notes.keys()],
    ...(references.length > 0 && { references, more_references, note_references: [...notes.values()] }),
  };
}
