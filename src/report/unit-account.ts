import { dirname } from 'node:path';
import { type KeptAs, readData } from '../board/data-file.js';
import type { Forecast, Project } from '../board/project.js';
import type { Subtask } from '../board/subtask.js';
import { isWithin } from '../system/real-paths.js';
import { redact } from '../system/secrets.js';
import type { Language } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';

const ENTRIES_SHOWN = 10;

export interface UnitFile {
  file: string;
  subtask: string;
  /** Any but the first two is a person's file, which was kept. */
  state: 'written' | 'reused' | KeptAs;
}

/** How the finished units of skills came about. Of a table, each row counts. */
export interface UnitAccount {
  ran: number;
  reused: number;
  files: UnitFile[];
  deleted: Forecast['deleted'];
}

export function accountForUnits(project: Project | undefined, subtasks: Subtask[]): UnitAccount {
  const account: UnitAccount = { ran: 0, reused: 0, files: [], deleted: project?.forecast?.deleted ?? [] };
  for (const { name, plan, files } of subtasks) {
    // A first run that writes no files has nothing to tell, and its data need not be read again.
    if (!plan?.skill || !(plan.write_to || project?.forecast)) continue;
    const targets = new Map(plan.sources.map(({ location, target }) => [redact(location), target]));
    for (const { header } of readData(files.data)) {
      if (!header) continue;
      const isWhole = header.part_of === undefined;
      const size = plan.each === 'row' ? (header.rows ?? 0) : Number(isWhole);
      const reused = header.reused ? size : (header.reused_rows ?? 0);
      account.reused += reused;
      if (header.digest) account.ran += size - reused;
      if (!isWhole) continue;
      const file = plan.target ?? targets.get(header.key);
      const state = header.kept ?? (header.reused ? 'reused' : 'written');
      if (file) account.files.push({ file, subtask: name, state });
    }
  }
  return account;
}

/** For the completion report. Empty if nothing was reused, kept or deleted. */
export function describeAccount({ files, deleted, ...counts }: UnitAccount, language: Language): string {
  const kept = files.filter(({ state }) => state !== 'written' && state !== 'reused');
  const lists = { kept: few(kept), deleted: few(deleted) };
  return fillTemplate(`${language}/rerun.md`, { counts: counts.reused && counts, ...lists, lead: '♻️ ', mark: '⚠️ ' });
}

/** The same ahead of a run, for the approval. */
export function describeForecast({ kept, deleted, ...counts }: Forecast, language: Language): string {
  const lists = { kept: few(kept), deleted: few(deleted) };
  return fillTemplate(`${language}/rerun.md`, { counts, ...lists, isAhead: true, lead: '- ', mark: '- ' });
}

/** The one file, or else the deepest folder that holds them all. */
export function placeOf(files: string[]): string | undefined {
  let [place] = files;
  for (const file of files) while (place && place !== dirname(place) && !isWithin(place, file)) place = dirname(place);
  return place;
}

function few<T>(all: T[]): { count: number; shown: T[]; more: number } {
  return { count: all.length, shown: all.slice(0, ENTRIES_SHOWN), more: Math.max(0, all.length - ENTRIES_SHOWN) };
}
