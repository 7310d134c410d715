// What is on disk after 2,000 steps that each give 1 KB of real text, all of which stays in the run's state.
import assert from 'node:assert/strict';
import { Annotation, DeltaChannel, StateGraph } from '@langchain/langgraph';
import { readManual } from './support/documents.mjs';
import { chainOf, ourEngine } from './support/engine.mjs';
import { addChain, gathered, loopOf, runGraph } from './support/langgraph.mjs';
import { compared, rounded } from './support/table.mjs';

const STEP_BYTES = 1000;

export async function* measure({ sized, folder }) {
  const length = sized(2000);
  // ASCII, so that a character is a byte.
  const manual = readManual()
    .map(({ text }) => text.replace(/\P{ASCII}/gu, ''))
    .join('');
  const payload = Array.from({ length }, (_, index) => manual.slice(index * STEP_BYTES, (index + 1) * STEP_BYTES));
  assert.equal(Buffer.byteLength(payload.join('')), length * STEP_BYTES);

  const { bytes, outputs } = await ourEngine(folder, chainOf('step', length, String), (index) => payload[index])();
  assert.deepEqual(Object.values(outputs), payload);
  const row = (work, theirs, against, atMost) =>
    compared(work, { ours: bytes / 1e6, theirs: theirs / 1e6, against, unit: 'MB', atMost });
  yield row(`The journal after ${rounded(length)} steps of 1 KB`, length * STEP_BYTES, 'the payload', 1.3);

  const update = (index) => ({ outputs: [payload[index]] });
  const chain = new StateGraph(Annotation.Root({ outputs: gathered() }));
  addChain(chain, 'step', length, (index) => () => update(index));
  // With no snapshot on the way, it keeps only what each step added.
  const noSnapshot = { initialValueFactory: () => [], snapshotFrequency: length + 1 };
  const deltas = new DeltaChannel((all, writes) => all.concat(...writes), noSnapshot);
  const graphs = { "LangGraph's best": loopOf({ outputs: deltas }, length, update), 'LangGraph as usual': chain };
  for (const [against, graph] of Object.entries(graphs)) {
    const theirs = await runGraph(folder, graph);
    assert.deepEqual(theirs.state.outputs, payload);
    yield row('…', theirs.bytes, against);
  }
}
