import { readBoard } from '../board/lookup.js';
import { tallyWithAliases } from '../report/apply-aliases.js';
import { Citations } from '../report/citations.js';
import type { Reference } from '../report/references.js';
import type { MergedItem } from '../results/merge.js';
import { clip } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { liesIn } from './file-page.js';

const ITEMS_SHOWN = 500;
const DETAILS_SHOWN = 5;

interface Ranked extends Pick<MergedItem, 'name' | 'count' | 'score' | 'sources' | 'notes'> {
  references: Reference[];
  /** How many of each are left out. */
  more: Record<'sources' | 'notes' | 'references', number>;
}

export interface RankingPage {
  /** The best of them. */
  items: Ranked[];
  total: number;
  /** The subtasks with data that the ranking does not show. */
  withProse: { id: string; name: string }[];
}

/** The ranking of the data as it is now. Unlike `aggregate`, it writes nothing and calls no model. */
export function rank(workspace: Workspace, name: string): RankingPage {
  const { projects, subtasks } = readBoard(workspace);
  const project = projects.find((one) => one.name === name);
  const own = subtasks.filter((one) => (one.project ?? '') === name && liesIn(workspace.tasks, one.files.data));
  const isRanked = (project?.aggregate ?? 'rank') === 'rank';
  const citations = isRanked && project?.citations !== false ? new Citations(project?.language ?? 'en') : undefined;
  const { items, shares } = tallyWithAliases(own, project, { citations });
  return {
    items: isRanked ? items.slice(0, ITEMS_SHOWN).map((item) => shortened(item, citations?.references ?? [])) : [],
    total: isRanked ? items.length : 0,
    withProse: shares
      .filter(({ hasProse, mentions }) => hasProse || (!isRanked && mentions > 0))
      .map(({ subtask: { id, name } }) => ({ id, name })),
  };
}

function shortened({ name, count, score, sources, notes, references = [] }: MergedItem, known: Reference[]): Ranked {
  const few = <T>(list: T[]): T[] => list.slice(0, DETAILS_SHOWN);
  const rest = (list: unknown[]): number => Math.max(0, list.length - DETAILS_SHOWN);
  return {
    name: clip(name, 300),
    count,
    score,
    sources: few(sources),
    notes: few(notes).map((note) => clip(note, 2000)),
    references: few(references).flatMap((number) => known[number - 1] ?? []),
    more: { sources: rest(sources), notes: rest(notes), references: rest(references) },
  };
}
