// Two chains of ten steps, joined at the end. One sleeps 200, 20, 200, … ms, and the other 20, 200, 20, ….
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Annotation, START, StateGraph } from '@langchain/langgraph';
import { chainOf, ourEngine, workStep } from './support/engine.mjs';
import { addChain, runGraph } from './support/langgraph.mjs';
import { compared } from './support/table.mjs';
import { interleaved, timed } from './support/timing.mjs';

const ROUNDS = 5;
const LENGTH = 10;
const CHAINS = { left: [200, 20], right: [20, 200] };
const CRITICAL_PATH_MS = (LENGTH / 2) * (200 + 20);

export async function* measure({ folder }) {
  const steps = Object.entries(CHAINS).flatMap(([name, ms]) => chainOf(name, LENGTH, (index) => `${ms[index % 2]}`));
  const join = workStep('join', '0', { depends_on: Object.keys(CHAINS).map((name) => `${name}${LENGTH - 1}`) });
  const run = ourEngine(folder, [...steps, join], (ms) => (ms === '0' ? 'joined' : sleep(Number(ms), 'slept')));
  const theirSide = (graph) => async () => {
    const { ms, state } = await runGraph(folder, graph);
    assert.equal(state.output, 'joined');
    return ms;
  };

  const ms = await interleaved(ROUNDS, {
    ours: async () => (await run()).ms,
    floor: () => timed(sleepInTurn),
    best: theirSide(joined(addSubgraph)),
    usual: theirSide(joined(addSleepers)),
  });
  const row = (work, theirs, against, atMost) => compared(work, { ours: ms.ours, theirs, against, unit: 'ms', atMost });
  yield row('The uneven DAG', CRITICAL_PATH_MS, 'its critical path', 1.02);
  yield row('…', ms.floor, "one chain's sleeps, with no engine");
  yield row('…', ms.best, "LangGraph's best");
  yield row('…', ms.usual, 'LangGraph as usual');
}

/** A timer fires a little late, and that is no engine's doing. */
async function sleepInTurn() {
  for (let index = 0; index < LENGTH; index++) await sleep(CHAINS.left[index % 2]);
}

const newGraph = () => new StateGraph(Annotation.Root({ output: Annotation({ reducer: (_, last) => last }) }));

function joined(add) {
  const graph = newGraph().addNode('join', () => ({ output: 'joined' }));
  const ends = Object.keys(CHAINS).map((name) => add(graph, name));
  return graph.addEdge(ends, 'join');
}

function addSleepers(graph, name) {
  return addChain(graph, name, LENGTH, (index) => () => sleep(CHAINS[name][index % 2], { output: 'slept' }));
}

/** LangGraph runs a graph's nodes in lockstep, but each subgraph at its own pace. */
function addSubgraph(graph, name) {
  const chain = newGraph();
  addSleepers(chain, name);
  graph.addNode(name, chain.compile()).addEdge(START, name);
  return name;
}
