// The processor time of a supervisor whose four subagents are asleep, with the rest of 1,000 subtasks queued.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Board, shell } from './support/board.mjs';
import { processorMs } from './support/proc.cjs';
import { limited, rounded } from './support/table.mjs';

const RUNNING = 4;
const SETTLING_MS = 3000;
const WATCHED_MS = 20_000;

export async function* measure({ sized, folder }) {
  const count = Math.max(RUNNING, sized(1000));
  const board = new Board(folder);
  const command = shell(': > "asleep-$OPENCLAW_TASK_ID"; exec sleep 300');
  const subtask = (_, index) => ({ name: `part-${index}`, goal: 'Wait', command, resources: [] });
  await board.plan(Array.from({ length: count }, subtask));
  const asleep = () => readdirSync(board.folder).filter((name) => name.startsWith('asleep-')).length;

  const { child, ended } = board.start(['tasks', 'spawn', '--yes', '--concurrency', String(RUNNING)]);
  try {
    while (asleep() < RUNNING) await Promise.race([sleep(100), ended]);
    await sleep(SETTLING_MS);
    const before = processorMs(child.pid).own;
    await sleep(WATCHED_MS);
    const share = (processorMs(child.pid).own - before) / WATCHED_MS;
    assert.equal(asleep(), RUNNING);
    const work = `A supervisor that is only waiting, with ${rounded(count)} subtasks`;
    yield limited(work, { ours: share * 100, unit: '% of a core', under: 1 });
  } finally {
    // It stops its subagents, and exits as interrupted.
    child.kill('SIGTERM');
    await ended.catch(() => {});
  }
}
