// What a subtask costs when its work costs nothing: the whole of `tasks spawn`, over the number of subtasks.
import assert from 'node:assert/strict';
import { BARE_NODE, Board, planOneSteps } from './support/board.mjs';
import { compared, rounded } from './support/table.mjs';
import { timed } from './support/timing.mjs';

export async function* measure({ sized, folder }) {
  const count = sized(1000);
  const board = new Board(folder);
  await planOneSteps(board, count);
  const before = await board.bareNode(15);
  const ms = await timed(() => board.run('tasks', 'spawn', '--yes'));
  const after = await board.bareNode(15);
  assert.equal((await board.json('tasks', 'aggregate')).items.length, count);
  yield compared(`Each of ${rounded(count)} one-step subtasks, through subagent processes, 4 at once`, {
    ours: ms / count,
    theirs: (before + after) / 2,
    against: BARE_NODE,
    unit: 'ms',
  });
}
