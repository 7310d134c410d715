import { headWithin } from '../models/tokens.js';
import type { QueryResult } from '../results/query.js';
import { sqlName } from '../results/sql-tables.js';
import { type Counts, cellText, countsOf } from '../results/table.js';
import { clip, oneLine } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import { type Findings, isRanked, shortfallOf } from './findings.js';
import { sourceName } from './passages.js';
import { WORDS, withPlace } from './words.js';

const VALUES_SHOWN = 40;
const NAMES_SHOWN = 10;

/** What code has counted, and what the results lack, in at most `tokens`. A model needs no tool to have these. */
export function exactFacts(findings: Findings, tokens: number): string {
  const { tables, gaps, items, shares } = findings;
  const { unfinished, lost, skipped, skippedSubtasks } = shortfallOf(findings);
  const few = (entries: string[]): string =>
    [...entries.slice(0, NAMES_SHOWN), ...(entries.length > NAMES_SHOWN ? ['…'] : [])]
      .map((entry) => clip(oneLine(entry), 160))
      .join('; ');
  const lacking = fillTemplate('prompts/gaps.md', {
    unfinished: few([...unfinished.map(({ name }) => name), ...lost]),
    gapCount: gaps.length,
    gaps: few(
      gaps.slice(0, NAMES_SHOWN + 1).map(({ subtask, source, sheet, row, reason }) => {
        return `${withPlace(source ? sourceName(findings, source) : subtask, { sheet, row }, WORDS.en)} (${reason})`;
      }),
    ),
    skipped: few([...skippedSubtasks, ...skipped.map(({ source }) => sourceName(findings, source))]),
  });
  const sources = new Set(shares.flatMap(({ subtask }) => subtask.plan?.sources.map(({ location }) => location) ?? []));
  const repeated = isRanked(findings) ? items.filter(({ count }) => count > 1).sort((a, b) => b.count - a.count) : [];
  const counted = [
    ...(sources.size > 0 ? [`Sources: ${sources.size}`] : []),
    ...(isRanked(findings) ? [`Different items: ${items.length}`] : []),
    ...(repeated.length > 0
      ? [`Most mentioned: ${few(repeated.map(({ name, count }) => `${name} (×${count})`))}`]
      : []),
    ...tables.flatMap((table) => [
      `Records in ${table.name}: ${table.records.length}`,
      ...countsOf(table).flatMap(describeCounts),
    ]),
  ];
  const within = (text: string, share: number): string => {
    const head = headWithin(text, tokens * share);
    return head.length === text.length ? text : `${head.replace(/[^\n]*$/, '')}…`;
  };
  const heading = 'Exact counts, made by code:';
  return [counted.length > 0 && within([heading, ...counted].join('\n'), 2 / 3), within(lacking, 1 / 3)]
    .filter(Boolean)
    .join('\n\n');
}

/** The counts of `exactFacts`, each as the query that gives it. */
export function countQueries({ tables }: Findings): QueryResult[] {
  return tables.flatMap(countsOf).map(({ table, field, values, total }) => {
    const [from, column] = [sqlName(table), sqlName(field)];
    const rows = values
      .filter(({ count }) => count > 0)
      .map(({ value, count }) => [value, count, percent(count, total)]);
    return {
      sql: `SELECT ${column}, count(*) AS n, round(100.0 * count(*) / ${total}, 1) AS percent FROM ${from} GROUP BY 1 ORDER BY ${column} IS NULL, 2 DESC`,
      columns: [field, 'n', 'percent'],
      rows: rows.slice(0, VALUES_SHOWN),
      ...(rows.length > VALUES_SHOWN && { more: rows.length - VALUES_SHOWN }),
    };
  });
}

function describeCounts({ field, values, total }: Counts): string[] {
  const lines = values.slice(0, VALUES_SHOWN).map(({ value, count }) => {
    return `- ${clip(oneLine(cellText(value ?? 'not stated')), 80)}: ${count} (${percent(count, total)}%)`;
  });
  const rest = values.length - lines.length;
  return [`By ${field}:`, ...lines, ...(rest > 0 ? [`- and ${rest} rarer values`] : [])];
}

const percent = (count: number, total: number): number => Math.round((1000 * count) / Math.max(1, total)) / 10;
