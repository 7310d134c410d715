import { fold } from '../system/text.js';
import { itemKey } from './names.js';

/** A piece that more names share says little, and following it would take quadratic time. */
const MOST_SHARERS = 100;
const NEIGHBOURS = 4;
/** The share of a batch that one cluster may take. It leaves every batch but the last at least half full. */
const CLUSTER_SIZE = 0.5;

export interface Name {
  name: string;
  count: number;
  /** It has not been compared with the others yet. */
  isNew: boolean;
}

/** From 0 to 1: how much of their spelling two names share. */
export function likeness(a: string, b: string): number {
  const [ours, theirs] = [piecesOf(a), piecesOf(b)];
  return (2 * [...ours].filter((piece) => theirs.has(piece)).length) / (ours.size + theirs.size);
}

interface Cluster {
  names: Name[];
  size: number;
}

/**
 * Splits names into batches whose sizes add up to 1 at most, keeping each new name with those that are spelt most like
 * it. No name is in two batches. An old name that is like no new one only fills the last batch, in the order given.
 */
export function likelyMatches(names: Name[], sizeOf: (name: Name) => number): Name[][] {
  const clusterOf = new Map(names.map((name): [Name, Cluster] => [name, { names: [name], size: sizeOf(name) }]));
  for (const { from, to } of closestPairs(names)) {
    const [ours, theirs] = [clusterOf.get(from), clusterOf.get(to)];
    if (ours && theirs && ours !== theirs && absorb(ours, theirs, CLUSTER_SIZE))
      for (const name of theirs.names) clusterOf.set(name, ours);
  }
  const clusters = [...new Set(clusterOf.values())];
  const hasNew = (cluster: Cluster): boolean => cluster.names.some(({ isNew }) => isNew);
  const batches: Cluster[] = [];
  const fits = (cluster: Cluster): boolean => batches.slice(-1).some((last) => absorb(last, cluster, 1));
  const [wanted, spare] = [clusters.filter(hasNew), clusters.filter((cluster) => !hasNew(cluster))];
  for (const cluster of wanted) if (!fits(cluster)) batches.push(cluster);
  for (const cluster of spare) if (!fits(cluster)) break;
  return batches.map((batch) => batch.names);
}

/** False, with nothing changed, if the two would exceed the room. */
function absorb(cluster: Cluster, other: Cluster, room: number): boolean {
  if (cluster.size + other.size > room) return false;
  cluster.names.push(...other.names);
  cluster.size += other.size;
  return true;
}

/** Each new name with its nearest neighbours, the most alike first: by the cosine of their pieces, where rare ones weigh more. */
function closestPairs(names: Name[]): { from: Name; to: Name; score: number }[] {
  const spelt = names.map((name) => ({ name, pieces: [...piecesOf(name.name)], length: 0 }));
  const sharers = new Map<string, typeof spelt>();
  for (const one of spelt)
    for (const piece of one.pieces) if (!sharers.get(piece)?.push(one)) sharers.set(piece, [one]);
  const weightOf = (piece: string): number => Math.log(1 + names.length / (sharers.get(piece)?.length ?? 1)) ** 2;
  for (const one of spelt) one.length = Math.sqrt(one.pieces.reduce((sum, piece) => sum + weightOf(piece), 0));
  const pairs = spelt.flatMap((one) => {
    if (!one.name.isNew) return [];
    const shared = new Map<typeof one, number>();
    for (const piece of one.pieces) {
      const [others = [], weight] = [sharers.get(piece), weightOf(piece)];
      if (others.length > MOST_SHARERS) continue;
      for (const other of others) if (other !== one) shared.set(other, (shared.get(other) ?? 0) + weight);
    }
    return Array.from(shared, ([other, sum]) => ({
      from: one.name,
      to: other.name,
      score: sum / one.length / other.length,
    }))
      .sort((a, b) => b.score - a.score)
      .slice(0, NEIGHBOURS);
  });
  return pairs.sort((a, b) => b.score - a.score);
}

/** Its words and its runs of three characters, which Chinese and inflected words share too. */
function piecesOf(name: string): Set<string> {
  const key = ` ${itemKey(name)} `;
  const runs = Array.from({ length: key.length - 2 }, (_, index) => key.slice(index, index + 3));
  return new Set([...runs, ...(fold(name).match(/\p{Script=Han}|[^\P{L}\p{Script=Han}]+|\d+/gu) ?? [])]);
}
