// The commands that agents and people call most, from start to exit, on a board of 1,000 subtasks.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { BARE_NODE, Board, planOneSteps } from './support/board.mjs';
import { compared, rounded } from './support/table.mjs';
import { interleaved, timed } from './support/timing.mjs';

const ROUNDS = 21;

export async function* measure({ sized, folder }) {
  const count = sized(1000);
  const board = new Board(folder);
  const [{ id }] = await planOneSteps(board, count);

  async function row(work, args, { atMost, stdin, before } = {}) {
    const figures = await interleaved(ROUNDS, {
      ours() {
        before?.();
        return timed(() => board.start(args, { stdin }).ended);
      },
      theirs: () => board.bareNode(),
    });
    return compared(work, { ...figures, against: BARE_NODE, unit: 'ms', atMost });
  }

  yield row('`--help`', ['--help'], { atMost: 2 });
  yield row(`\`tasks append\`, among ${rounded(count)} subtasks`, ['tasks', 'append', id], {
    stdin: '- item: found\n',
  });
  // A finished subtask has the most to read.
  await board.run('tasks', 'spawn', '--yes');
  yield row(`\`tasks status\` on ${rounded(count)} finished subtasks`, ['tasks', 'status']);
  const before = () => rmSync(join(board.workspace, 'run/views'), { recursive: true, force: true });
  yield row('… the first time, when none is cached', ['tasks', 'status'], { before });
}
