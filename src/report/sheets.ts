import { isAbsolute } from 'node:path';
import type { Subtask } from '../board/subtask.js';
import { cellOf, headerOf, type Table, type TableRecord } from '../results/table.js';
import { shortNamesOf } from '../sources/short-names.js';

/** A table as a person is given it. */
export interface Sheet extends Table {
  /** Each source's short name. */
  names: Map<string, string>;
  /** The records are about documents and not rows, so nothing but its source tells one from another. */
  isOfDocuments: boolean;
  /** Its rows are from several sheets of a workbook. */
  hasSheets: boolean;
}

/** Cells under a header, which may be read more than once. */
export interface Grid {
  name: string;
  header: string[];
  /** How many of the first columns are copied from the input. */
  inputs?: number;
  /** In CSV, all text is quoted and not only that which needs it. */
  quotesText?: boolean;
  rows(): Iterable<unknown[]>;
}

/** One for each table, but those of a `for_each` that have the same columns are joined. */
export function sheetsOf(tables: Table[], subtasks: Subtask[]): Sheet[] {
  const members = new Set(subtasks.filter(({ plan }) => plan?.variables).map(({ name }) => name));
  const groups = new Map<string, [Table, ...Table[]]>();
  for (const table of tables) {
    const key = JSON.stringify(members.has(table.name) ? [table.columns, table.fields] : table.name);
    if (!groups.get(key)?.push(table)) groups.set(key, [table]);
  }
  return Array.from(groups.values(), (group) => {
    const table = group.length === 1 ? group[0] : joined(group);
    const sources = new Set<string>();
    for (const { source } of table.records) if (source) sources.add(source);
    // A page's address is a cell of the table, so it stays whole.
    const names = new Map([...sources].map((source) => [source, source]));
    for (const [file, name] of shortNamesOf([...sources].filter(isAbsolute))) names.set(file, name);
    const hasSheets = new Set(table.records.flatMap((record) => record.sheet ?? [])).size > 1;
    if (table.variables?.length) return { ...withSources(table, names), names, isOfDocuments: false, hasSheets };
    const isOfDocuments = sources.size > (table.columns.length === 0 ? 0 : 1) && !table.records.some(({ row }) => row);
    return { ...table, names, isOfDocuments, hasSheets };
  });
}

/** A family's variables come first. Where they do not tell its documents apart, a column for the source follows them. */
function withSources(table: Table, names: Map<string, string>): Table {
  const { variables = [], columns, records } = table;
  const sources = new Map<string, string | undefined>();
  const isShared = records.some((record) => {
    const key = JSON.stringify(variables.map((name) => cellOf(record, name)));
    return (sources.has(key) ? sources : sources.set(key, record.source)).get(key) !== record.source;
  });
  if (!isShared || records.some(({ row }) => row)) return table;
  const column = sourceColumn(table);
  return {
    ...table,
    columns: columns.toSpliced(variables.length, 0, column),
    records: records.map((one) => ({ ...one, cells: { ...one.cells, [column]: names.get(one.source ?? '') } })),
  };
}

function joined(tables: [Table, ...Table[]]): Table {
  return {
    ...tables[0],
    name: `${tables[0].name}…${tables.at(-1)?.name}`,
    records: tables.flatMap(({ name, records }) => records.map((one) => ({ ...one, source: one.source ?? name }))),
  };
}

/** The input's columns and then the fields, after a column for the source if they are of documents. */
export function gridOf(sheet: Sheet): Grid {
  const names = headerOf(sheet);
  const lead = sheet.isOfDocuments ? [sourceColumn(sheet)] : [];
  // Last, since the input's columns come first.
  const tail = sheet.hasSheets ? ['_sheet'] : [];
  return {
    name: sheet.name,
    header: [...lead, ...names, ...tail],
    inputs: lead.length + sheet.columns.length,
    *rows() {
      for (const record of sheet.records)
        yield [
          ...lead.map(() => sourceOf(sheet, record)),
          ...names.map((name) => cellOf(record, name)),
          ...tail.map(() => record.sheet),
        ];
    },
  };
}

export function sourceColumn(sheet: Table): string {
  return headerOf(sheet).some((name) => name.toLowerCase() === 'source') ? '_source' : 'source';
}

export function sourceOf({ names }: Sheet, { source = '' }: TableRecord): string {
  return names.get(source) ?? source;
}
