// 1,000 children that do nothing, and a join. Ours are synced to disk. LangGraph's are not, which is its default.
import assert from 'node:assert/strict';
import { Annotation, Send, START, StateGraph } from '@langchain/langgraph';
import { ourEngine, workStep } from './support/engine.mjs';
import { gathered, runGraph } from './support/langgraph.mjs';
import { compared, rounded } from './support/table.mjs';
import { interleaved } from './support/timing.mjs';

const ROUNDS = 9;

export async function* measure({ sized, folder }) {
  const items = Array.from({ length: sized(1000) }, (_, index) => `item ${index}`);

  /** 0 is no limit, as with LangGraph. */
  function ourSide(concurrency) {
    const { id: _, ...template } = workStep('child', '{{ item }}');
    const fanOut = {
      id: 'each',
      kind: 'fan_out',
      iterable: 'input',
      fan_out_template: template,
      fan_out_max_concurrency: concurrency,
      fan_out_merge_mode: 'json_array',
    };
    const steps = [fanOut, workStep('join', '{{ outputs.each }}', { depends_on: ['each'] })];
    const run = ourEngine(folder, steps, (text) => text);
    return async () => {
      const { ms, outputs } = await run(JSON.stringify(items));
      assert.deepEqual(JSON.parse(outputs.join), items);
      return ms;
    };
  }

  const theirSide = (graph) => async () => {
    const { ms, state } = await runGraph(folder, graph);
    assert.equal(state.joined, items.length);
    return ms;
  };

  const ms = await interleaved(ROUNDS, {
    ours: ourSide(0),
    best: theirSide(withSend(items)),
    inFours: ourSide(4),
    usual: theirSide(withNodes(items)),
  });
  const row = (work, ours, theirs, against, atMost) => compared(work, { ours, theirs, against, unit: 'ms', atMost });
  yield row(`A ${rounded(items.length)}-way fan-out`, ms.ours, ms.best, "LangGraph's best", 0.1);
  yield row('…', ms.ours, ms.usual, 'LangGraph as usual', 0.1);
  yield row('… 4 children at a time, our default', ms.inFours, ms.best, "LangGraph's best, all at once");
}

function withJoin() {
  const graph = new StateGraph(Annotation.Root({ outputs: gathered(), joined: Annotation() }));
  return graph.addNode('join', ({ outputs }) => ({ joined: outputs.length }));
}

function withSend(items) {
  return withJoin()
    .addNode('child', ({ item }) => ({ outputs: [item] }))
    .addConditionalEdges(START, () => items.map((item) => new Send('child', { item })))
    .addEdge('child', 'join');
}

function withNodes(items) {
  const graph = withJoin();
  for (const item of items) graph.addNode(item, () => ({ outputs: [item] })).addEdge(START, item);
  return graph.addEdge(items, 'join');
}
