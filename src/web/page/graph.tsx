import { Graph as Dagre, layout, type Point } from '@dagrejs/dagre';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { type Bundle, waveNumbers } from './fold-graph.js';
import { andMore } from './format.js';

const WIDTH = 184;
const GAP = 12;

const LINE = { height: 18, characters: 19 };
const MOST_LINES = 5;

/** A node has to hold its whole title, and a bundle also the counts of every state. */
function heightOf(title: string, members: number): number {
  // A Chinese character is as wide as two letters.
  const width = andMore(title, members - 1).replace(/[^\0-\u10ff]/gu, 'xx').length;
  return (members > 1 ? 98 : 38) + LINE.height * Math.min(MOST_LINES, Math.ceil(width / LINE.characters));
}

interface GraphProps<T> {
  nodes: Bundle<T>[];
  label: string;
  titleOf(member: T): string;
  children(node: Bundle<T>): JSX.Element;
}

/** Nodes from left to right. They are ordinary links and buttons, in the order given, over a picture of the arrows. */
export function Graph<T>({ nodes, label, titleOf, children }: GraphProps<T>): JSX.Element {
  const shape = JSON.stringify(nodes.map(({ id, after, members }) => [id, after, members.length]));
  const heights = nodes.map(({ members }) => heightOf(titleOf(members[0]), members.length));
  const placed = useMemo(() => place(nodes, heights), [shape]);
  const px = (amount: number): string => `${amount}px`;
  return (
    <section class="card graph" aria-label={label}>
      {placed ? (
        <div class="canvas" style={{ width: px(placed.width), height: px(placed.height) }}>
          <svg width={placed.width} height={placed.height} aria-hidden="true">
            {placed.arrows.map((path) => (
              <path key={path} d={path} />
            ))}
          </svg>
          {nodes.map((node, index) => {
            const { x, y } = placed.centres[index] as Point;
            const height = heights[index] as number;
            return (
              <div
                key={node.id}
                style={{ left: px(x - WIDTH / 2), top: px(y - height / 2), width: px(WIDTH), height: px(height) }}
              >
                {children(node)}
              </div>
            );
          })}
        </div>
      ) : (
        <div class="loose">
          {nodes.map((node) => (
            <div key={node.id}>{children(node)}</div>
          ))}
        </div>
      )}
    </section>
  );
}

/** Undefined for a graph without arrows, which can wrap to the window. */
function place(
  nodes: Bundle<unknown>[],
  heights: number[],
): { width: number; height: number; centres: Point[]; arrows: string[] } | undefined {
  // An id may be any text, such as `constructor`.
  const keys = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const graph = new Dagre().setGraph({ rankdir: 'LR', nodesep: GAP, edgesep: GAP, ranksep: 52 });
  // A column for each wave, so that what can start together stands together.
  const columns = waveNumbers(nodes);
  for (const [index, { id }] of nodes.entries())
    graph.setNode(keys.get(id) as string, { width: WIDTH, height: heights[index] });
  for (const { id, after } of nodes) {
    for (const earlier of after) {
      const minlen = Math.max(1, (columns.get(id) ?? 0) - (columns.get(earlier) ?? 0));
      graph.setEdge(keys.get(earlier) as string, keys.get(id) as string, { minlen });
    }
  }
  if (graph.edgeCount() === 0) return undefined;
  // Dagre's crossing reduction would reorder the nodes, which must stay in plan order like the table and the Tab key.
  layout(graph, { disableOptimalOrderHeuristic: true });
  const arrows = graph.edges().map((edge) => {
    const [from, to]: [Point, Point] = [graph.node(edge.v), graph.node(edge.w)];
    // Dagre gives a point for each column that an arrow passes, and one for each gap.
    const passed = (graph.edge(edge).points as Point[]).slice(1, -1).filter((_, index) => index % 2 === 1);
    return arrowThrough([from, ...passed, to]);
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, centres: [...keys.values()].map((key) => graph.node(key)), arrows };
}

/** Level across each column, and curved only in the gaps, so that it never runs under a node. */
function arrowThrough(centres: Point[]): string {
  const hops = centres.slice(1).map((to, index) => {
    const from = centres[index] as Point;
    const [start, end, middle] = [from.x + WIDTH / 2, to.x - WIDTH / 2, (from.x + to.x) / 2];
    return `${index === 0 ? 'M' : 'L'}${start} ${from.y}C${middle} ${from.y} ${middle - 6} ${to.y} ${end - 8} ${to.y}h7`;
  });
  return `${hops.join('')}m-5 -4l5 4l-5 4`;
}
