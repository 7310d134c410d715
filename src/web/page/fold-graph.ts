import { inWaves } from '../../planner/order.js';

/** More than this many that have the same neighbours are drawn as one. */
const MOST_ALIKE = 12;
/** Past these, a graph can be neither read nor laid out quickly. */
const MOST_NODES = 60;
const MOST_ARROW_LENGTH = 300;
const STAGES = 8;

interface GraphNode {
  id: string;
  after: string[];
  /** Nodes of one crowd are drawn as one, whatever their neighbours. */
  crowd?: string;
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
  const folded = bundle(nodes, ({ id, crowd }) => crowd ?? crowds.get(id) ?? id);
  if (folded.length <= MOST_NODES && arrowLength(folded) <= MOST_ARROW_LENGTH) return folded;

  const waves = waveNumbers(nodes);
  const wavesAStage = Math.ceil(new Set(waves.values()).size / STAGES);
  return bundle(nodes, ({ id }) => String(Math.floor((waves.get(id) ?? 0) / wavesAStage)));
}

/** For each node, the length of the longest chain before it. */
export function waveNumbers(nodes: GraphNode[]): Map<string, number> {
  const { waves } = inWaves(nodes.map(({ id, after }) => ({ id, depends_on: after })));
  return new Map(waves.flatMap((wave, index) => wave.map(({ id }) => [id, index])));
}

/** The total length of all arrows, in columns. */
function arrowLength(nodes: GraphNode[]): number {
  const waves = waveNumbers(nodes);
  const lengths = nodes.flatMap(({ id, after }) => after.map((one) => (waves.get(id) ?? 0) - (waves.get(one) ?? 0)));
  return lengths.reduce((sum, length) => sum + length, 0);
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
