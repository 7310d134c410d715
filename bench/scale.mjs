// A whole job at two sizes. The small one runs before and after the large one.
import assert from 'node:assert/strict';
import { Board, planOneSteps } from './support/board.mjs';
import { compared, limited, rounded } from './support/table.mjs';
import { timed } from './support/timing.mjs';

export async function* measure({ sized, folder }) {
  const count = sized(1000);
  const before = await job(folder, count);
  const large = await job(folder, count * 10);
  const after = await job(folder, count);
  const row = (work, phase, atMost) =>
    compared(work, {
      ours: large.ms[phase] / 1000,
      theirs: (before.ms[phase] + after.ms[phase]) / 2000,
      against: `${rounded(count)} subtasks`,
      unit: 's',
      atMost,
    });
  yield row(`${rounded(count * 10)} subtasks: plan, spawn, status and aggregate`, 'all', 12);
  for (const phase of ['plan', 'spawn', 'status', 'aggregate']) yield row(`… \`tasks ${phase}\` alone`, phase);
  yield limited("… the supervisor's peak memory", { ours: large.megabytes, unit: 'MB', under: 200 });
}

async function job(folder, count) {
  const board = new Board(folder);
  let megabytes;
  const ms = {
    plan: await timed(() => planOneSteps(board, count)),
    spawn: await timed(async () => ({ megabytes } = await board.runWeighed('tasks', 'spawn', '--yes'))),
    status: await timed(() => board.run('tasks', 'status')),
    aggregate: await timed(async () => assert.equal((await board.json('tasks', 'aggregate')).items.length, count)),
  };
  return { megabytes, ms: { ...ms, all: ms.plan + ms.spawn + ms.status + ms.aggregate } };
}
