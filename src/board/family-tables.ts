import type { Table } from '../results/table.js';
import { familyName } from './links.js';
import type { Planned, Subtask } from './subtask.js';

/** The table that a member's records go into, and the cells that say whose they are. */
export interface TablePart {
  table: string;
  cells: Record<string, string | number>;
}

/** Undefined for a subtask whose records, if it has any, are a table by themselves. */
export function tablePartOf(plan: Planned, planOf: (id: string) => Planned | undefined): TablePart | undefined {
  const head = plan.family && !plan.family.is_check ? planOf(plan.family.head) : plan;
  if (!head?.rule?.template.fields) return undefined;
  const { variable, lists = {}, repeat } = head.rule;
  const names = variable ? [variable, ...Object.keys(lists)] : [];
  const cells = Object.fromEntries(names.map((name) => [name, plan.variables?.[name] ?? '']));
  return { table: familyName(head), cells: repeat ? { ...cells, round: plan.family?.round ?? 0, ...cells } : cells };
}

/** The project's tables in plan order, with one for each family, also if it has no members. `read` is by subtask. */
export function tablesOf(subtasks: Subtask[], read: (Table | undefined)[]): Table[] {
  const plans = new Map(subtasks.map(({ id, plan }) => [id, plan]));
  return joinParts(
    subtasks.flatMap(({ name, plan }, index) => {
      const { fields, count_by } = plan?.rule?.template ?? {};
      const table = fields ? { name, columns: [], fields, count_by, records: [] } : read[index];
      return table ? { table, part: plan && tablePartOf(plan, (id) => plans.get(id)) } : [];
    }),
  );
}

type Piece = { table: Table; part?: TablePart };

export function joinParts(pieces: Piece[]): Table[] {
  const groups = new Map<string | Table, [Piece, ...Piece[]]>();
  for (const piece of pieces) {
    const key = piece.part?.table ?? piece.table;
    if (!groups.get(key)?.push(piece)) groups.set(key, [piece]);
  }
  return Array.from(groups.values(), (group) => {
    const [{ table: first, part }] = group;
    if (!part) return first;
    const columns = [...new Set(group.flatMap(({ table }) => table.columns))];
    const taken = new Set([...columns, ...Object.keys(first.fields)].map((name) => name.toLowerCase()));
    const free = (name: string): string => (taken.has(name.toLowerCase()) ? `_${name}` : name);
    const variables = Object.keys(part.cells).map(free);
    const records = group.flatMap(({ table, part: own }) => {
      const cells = Object.fromEntries(Object.entries(own?.cells ?? {}).map(([name, value]) => [free(name), value]));
      return table.records.map((record) => ({ ...record, cells: { ...cells, ...record.cells } }));
    });
    return { ...first, name: part.table, variables, columns: [...variables, ...columns], records };
  });
}
