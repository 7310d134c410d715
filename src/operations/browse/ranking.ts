import { type Item, tally } from '../../aggregate/tally.js';
import { readBoard } from '../../board/lookup.js';
import type { Workspace } from '../../workspace/paths.js';
import { clip } from '../../workspace/text.js';
import { liesIn } from './file-page.js';

const ITEMS_SHOWN = 500;
const DETAILS_SHOWN = 5;

export interface Ranked extends Pick<Item, 'name' | 'count' | 'score' | 'sources' | 'notes'> {
  moreSources: number;
  moreNotes: number;
}

export interface Ranking {
  /** The best of them. */
  items: Ranked[];
  total: number;
  /** The subtasks with data that a ranking does not stand for. */
  withProse: { id: string; name: string }[];
}

/** The ranking of the data as it is now. Unlike `aggregate`, it writes nothing and calls no model. */
export function rank(workspace: Workspace, name: string): Ranking {
  const { projects, subtasks } = readBoard(workspace);
  const project = projects.find((one) => one.name === name);
  const own = subtasks.filter((one) => (one.project ?? '') === name && liesIn(workspace.tasks, one.files.data));
  const { items, shares } = tally(own, project);
  const isRanked = project?.aggregate !== 'concat';
  return {
    items: (isRanked ? items.slice(0, ITEMS_SHOWN) : []).map(({ name, count, score, sources, notes }) => ({
      name: clip(name, 300),
      count,
      score,
      sources: sources.slice(0, DETAILS_SHOWN),
      notes: notes.slice(0, DETAILS_SHOWN).map((note) => clip(note, 300)),
      moreSources: Math.max(0, sources.length - DETAILS_SHOWN),
      moreNotes: Math.max(0, notes.length - DETAILS_SHOWN),
    })),
    total: isRanked ? items.length : 0,
    withProse: shares
      .filter(({ hasProse, mentions }) => hasProse || (!isRanked && mentions > 0))
      .map(({ subtask: { id, name } }) => ({ id, name })),
  };
}
