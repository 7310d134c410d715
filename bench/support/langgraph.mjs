import { setMaxListeners } from 'node:events';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';

// With one of these set, every step would be sent to a tracing service.
for (const name of Object.keys(process.env)) if (/^LANG(SMITH|CHAIN)_/.test(name)) delete process.env[name];

// Its nodes all listen to one signal, and Node would warn of that in the middle of the table.
setMaxListeners(0);

/** A channel that gathers what the nodes give, as LangGraph's guides write it. */
export const gathered = () => Annotation({ reducer: (all, more) => all.concat(more), default: () => [] });

/** Adds nodes that each follow the one before, and gives the last one's name. `nodeOf(index)` is a node. */
export function addChain(graph, name, length, nodeOf) {
  for (let index = 0; index < length; index++) {
    graph
      .addNode(`${name}${index}`, nodeOf(index))
      .addEdge(index > 0 ? `${name}${index - 1}` : START, `${name}${index}`);
  }
  return `${name}${length - 1}`;
}

/** One node that runs `length` times, which spares LangGraph a channel for each step. `node(index)` gives its update. */
export function loopOf(channels, length, node) {
  return new StateGraph(Annotation.Root({ ...channels, index: Annotation() }))
    .addNode('step', ({ index = 0 }) => ({ ...node(index), index: index + 1 }))
    .addEdge(START, 'step')
    .addConditionalEdges('step', ({ index }) => (index < length ? 'step' : END));
}

/**
 * Runs a graph into a new SQLite file, with each step's checkpoint written before the next step starts.
 * Only with `fsync` does a checkpoint survive a power cut. Compiling the graph and making the tables are not timed.
 */
export async function runGraph(folder, graph, { input = {}, fsync = false } = {}) {
  const own = mkdtempSync(join(folder, 'langgraph-'));
  const file = join(own, 'checkpoints.db');
  const checkpointer = SqliteSaver.fromConnString(file);
  const config = { configurable: { thread_id: 'bench' }, durability: 'sync', recursionLimit: 10_000 };
  await checkpointer.getTuple(config);
  if (fsync) checkpointer.db.pragma('synchronous = FULL');
  const compiled = graph.compile({ checkpointer });
  const started = performance.now();
  const state = await compiled.invoke(input, config);
  const ms = performance.now() - started;
  checkpointer.db.close();
  const bytes = statSync(file).size;
  rmSync(own, { recursive: true });
  return { ms, bytes, state };
}
