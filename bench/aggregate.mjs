// The memory that `tasks aggregate` takes for far more data than it may hold. Every mention has a note of its own.
import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { Board, shell } from './support/board.mjs';
import { limited, rounded } from './support/table.mjs';

const SUBTASKS = 10;
const ITEMS = 10_000;
const MENTIONS_IN_A_UNIT = 1000;
const NOTE = 'is named in this source, with a note about as long as those that a model writes';

export async function* measure({ sized, folder }) {
  const bytes = sized(1e9);
  const board = new Board(folder);
  const subtask = (_, index) => ({ name: `part-${index}`, goal: 'List the items', command: shell('tag done') });
  const subtasks = await board.plan(Array.from({ length: SUBTASKS }, subtask));
  await board.run('tasks', 'spawn', '--yes');

  let mentions = 0;
  const mention = () => `- item ${mentions % ITEMS}: mention ${mentions++} ${NOTE}\n`;
  for (const { files } of subtasks) {
    for (let written = 0; written < bytes / SUBTASKS; ) {
      const header = JSON.stringify({ key: `unit-${mentions}`, attempt: 1 });
      const lines = Array.from({ length: MENTIONS_IN_A_UNIT }, mention).join('');
      const unit = `\n<!-- unit ${header} -->\n${lines}<!-- /unit -->\n`;
      appendFileSync(files.data, unit);
      written += unit.length;
    }
  }

  const started = performance.now();
  const { stdout, megabytes } = await board.runWeighed('tasks', 'aggregate', '--json');
  const seconds = (performance.now() - started) / 1000;
  const { items } = JSON.parse(stdout);
  assert.deepEqual([items.length, items.reduce((sum, { count }) => sum + count, 0)], [ITEMS, mentions]);
  const work = `Aggregating ${rounded(bytes / 1e9)} GB with ${rounded(ITEMS)} distinct items`;
  yield limited(`${work}: peak memory`, { ours: megabytes, unit: 'MB', under: 300 });
  yield { work: '… its time', figure: `${rounded(seconds)} s` };
}
