import { readStanding } from '../board/claims.js';
import type { Subtask } from '../board/subtask.js';
import { type Aliases, meaningsOf } from '../results/aliases.js';
import { type Item, parseResult, resultText } from '../results/items.js';
import { ItemMerger, type Mention, type MergedItem } from '../results/merge.js';
import type { Citations } from './citations.js';
import { type Families, familiesOf, findersLast, isOnlyListed } from './family-findings.js';
import type { Origin } from './references.js';
import { repeatsAmong } from './rounds.js';
import { type Scoring, scorerFor } from './score.js';

export interface Share {
  subtask: Subtask;
  mentions: number;
  /** Some of its data is not a list. */
  hasProse: boolean;
  /** Some of its data is from no known page or file. */
  hasUncited: boolean;
  /** Some lines of its data file are not UTF-8. */
  isGarbled?: boolean;
}

export interface Tally {
  /** Best first, and last those that were only listed for a family to work on. */
  items: MergedItem[];
  /** The names that have an alias, as they were written, with the name that each is shown as. */
  renamed: Map<string, string>;
  /** In plan order. */
  shares: Share[];
  families: Families;
  /** The notes that there was no room for, read afresh from the files. */
  laterNotes(): Iterable<Mention>;
  citations?: Citations;
}

/** Merges like items across the data files, weightiest first. It holds the items, the references and one unit of data. */
export function tally(
  subtasks: Subtask[],
  scoring: Scoring = {},
  { citations, merged, noteRoom }: { citations?: Citations; merged?: Aliases; noteRoom?: number } = {},
): Tally {
  const merger = new ItemMerger(meaningsOf(scoring.aliases, merged), noteRoom);
  const mentionOf = (item: Item, subtask: Subtask, origin: Origin | undefined): Mention => {
    const { note, references = [] } = origin && citations ? citations.noteOf(item, origin) : { note: item.note };
    return { name: item.name, note, source: subtask.name, references };
  };
  const shares: Share[] = subtasks.map((subtask) => ({ subtask, mentions: 0, hasProse: false, hasUncited: false }));
  const families = familiesOf(subtasks);
  const isRepeat = repeatsAmong(subtasks);
  const overflowed = new Set<Subtask>();
  for (const share of shares.toSorted((a, b) => weightOf(b) - weightOf(a))) {
    const { subtask } = share;
    if (subtask.plan?.fields) continue;
    const scoreOf = scorerFor(subtask, scoring);
    for (const unit of readStanding(subtask)) {
      const { items, hasProse } = parseResult(unit.text);
      const origin = citations?.originOf(subtask, unit);
      if (origin) citations?.count({ text: resultText(unit.text), hasProse }, origin);
      share.isGarbled ||= unit.isGarbled;
      share.hasProse ||= hasProse;
      share.hasUncited ||= !origin;
      share.mentions += items.length;
      for (const item of items) {
        const times = isRepeat(subtask, unit, item) ? 0 : 1;
        if (!merger.add(mentionOf(item, subtask, origin), scoreOf(item), times)) overflowed.add(subtask);
      }
    }
  }
  return {
    items: findersLast(merger.ranked(), (item) => isOnlyListed(item, families)),
    renamed: merger.renamed,
    shares,
    families,
    citations,
    *laterNotes() {
      for (const subtask of subtasks.filter((one) => overflowed.has(one))) {
        for (const unit of readStanding(subtask)) {
          const origin = citations?.originOf(subtask, unit);
          for (const item of parseResult(unit.text).items) {
            const mention = merger.leftOut(mentionOf(item, subtask, origin));
            if (mention) yield mention;
          }
        }
      }
    },
  };
}

const weightOf = ({ subtask }: Share): number => subtask.plan?.weight ?? 1;
