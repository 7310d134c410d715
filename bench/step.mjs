// What it costs to make a step durable, when the step itself does nothing.
import assert from 'node:assert/strict';
import { closeSync, fdatasyncSync, mkdtempSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { Annotation, StateGraph } from '@langchain/langgraph';
import { chainOf, ourEngine } from './support/engine.mjs';
import { addChain, loopOf, runGraph } from './support/langgraph.mjs';
import { compared, rounded } from './support/table.mjs';
import { interleaved, timed } from './support/timing.mjs';

const ROUNDS = 5;
/** "The same", give or take the noise of a disk. */
const SAME = 1.1;

export async function* measure({ sized, folder }) {
  const [short, long] = [sized(200), sized(2000)];
  const sides = [short, long].flatMap((length) =>
    Object.entries(sidesOf(folder, length)).map(([name, side]) => [`${name} ${length}`, side]),
  );
  const ms = await interleaved(ROUNDS, Object.fromEntries(sides));

  for (const length of [short, long]) {
    const row = (work, side, against, atMost) =>
      compared(work, { ours: ms[`ours ${length}`], theirs: ms[`${side} ${length}`], against, unit: 'ms', atMost });
    const atMost = length === long ? 0.25 : undefined;
    yield row(`A durable step, in a chain of ${rounded(length)}`, 'best', "LangGraph's best, with fsync", atMost);
    yield row('…', 'usual', 'LangGraph as usual, with fsync', atMost);
    yield row('…', 'floor', 'append + fdatasync');
  }
  const lengths = { ours: ms[`ours ${long}`], theirs: ms[`ours ${short}`], against: `a chain of ${rounded(short)}` };
  yield compared(`… the same in a chain of ${rounded(long)}`, { ...lengths, unit: 'ms', atMost: SAME });
}

/** Each gives the milliseconds of one step. */
function sidesOf(folder, length) {
  const output = (index) => `step ${index}`;
  const last = output(length - 1);
  const run = ourEngine(folder, chainOf('step', length, output), (text) => text);
  const chain = new StateGraph(Annotation.Root({ output: Annotation() }));
  addChain(chain, 'step', length, (index) => () => ({ output: output(index) }));
  const loop = loopOf({ output: Annotation() }, length, (index) => ({ output: output(index) }));

  async function langGraph(graph) {
    const { ms, state } = await runGraph(folder, graph, { fsync: true });
    assert.equal(state.output, last);
    return ms / length;
  }

  return {
    async ours() {
      const { ms, outputs } = await run();
      assert.equal(outputs[`step${length - 1}`], last);
      return ms / length;
    },
    async floor() {
      const file = openSync(join(mkdtempSync(join(folder, 'floor-')), 'lines'), 'a');
      const line = `${'as long as a record '.repeat(9)}\n`;
      const ms = await timed(() => {
        for (let index = 0; index < length; index++) {
          writeSync(file, line);
          fdatasyncSync(file);
        }
      });
      closeSync(file);
      return ms / length;
    },
    best: () => langGraph(loop),
    usual: () => langGraph(chain),
  };
}
