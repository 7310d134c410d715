// One table at two sizes, labelled by a model that answers at once, and written as CSV.
import assert from 'node:assert/strict';
import { Board } from './support/board.mjs';
import { watchMemory } from './support/contenders.mjs';
import { modelServer } from './support/model-server.mjs';
import { compared, limited, rounded } from './support/table.mjs';

const LABELS = ['bug', 'billing', 'delivery', 'account', 'other'];
const labelOf = (id) => LABELS[Number(id) % LABELS.length];
const rowOf = (id) =>
  `${String(id).padStart(7, '0')},I wrote to you last week about order ${id} and have heard nothing`;

export async function* measure({ sized, folder }) {
  const count = sized(10_000);
  const [before, large, after] = [await job(folder, count), await job(folder, count * 10), await job(folder, count)];
  yield compared(`${rounded(count * 10)} rows on an instant model, start to CSV`, {
    ours: large.ms / 1000,
    theirs: (before.ms + after.ms) / 2000,
    against: `${rounded(count)} rows`,
    unit: 's',
    atMost: 12,
  });
  yield limited('… peak memory of the largest process', { ours: large.largest, unit: 'MB', under: 300 });
  yield limited('… of all processes together', { ours: large.together, unit: 'MB', under: 300 });
}

async function job(folder, count) {
  const model = await modelServer(({ messages }) => {
    const rows = messages
      .at(-1)
      .content.match(/^\{"row":\d.*/gm)
      .map(JSON.parse);
    return JSON.stringify({ rows: rows.map(({ row, id }) => ({ row, label: labelOf(id) })) });
  });
  try {
    const board = new Board(folder, model.env);
    const ids = Array.from({ length: count }, (_, id) => id);
    board.write('tickets.csv', `id,text\n${ids.map(rowOf).join('\n')}\n`);
    const subtask = {
      name: 'tickets',
      goal: 'Label it',
      sources: ['tickets.csv'],
      each: 'row',
      fields: { label: LABELS },
    };
    board.write('plan.json', { goal: 'Label the tickets', budget: { tokens: 1e9 }, subtasks: [subtask] });
    const start = performance.now();
    const { child, ended } = board.startWeighed(['tasks', 'run', '--file', 'plan.json', '--yes', '--out', 'out.csv']);
    const stopWatching = watchMemory(child.pid);
    const memory = stopWatching(await ended);
    const ms = performance.now() - start;
    const written = board.read('out.csv').trimEnd().split(/\r?\n/).slice(1);
    assert(written.length === count && ids.every((id) => written[id] === `${rowOf(id)},${labelOf(id)}`), 'wrong rows');
    return { ms, ...memory };
  } finally {
    model.close();
  }
}
