import { isAbsolute } from 'node:path';
import type { JournalRecord } from '../journal/records.js';
import { describePlaces } from '../sources/place.js';
import { shortNamesOf } from '../sources/short-names.js';
import { t } from '../system/language.js';
import type { Language } from '../system/text.js';

const SOURCES_NAMED = 20;
export const SKIPPED = { zh: (count: number) => `跳过 ${count}`, en: (count: number) => `${count} skipped` };

/** A source, or a part of one, that has no result. */
export interface Gap {
  source: string;
  reason: string;
  pages?: number[];
  sheet?: string;
  /** As a spreadsheet numbers it. */
  row?: number;
}

/** By source, its failures by reason. Unless they are final, the source will be tried again. */
export type FailedUnits = Map<string, { isFinal: boolean; gaps: Map<string, Gap> }>;

export function noteFailure(failed: FailedUnits, record: JournalRecord): void {
  if (record.type === 'source_recovered') failed.delete(record.source);
  // With no try counted, it was the server that failed.
  if (record.type !== 'unit_failed' || (record.tries === 0 && !record.is_final)) return;
  const { source, reason, pages, sheet, row, run_id: run, is_final: isFinal } = record;
  const known = failed.get(source);
  if (known?.isFinal && !isFinal) return;
  // A source that cannot be read has one reason, the latest.
  const gaps = known?.isFinal && run !== undefined ? known.gaps : new Map<string, Gap>();
  failed.set(source, { isFinal, gaps: gaps.set(`${sheet} ${row ?? reason}`, { source, reason, pages, sheet, row }) });
}

/** Once a subtask has stopped, any failure is why its source has no result. Sorted, so that their order does not show. */
export function listGaps({ failed, skipped }: { failed: FailedUnits; skipped: string[] }, hasStopped = false): Gap[] {
  const isSkipped = new Set(skipped);
  const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return [...failed.values()]
    .flatMap(({ isFinal, gaps }) => (isFinal || hasStopped ? [...gaps.values()] : []))
    .filter(({ source }) => !isSkipped.has(source))
    .sort(
      (a, b) =>
        compare(a.source, b.source) ||
        compare(a.sheet ?? '', b.sheet ?? '') ||
        placeOf(a) - placeOf(b) ||
        compare(a.reason, b.reason),
    );
}

/** The rows and pages that had failed when their source was skipped. */
export function skippedGaps({
  failed,
  skipped,
}: {
  failed: FailedUnits;
  skipped: string[];
}): Omit<Gap, 'reason'>[] | undefined {
  const gaps = [...new Set(skipped)].flatMap((source) => [...(failed.get(source)?.gaps.values() ?? [])]);
  const placed = gaps.filter((gap) => placeOf(gap) > 0).sort((a, b) => placeOf(a) - placeOf(b));
  return placed.length > 0 ? placed.map(({ reason, ...gap }) => gap) : undefined;
}

const placeOf = ({ row, pages }: Gap): number => row ?? pages?.[0] ?? 0;

export function withRow({ sheet, row, reason }: Pick<Gap, 'sheet' | 'row' | 'reason'>): string {
  return row === undefined ? reason : t`${describePlaces([{ sheet, row }])}: ${reason}`;
}

/** One line, with what matters first, for a place that will cut it short. */
export function gistOfGaps(gaps: Gap[], language: Language): string {
  const [first] = gaps;
  const count = language === 'zh' ? `${gaps.length} 个缺口：` : `${gaps.length} gaps: `;
  const names = shortNames([...new Set(gaps.map(({ source }) => source))]);
  return first && gaps.length === 1 ? t`${names}: ${withRow(first)}` : count + names;
}

export function shortNames(sources: string[]): string {
  const short = shortNamesOf(sources.filter(isAbsolute));
  const names = sources.slice(0, SOURCES_NAMED).map((source) => short.get(source) ?? source);
  return [...names, ...(sources.length > SOURCES_NAMED ? ['…'] : [])].join(', ');
}
