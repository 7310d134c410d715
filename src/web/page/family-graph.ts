import { isFolded } from '../../board/families.js';
import type { Row } from '../../views/needs.js';

/** Each subtask with those that it is drawn after. Members stand between what found them and their head. */
export function graphOf(rows: Row[]): (Row & { after: string[]; crowd?: string })[] {
  const byId = new Map(rows.map((row) => [row.id, row]));
  const roundOf = ({ family, round }: Row): string => `${family} ${round}`;
  const checks = new Map(rows.filter(({ is_check }) => is_check).map((row) => [roundOf(row), row.id]));
  const isWithin = (family: string | undefined) => (id: string) => byId.get(id)?.family === family;
  const before = new Map(
    rows.flatMap(({ id, members, depends_on }) =>
      members ? [[id, depends_on.filter((one) => !isWithin(id)(one))]] : [],
    ),
  );
  const nodes = rows.map((row) => {
    const known = row.depends_on.filter((id) => byId.has(id));
    if (row.family === undefined) return { ...row, after: known };
    const own = known.filter(isWithin(row.family));
    const check = row.is_check ? undefined : checks.get(roundOf(row));
    const after = check ? [check] : own.length > 0 ? own : (before.get(row.family) ?? []);
    return { ...row, after, crowd: !row.is_check && isFolded(byId.get(row.family)) ? roundOf(row) : undefined };
  });
  const followed = new Set(nodes.flatMap(({ family, after }) => (family ? after.filter(isWithin(family)) : [])));
  return nodes.map((node) => {
    const last = node.members?.filter((id) => byId.has(id) && !followed.has(id)) ?? [];
    return last.length > 0 ? { ...node, after: last } : node;
  });
}
