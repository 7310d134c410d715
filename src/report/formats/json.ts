import { countsOf, plainRecord, type Table } from '../../results/table.js';
import type { Answer } from '../answer.js';
import { isRanked, laterNotesOf, shortfallOf, sourcedTexts } from '../findings.js';
import { listingOf } from '../listing.js';

export function* asJson(findings: Answer): Generator<string> {
  const { title, criteria, synthesis = null, citations, gaps, merges, sheets } = findings;
  const { complete, unfinished, lost, skipped, skippedSubtasks } = shortfallOf(findings);
  const head = {
    title,
    complete,
    unfinished,
    lost,
    skipped: [...skippedSubtasks.map((name) => ({ name, source: null })), ...skipped],
    notices: findings.notices.length > 0 ? findings.notices : undefined,
    coding: findings.coding,
    criteria,
    synthesis,
    quotations: citations?.quotations,
    merges,
    verification: findings.verification,
  };
  yield JSON.stringify(head, null, 2).slice(0, -'\n}'.length);
  const lists = {
    gaps,
    items: isRanked(findings) ? findings.items : [],
    texts: sourcedTexts(findings),
    more_notes: laterNotesOf(findings),
    ...(findings.units.files.length > 0 && { files: findings.units.files }),
    references: citations?.references ?? [],
  };
  for (const [name, entries] of Object.entries(lists)) yield* jsonList(`,\n  "${name}"`, entries);
  if (sheets.length > 0) {
    yield* jsonList(',\n  "counts"', findings.tables.flatMap(countsOf));
    yield ',\n  "tables": {';
    for (const [index, table] of findings.tables.entries())
      yield* jsonList(`${index ? ',' : ''}\n  ${JSON.stringify(table.name)}`, plainRecords(table));
    yield '\n  }';
  }
  yield '\n}\n';
}

/** A record to a line. With several tables, each names its own. */
export function* asJsonLines(answer: Answer): Generator<string> {
  const { sheets, tables } = answer;
  if (sheets.length === 0) for (const entry of listingOf(answer)) yield `${JSON.stringify(entry)}\n`;
  for (const table of sheets.length > 0 ? tables : []) {
    for (const record of plainRecords(table))
      yield `${JSON.stringify(tables.length > 1 ? { ...record, _table: table.name } : record)}\n`;
  }
}

function* jsonList(key: string, entries: Iterable<unknown>): Generator<string> {
  yield `${key}: [`;
  let separator = '';
  for (const entry of entries) {
    yield `${separator}\n    ${JSON.stringify(entry)}`;
    separator = ',';
  }
  yield separator ? '\n  ]' : ']';
}

function* plainRecords(table: Table): Generator<Record<string, unknown>> {
  for (const record of table.records) yield plainRecord(table, record);
}
