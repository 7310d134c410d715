import { readData } from '../board/data-file.js';
import type { Subtask } from '../board/subtask.js';
import { itemKey, splitItems } from './items.js';

export interface Item {
  /** As it was first written. */
  name: string;
  /** Mentions. */
  count: number;
  /** Subtask names. */
  sources: string[];
  /** Each mention adds its subtask's weight. */
  score: number;
  notes: string[];
}

export interface Share {
  subtask: Subtask;
  mentions: number;
  /** Its data that is not a list. */
  prose: string;
}

/** Merges like items across the data files, best first. Ties keep the order in which they were found. */
export function tally(subtasks: Subtask[]): { items: Item[]; shares: Share[] } {
  const merged = new Map<
    string,
    { name: string; count: number; score: number; sources: Set<string>; notes: Set<string> }
  >();
  const shares = subtasks.map((subtask) => {
    const paragraphs: string[] = [];
    let total = 0;
    for (const unit of readData(subtask.files.data)) {
      const { mentions, prose } = splitItems(unit.text);
      if (prose) paragraphs.push(prose);
      total += mentions.length;
      for (const { name, note } of mentions) {
        const key = itemKey(name);
        const item = merged.get(key) ?? { name, count: 0, score: 0, sources: new Set(), notes: new Set() };
        merged.set(key, item);
        item.count++;
        item.score += subtask.plan?.weight ?? 1;
        item.sources.add(subtask.name);
        if (note) item.notes.add(note);
      }
    }
    return { subtask, mentions: total, prose: paragraphs.join('\n\n') };
  });
  const items = [...merged.values()].map(({ name, count, score, sources, notes }) => ({
    name,
    count,
    sources: [...sources],
    // Rounded, so that 0.1 + 0.2 ties with 0.3.
    score: Number(score.toPrecision(12)),
    notes: [...notes],
  }));
  return { items: items.sort((a, b) => b.score - a.score || b.count - a.count), shares };
}
