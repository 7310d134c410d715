import { readData } from '../board/data-file.js';
import type { Subtask } from '../board/subtask.js';
import { type Item as Mention, parseResult } from '../results/items.js';
import { itemKey } from '../results/names.js';
import { type Citations, type CitedNote, detached } from './citations.js';
import type { Origin } from './references.js';
import { type Scoring, scorerFor } from './score.js';

/** Characters of notes that are held in memory. Each note counts for a little more than its text. */
const NOTE_ROOM = 4_000_000;
const NOTE_OVERHEAD = 32;
const KEYS_REMEMBERED = 50_000;
const MAX_REFERENCES = 100;

export interface Item {
  /** As it was first written, or as the plan's aliases have it. */
  name: string;
  /** Mentions. */
  count: number;
  /** Subtask names. */
  sources: string[];
  score: number;
  /** Each different one, for as long as there is room. `laterNotes` has the rest. */
  notes: string[];
  /** The numbers of the pages and files that it is from, if any are known. */
  references?: number[];
  /** It has more than are kept. */
  more_references?: true;
  /** Those of each note, in the order of `notes`. */
  note_references?: number[][];
}

export interface Share {
  subtask: Subtask;
  mentions: number;
  /** Some of its data is not a list. */
  hasProse: boolean;
  /** Some of its data is from no known page or file. */
  hasUncited: boolean;
}

export interface Tally {
  /** Best first: by score, then by count, then in the order that they were found. */
  items: Item[];
  /** In plan order. */
  shares: Share[];
  /** The notes that there was no room for, read afresh from the files. */
  laterNotes(): Iterable<CitedNote & { name: string; source: string }>;
  citations?: Citations;
}

interface Merged extends Pick<Item, 'name' | 'count' | 'score' | 'more_references'> {
  sources: Set<string>;
  notes: Map<string, number[]>;
  references: number[];
}

/** Merges like items across the data files, weightiest first. It holds the items, the references and one unit of data. */
export function tally(
  subtasks: Subtask[],
  scoring: Scoring = {},
  { citations, noteRoom = NOTE_ROOM }: { citations?: Citations; noteRoom?: number } = {},
): Tally {
  const merged = new Map<string, Merged>();
  const itemOf = finderIn(merged, scoring.aliases ?? {});
  const noteOf = (mention: Mention, origin: Origin | undefined): CitedNote =>
    origin && citations ? citations.noteOf(mention, origin) : { note: mention.note, references: [] };
  const shares = subtasks.map((subtask) => ({ subtask, mentions: 0, hasProse: false, hasUncited: false }));
  const overflowed = new Set<Subtask>();
  let room = noteRoom;
  for (const share of shares.toSorted((a, b) => weightOf(b) - weightOf(a))) {
    const { subtask } = share;
    const scoreOf = scorerFor(subtask, scoring);
    for (const unit of readData(subtask.files.data)) {
      const { items: mentions, hasProse } = parseResult(unit.text);
      const origin = citations?.originOf(subtask, unit);
      if (origin) citations?.count({ text: unit.text, hasProse }, origin);
      share.hasProse ||= hasProse;
      share.hasUncited ||= !origin;
      share.mentions += mentions.length;
      for (const mention of mentions) {
        const item = itemOf(mention.name);
        item.count++;
        item.score += scoreOf(mention);
        item.sources.add(subtask.name);
        const { note, references } = noteOf(mention, origin);
        if (!addTo(item.references, references)) item.more_references = true;
        if (!note) continue;
        const held = item.notes.get(note);
        room -= held ? 0 : note.length + NOTE_OVERHEAD;
        if (held) addTo(held, references);
        else if (room >= 0) item.notes.set(detached(note), references);
        else overflowed.add(subtask);
      }
    }
  }
  return {
    items: [...merged.values()].map(finished).sort((a, b) => b.score - a.score || b.count - a.count),
    shares,
    citations,
    *laterNotes() {
      for (const subtask of subtasks.filter((one) => overflowed.has(one))) {
        for (const unit of readData(subtask.files.data)) {
          const origin = citations?.originOf(subtask, unit);
          for (const mention of parseResult(unit.text).items) {
            const item = itemOf(mention.name);
            const { note, references } = noteOf(mention, origin);
            if (note && !item.notes.has(note)) yield { name: item.name, note, source: subtask.name, references };
          }
        }
      }
    },
  };
}

/** False if there was no room for one of them. */
function addTo(held: number[], numbers: number[]): boolean {
  return numbers.every((number) => held.includes(number) || (held.length < MAX_REFERENCES && held.push(number)));
}

function finished({ name, count, score, sources, notes, references, more_references }: Merged): Item {
  return {
    name,
    count,
    sources: [...sources],
    // Rounded, so that 0.1 + 0.2 ties with 0.3.
    score: Number(score.toPrecision(12)),
    notes: [...notes.keys()],
    ...(references.length > 0 && { references, more_references, note_references: [...notes.values()] }),
  };
}

const weightOf = ({ subtask }: Share): number => subtask.plan?.weight ?? 1;

/** Gives the item that a name means, adding it if it is new. */
function finderIn(merged: Map<string, Merged>, aliases: Record<string, string[]>): (name: string) => Merged {
  const shownAs = new Map(
    Object.entries(aliases).flatMap(([name, others]) => [name, ...others].map((one) => [itemKey(one), name] as const)),
  );
  const known = new Map<string, Merged>();
  return (written) => {
    const found = known.get(written);
    if (found) return found;
    const spelling = detached(written);
    const name = shownAs.get(itemKey(spelling)) ?? spelling;
    const key = itemKey(name);
    const item = merged.get(key) ?? { name, count: 0, score: 0, sources: new Set(), notes: new Map(), references: [] };
    merged.set(key, item);
    if (known.size < KEYS_REMEMBERED) known.set(spelling, item);
    return item;
  };
}
