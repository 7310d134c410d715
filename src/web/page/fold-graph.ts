import { inWaves } from '../../planner/order.js';

/** More than this many that have the same neighbours are drawn as one. */
const MOST_ALIKE = 12;
/** Past these, a graph can be neither read nor laid out quickly. */
const MOST_NODES = 60;
const MOST_ARROWS = 200;
const STAGES = 8;

export interface GraphNode {
  id: string;
  after: string[];
}

export interface Bundle<T> extends GraphNode {
  members: [T, ...T[]];
}

/** A graph of any size as one that a person can read. Each node is in one bundle, and a small graph's are all of one. */
export function foldGraph<T extends GraphNode>(nodes: T[]): Bundle<T>[] {
  const dependants = new Map(nodes.map(({ id }) => [id, [] as string[]]));
  for (const { id, after } of nodes) for (const earlier of after) dependants.get(earlier)?.push(id);
  const alike = bundle(nodes, ({ id, after }) => JSON.stringify([after.toSorted(), dependants.get(id)]));
  const crowds = new Map(
    alike.flatMap(({ id, members }) =>
      members.length > MOST_ALIKE ? members.map((one) => [one.id, id] as const) : [],
    ),
  );
  const folded = bundle(nodes, ({ id }) => crowds.get(id) ?? id);
  if (folded.length <= MOST_NODES && folded.flatMap(({ after }) => after).length <= MOST_ARROWS) return folded;

  const { waves } = inWaves(nodes.map(({ id, after }) => ({ id, depends_on: after })));
  const wavesAStage = Math.ceil(waves.length / STAGES);
  const stages = new Map(waves.flatMap((wave, index) => wave.map(({ id }) => [id, Math.floor(index / wavesAStage)])));
  return bundle(nodes, ({ id }) => String(stages.get(id)));
}

/** A bundle goes by the id of its first member. */
function bundle<T extends GraphNode>(nodes: T[], keyOf: (node: T) => string): Bundle<T>[] {
  const byKey = new Map<string, Bundle<T>['members']>();
  for (const node of nodes) {
    const key = keyOf(node);
    if (!byKey.get(key)?.push(node)) byKey.set(key, [node]);
  }
  const bundleOf = new Map([...byKey.values()].flatMap((members) => members.map(({ id }) => [id, members[0].id])));
  return [...byKey.values()].map((members) => {
    const [{ id }] = members;
    const after = new Set(members.flatMap((member) => member.after.flatMap((earlier) => bundleOf.get(earlier) ?? [])));
    after.delete(id);
    return { id, after: [...after], members };
  });
}
