interface Node {
  id: string;
  depends_on: string[];
}

/**
 * Groups nodes by how many others must finish before them, keeping their order within a group.
 * What is left `stuck` is in a cycle or behind one. Unknown dependencies are ignored.
 */
export function inWaves<T extends Node>(nodes: T[]): { waves: T[][]; stuck: T[] } {
  const entries = new Map(nodes.map((node) => [node.id, { node, unmet: 0, wave: 0, dependants: [] as string[] }]));
  for (const entry of entries.values()) {
    for (const id of entry.node.depends_on.filter((known) => entries.has(known))) {
      entry.unmet++;
      entries.get(id)?.dependants.push(entry.node.id);
    }
  }
  const ready = [...entries.values()].filter(({ unmet }) => unmet === 0);
  for (const { wave, dependants } of ready) {
    for (const dependant of dependants.flatMap((id) => entries.get(id) ?? [])) {
      dependant.wave = Math.max(dependant.wave, wave + 1);
      if (--dependant.unmet === 0) ready.push(dependant);
    }
  }
  const waves: T[][] = [];
  const stuck: T[] = [];
  for (const { node, unmet, wave } of entries.values()) {
    if (unmet > 0) stuck.push(node);
    else if (waves[wave]) waves[wave].push(node);
    else waves[wave] = [node];
  }
  return { waves, stuck };
}

/** The ids along one cycle, with the first again at the end. Undefined if there is none. */
export function findCycle(nodes: Node[]): string[] | undefined {
  const stuck = new Map(inWaves(nodes).stuck.map((node) => [node.id, node]));
  const path = new Set<string>();
  let [id] = stuck.keys();
  while (id !== undefined && !path.has(id)) {
    path.add(id);
    id = stuck.get(id)?.depends_on.find((next) => stuck.has(next));
  }
  return id === undefined ? undefined : [...[...path].slice([...path].indexOf(id)), id];
}
