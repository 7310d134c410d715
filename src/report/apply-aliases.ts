import type { Project } from '../board/project.js';
import type { Subtask } from '../board/subtask.js';
import { type Aliases, meaningsOf, namedFields, renameValues, valueCounts } from '../results/aliases.js';
import { itemKey } from '../results/names.js';
import type { Table } from '../results/table.js';
import { aliasesInForce } from './aliases-file.js';
import type { Citations } from './citations.js';
import type { Findings } from './findings.js';
import { type Tally, tally } from './tally.js';

type Group = NonNullable<Findings['merges']>['groups'][number];

/** Tallies the items and renames the tables' values, by the plan's aliases and then by those of the aliases file. */
export function tallyWithAliases(
  subtasks: Subtask[],
  project: Project | undefined,
  { tables = [], citations }: { tables?: Table[]; citations?: Citations } = {},
): Tally & Pick<Findings, 'merges'> {
  const kept = project && subtasks[0] && aliasesInForce(subtasks[0].workspace, project);
  const planned = meaningsOf(project?.aliases);
  /** Those that the file made. The plan's are not for correcting there, and a spelling is not worth showing. */
  const groupsOf = (renamed: Map<string, string>): Group[] => {
    const groups = new Map<string, string[]>();
    for (const [name, into] of renamed) {
      if (planned.has(itemKey(name)) || itemKey(name) === itemKey(into)) continue;
      if (!groups.get(into)?.push(name)) groups.set(into, [name]);
    }
    return Array.from(groups, ([into, names]) => ({ into, names }));
  };

  const tallied = tally(subtasks, project, { citations, merged: kept?.of().aliases });
  const groups = project?.aggregate === 'rank' ? groupsOf(tallied.renamed) : [];
  for (const field of new Set(tables.flatMap(namedFields))) {
    const meanings = meaningsOf(
      project?.aliases,
      kept?.of(field).aliases,
      project?.merge_by_meaning ? commonestSpellings(tables, field) : undefined,
    );
    for (const table of tables)
      for (const group of groupsOf(renameValues(table, field, meanings)))
        groups.push({ ...group, table: table.name, field });
  }
  return { ...tallied, merges: kept && groups.length > 0 ? { file: kept.file, groups } : undefined };
}

/** Every value as a name of its own. The commonest is first, so it wins over its other spellings. */
function commonestSpellings(tables: Table[], field: string): Aliases {
  const values = [...valueCounts(tables, field)].sort(([, a], [, b]) => b - a);
  return Object.fromEntries(values.map(([value]) => [value, []]));
}
