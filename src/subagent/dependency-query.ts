import { readData } from '../board/data-file.js';
import { joinParts, type TablePart } from '../board/family-tables.js';
import { readTable } from '../board/table-data.js';
import { parseResult } from '../results/items.js';
import { ItemMerger } from '../results/merge.js';
import { itemTable, type SqlTable, sqlTables } from '../results/sql-tables.js';
import type { Table } from '../results/table.js';
import { queryTool } from '../tools/query-tool.js';
import type { Tool } from '../tools/tool.js';
import type { Assignment } from './assignment.js';

/** SQL over the records and items of the subtasks that this one depends on, if there are any. */
export function dependencyQuery(assignment: Assignment): [string, Tool][] {
  if (assignment.dependencies.length === 0) return [];
  const tool = queryTool(() => tablesOf(assignment));
  return [[tool.name, tool]];
}

function tablesOf({ brief, dependencies }: Assignment): SqlTable[] {
  const tables: { table: Table; part?: TablePart }[] = [];
  const merger = new ItemMerger(new Map(), Number.POSITIVE_INFINITY);
  /** The merger keeps a source as a number. */
  const sources: string[] = [];
  for (const [index, { name, dataFile }] of dependencies.entries()) {
    const files = { data: dataFile };
    const read = readTable({ name, files, plan: brief.dependencies[index] });
    if (read) tables.push({ table: read.table, part: brief.dependencies[index]?.part });
    for (const { header, text } of read ? [] : readData(files.data)) {
      const references = header?.source ? [sources.push(header.source) - 1] : [];
      for (const item of parseResult(text).items) merger.add({ ...item, source: name, references: [...references] }, 1);
    }
  }
  return sqlTables(joinParts(tables), [itemTable(merger.ranked(), (number) => sources[number])]);
}
