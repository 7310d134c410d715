import { readData } from '../board/data-file.js';
import { itemKey, splitItems } from '../board/items.js';
import type { Subtask } from '../board/subtask.js';
import { type Scoring, scorerFor } from './score.js';

/** Characters of notes that are held in memory. Each note counts for a little more than its text. */
const NOTE_ROOM = 4_000_000;
const NOTE_OVERHEAD = 32;
const KEYS_REMEMBERED = 50_000;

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
}

export interface Share {
  subtask: Subtask;
  mentions: number;
  /** Some of its data is not a list. */
  hasProse: boolean;
}

export interface Tally {
  /** Best first: by score, then by count, then in the order that they were found. */
  items: Item[];
  /** In plan order. */
  shares: Share[];
  /** The notes that there was no room for, read afresh from the files. */
  laterNotes(): Iterable<{ name: string; note: string; source: string }>;
}

type Merged = Omit<Item, 'sources' | 'notes'> & { sources: Set<string>; notes: Set<string> };

/** Merges like items across the data files, weightiest first. It holds the items and one unit of data. */
export function tally(subtasks: Subtask[], scoring: Scoring = {}, noteRoom = NOTE_ROOM): Tally {
  const merged = new Map<string, Merged>();
  const itemOf = finderIn(merged, scoring.aliases ?? {});
  const shares = subtasks.map((subtask) => ({ subtask, mentions: 0, hasProse: false }));
  const overflowed = new Set<Subtask>();
  let room = noteRoom;
  for (const share of shares.toSorted((a, b) => weightOf(b) - weightOf(a))) {
    const { subtask } = share;
    const scoreOf = scorerFor(subtask, scoring);
    for (const unit of readData(subtask.files.data)) {
      const { mentions, hasProse } = splitItems(unit.text);
      share.hasProse ||= hasProse;
      share.mentions += mentions.length;
      for (const mention of mentions) {
        const item = itemOf(mention.name);
        item.count++;
        item.score += scoreOf(mention);
        item.sources.add(subtask.name);
        const { note } = mention;
        if (!note || item.notes.has(note)) continue;
        room -= note.length + NOTE_OVERHEAD;
        if (room >= 0) item.notes.add(detached(note));
        else overflowed.add(subtask);
      }
    }
  }
  const items = [...merged.values()].map(({ name, count, score, sources, notes }) => ({
    name,
    count,
    sources: [...sources],
    // Rounded, so that 0.1 + 0.2 ties with 0.3.
    score: Number(score.toPrecision(12)),
    notes: [...notes],
  }));
  return {
    items: items.sort((a, b) => b.score - a.score || b.count - a.count),
    shares,
    *laterNotes() {
      for (const subtask of subtasks.filter((one) => overflowed.has(one))) {
        for (const unit of readData(subtask.files.data)) {
          for (const { name, note } of splitItems(unit.text).mentions) {
            const item = itemOf(name);
            if (note && !item.notes.has(note)) yield { name: item.name, note, source: subtask.name };
          }
        }
      }
    },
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
    const item = merged.get(key) ?? { name, count: 0, score: 0, sources: new Set(), notes: new Set() };
    merged.set(key, item);
    if (known.size < KEYS_REMEMBERED) known.set(spelling, item);
    return item;
  };
}

/** A slice of a string keeps the whole of it alive, which here is a whole unit. */
function detached(text: string): string {
  return Buffer.from(text).toString();
}
