import { existsSync } from 'node:fs';
import { finishedUnits, readData, WHOLE_TASK } from '../board/data-file.js';
import { listDenials } from '../board/denials.js';
import { editedSources } from '../board/edited-sources.js';
import type { Gap } from '../board/gaps.js';
import type { Project } from '../board/project.js';
import { spawnCommand } from '../board/spawn-command.js';
import type { Subtask } from '../board/subtask.js';
import type { SubtaskView } from '../board/view.js';
import { redact } from '../system/secrets.js';
import type { Language } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';

const UNREAD = { en: 'It has not been read yet.', zh: '尚未读取。' };
const EDITED = {
  en: (command: string) =>
    `It was edited after it was read, so its results are out of date. To read it again: ${command}`,
  zh: (command: string) => `读取后又被修改，结果已过时。重新读取：${command}`,
};
const CHANGING = {
  en: 'It kept changing, so the results are of the text that it had when it was last read.',
  zh: '该文件一直在变化，结果对应最后一次读取时的内容。',
};
const UNREAD_ROWS = {
  en: (count?: number) => `${count ?? 'Some'} of its rows ${count === 1 ? 'has' : 'have'} not been read yet.`,
  zh: (count?: number) => `${count ? `有 ${count} 行` : '部分行'}尚未读取。`,
};

export interface ReportedGap extends Omit<Gap, 'source'> {
  subtask: string;
  /** Null for a subtask that has no sources. */
  source: string | null;
  state: 'failed' | 'unread' | 'edited';
}

export interface SkippedSource {
  /** The subtask's. */
  name: string;
  source: string;
  /** The results of its other parts are in the output. */
  partly_read?: true;
  /** Those that had failed. */
  rows?: number[];
  pages?: number[];
  /** In a workbook, those rows by sheet. */
  sheets?: { sheet: string; rows: number[] }[];
  /** Under `write_to`, its file, or null if it has none. */
  file?: string | null;
}

/** In plan order. A source that was in flight when it was skipped has its result, and is left out. */
export function skippedIn({ name, plan, files }: Subtask, view: SubtaskView): SkippedSource[] {
  if (view.skipped.length === 0) return [];
  const [skipped, finished] = [new Set(view.skipped), finishedUnits(files.data)];
  const targets = new Map(plan?.sources.map(({ location, target }) => [redact(location), target]));
  const begun = new Set<string | undefined>();
  for (const { header } of readData(files.data)) begun.add(header?.part_of);
  const failed = new Map<string, Omit<Gap, 'reason'>[]>();
  for (const gap of view.skipped_gaps ?? []) if (!failed.get(gap.source)?.push(gap)) failed.set(gap.source, [gap]);
  const some = (numbers: number[]): number[] | undefined => (numbers.length > 0 ? numbers : undefined);
  return [...targets.keys()]
    .filter((source) => skipped.has(source) && !finished.has(source))
    .map((source) => {
      const gaps = failed.get(source) ?? [];
      const [rows, pages] = [some(gaps.flatMap(({ row }) => row ?? [])), some(gaps.flatMap((gap) => gap.pages ?? []))];
      const bySheet = new Map<string, number[]>();
      for (const { sheet, row } of gaps) if (sheet && row && !bySheet.get(sheet)?.push(row)) bySheet.set(sheet, [row]);
      const sheets = bySheet.size > 0 ? Array.from(bySheet, ([sheet, own]) => ({ sheet, rows: own })) : undefined;
      const target = targets.get(source);
      const file = target === undefined ? undefined : existsSync(target) ? target : null;
      return { name, source, partly_read: begun.has(source) || undefined, rows, sheets, pages, file };
    });
}

/** Every source of a subtask that has no result, or only part of one, in plan order. A skipped source is no gap. */
export function gapsIn({ name: subtask, plan, files, language }: Subtask, view: SubtaskView): ReportedGap[] {
  // A table that is done may have lost its last batch to an edit of the data file.
  if (!plan || view.left_out || (view.state === 'done' && plan.each !== 'row')) return [];
  if (plan.verify) return view.gaps.map((gap) => ({ subtask, ...gap, state: 'failed' }));
  if (plan.sources.length === 0) {
    const failed = view.gaps.filter(({ source }) => source === WHOLE_TASK);
    return failed.map(({ reason }) => ({ subtask, source: null, reason, state: 'failed' }));
  }
  // A program reads its sources itself, and does not say which it has finished.
  if (plan.skill === undefined) return [];
  const settled = new Set([...finishedUnits(files.data), ...view.skipped]);
  const failures = new Map<string, Gap[]>();
  for (const gap of view.gaps) if (!failures.get(gap.source)?.push(gap)) failures.set(gap.source, [gap]);
  const rowsRead = plan.each === 'row' ? rowsBySource(files.data) : undefined;
  return plan.sources.flatMap(({ location, rows }): ReportedGap[] => {
    const source = redact(location);
    if (settled.has(source) || (view.state === 'done' && !rowsRead?.get(source))) return [];
    const failed = failures.get(source)?.map((gap) => ({ subtask, ...gap, state: 'failed' as const })) ?? [];
    const accounted = (rowsRead?.get(source) ?? 0) + failed.filter(({ row }) => row !== undefined).length;
    if (accounted === 0)
      return failed.length > 0 ? failed : [{ subtask, source, reason: UNREAD[language], state: 'unread' }];
    // With this cause, every row has had its turn.
    if (view.cause === 'sources' && failed.length > 0) return failed;
    const left = rows !== undefined && rows > accounted ? rows - accounted : undefined;
    return rows === accounted && failed.length > 0
      ? failed
      : [...failed, { subtask, source, reason: UNREAD_ROWS[language](left), state: 'unread' }];
  });
}

export function editedIn(subtask: Subtask, project: Project): ReportedGap[] {
  const edited = editedSources(subtask, project);
  // `spawnCommand` reads the project's file, and this is asked of every subtask.
  if (edited.length === 0) return [];
  const reason = EDITED[subtask.language](spawnCommand(subtask.workspace, project.name));
  return edited.map(({ location }) => ({
    subtask: subtask.name,
    source: redact(location),
    reason,
    state: 'edited',
  }));
}

/** What the agent programs of done subtasks were denied. The others' reasons say that already. */
export function denialsIn(
  views: SubtaskView[],
  language: Language,
): { source: string; reason: string; about: 'agent' }[] {
  return views.flatMap(({ name, state, denied }) => {
    if (!denied || state !== 'done') return [];
    return {
      source: name,
      reason: fillTemplate(`${language}/denied.md`, { denied: listDenials(denied) }),
      about: 'agent' as const,
    };
  });
}

/** Sorted, so that the order of the reading does not show. */
export function noticesIn(views: SubtaskView[], project: Project | undefined): { source: string; reason: string }[] {
  const changing = project?.changing_sources?.map((source) => ({ source, reason: CHANGING[project.language] })) ?? [];
  const all = new Map(
    [...views.flatMap(({ notices = [], members }) => (members ? [] : notices)), ...changing].map((one) => [
      JSON.stringify(one),
      one,
    ]),
  );
  return [...all.values()].sort((a, b) => Number(a.source > b.source) - Number(a.source < b.source));
}

function rowsBySource(file: string): Map<string | undefined, number> {
  const rows = new Map<string | undefined, number>();
  for (const { header } of readData(file))
    rows.set(header?.source, (rows.get(header?.source) ?? 0) + (header?.rows ?? 0));
  return rows;
}
