import { existsSync } from 'node:fs';
import { readData } from '../board/data-file.js';
import { digestOfEdits } from '../board/edit-files.js';
import { shortNames } from '../board/gaps.js';
import { hasDataChanged, type LastReport } from '../board/last-report.js';
import type { Project } from '../board/project.js';
import { hasEnded } from '../board/state.js';
import type { SubtaskView } from '../board/view.js';
import { describePlaces, type Place } from '../sources/place.js';
import { joinClauses } from '../system/joining.js';
import { withLanguage } from '../system/language.js';
import { clip, type Language, oneLine } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';

const ENTRIES_SHOWN = 5;

/** What must be said along with "finished". */
export interface Caveats {
  /** Every subtask has ended, and something that the plan asked for is missing. */
  isIncomplete: boolean;
  /** The data has changed since the report was written. */
  isOutdated: boolean;
  /** A sentence for each thing. Not all make it incomplete: a person chose to skip. */
  lines: string[];
}

/** With no model. It reads data only if that was touched since the report, or rows or pages of it were skipped. */
export function caveatsOf(
  workspace: Workspace,
  { project, views }: { project?: Project; views: SubtaskView[] },
  language: Language,
): Caveats {
  const isOver = views.every(({ state }) => hasEnded(state));
  // After a clean-up, data is missing on purpose.
  const hasData = project !== undefined && !project.cleaned_at;
  const lost = hasData ? lostIn(views) : [];
  const last = project?.last_report;
  const isOutdated =
    hasData &&
    last !== undefined &&
    lost.length === 0 &&
    (isEditedSince(last, workspace, project) || hasDataChanged(last, views));
  const report = project?.finished_at ? last : undefined;
  const { unmet = [], gaps = 0, no_synthesis: noSynthesis } = report ?? {};
  const closed = views.filter(({ state, left_out }) => state === 'closed' && !left_out);
  const short = (text = ''): string => clip(oneLine(text), 300);
  const inPart = isOver ? views.flatMap(skippedInPart) : [];
  const isWhole = (view: SubtaskView, source: string): boolean =>
    !inPart.some((one) => one.id === view.id && one.source === source);
  const skipped = views.flatMap((view) => view.skipped.filter((source) => isWhole(view, source)));
  const text = fillTemplate(`${language}/caveats.md`, {
    unmet: unmet
      .slice(0, ENTRIES_SHOWN)
      .map((one) => ({ ...one, criterion: short(one.criterion), reason: short(one.reason) })),
    moreUnmet: Math.max(0, unmet.length - ENTRIES_SHOWN),
    closed: isOver && namesOf(closed),
    gaps,
    lost: namesOf(lost),
    noSynthesis: short(noSynthesis),
    skippedSubtasks: isOver && namesOf(views.filter(({ left_out }) => left_out === 'skipped')),
    skipped: isOver && short(shortNames([...new Set(skipped)])),
    inPart: inPart.slice(0, ENTRIES_SHOWN).map(({ source, places }) => ({
      name: short(shortNames([source])),
      places: short(withLanguage(language, () => describeBySheet(places))),
    })),
    moreInPart: Math.max(0, inPart.length - ENTRIES_SHOWN),
    unread: namesOf(views.filter(({ state, notes }) => state === 'done' && notes.at(-1)?.is_read === false)),
    isOutdated: isOutdated && report !== undefined,
  });
  return {
    isIncomplete: isOver && unmet.length + gaps + lost.length + closed.length > 0,
    isOutdated,
    lines: text.split('\n').filter(Boolean),
  };
}

/** The skipped sources of which some rows or pages had failed, and others have their results. */
function skippedInPart({ id, files, skipped_gaps }: SubtaskView): { id: string; source: string; places: Place[] }[] {
  if (!skipped_gaps) return [];
  const begun = new Map<string, Place[]>();
  for (const { header } of readData(files.data)) if (header?.part_of) begun.set(header.part_of, []);
  for (const { source, sheet, row, pages } of skipped_gaps)
    begun.get(source)?.push(...(pages?.map((page) => ({ page })) ?? [{ sheet, row }]));
  return [...begun].flatMap(([source, places]) => (places.length > 0 ? { id, source, places } : []));
}

function describeBySheet(places: Place[]): string {
  const sheets = [...new Set(places.map(({ sheet }) => sheet))];
  return joinClauses(sheets.map((name) => describePlaces(places.filter(({ sheet }) => sheet === name))));
}

function isEditedSince({ edits }: LastReport, workspace: Workspace, { name }: Project): boolean {
  if ((edits?.corrections ?? '') !== digestOfEdits(workspace, name, 'corrections')) return true;
  return edits !== undefined && edits.aliases !== digestOfEdits(workspace, name, 'aliases');
}

function namesOf(views: SubtaskView[]): string {
  const names = views.slice(0, ENTRIES_SHOWN).map(({ name }) => oneLine(name));
  return [...names, ...(views.length > ENTRIES_SHOWN ? [`… +${views.length - ENTRIES_SHOWN}`] : [])].join(', ');
}

/** The subtasks that are done, and whose data file has gone. */
export function lostIn(views: SubtaskView[]): SubtaskView[] {
  return views.filter(({ state, members, files }) => state === 'done' && !members && !existsSync(files.data));
}
