// How the work scales with workers, and how much of it one board can take. Redis and the workers run on this machine too.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Board, metaSkill, planOneSteps } from './support/board.mjs';
import { idleWorker } from './support/idle-worker.mjs';
import { modelServer } from './support/model-server.mjs';
import { rounded } from './support/table.mjs';
import { timed } from './support/timing.mjs';

const MODEL_MS = 2000;
const SLOTS = 2;
const ASK = metaSkill('ask', [{ id: 'ask', kind: 'llm_chat', with: { task: '{{ input }}' } }]);

export async function* measure({ sized, folder }) {
  if (spawnSync('redis-server', ['--version']).error) {
    yield { work: 'Workers', figure: 'skipped: redis-server is not on the PATH' };
    return;
  }
  const redis = await redisServer(folder);
  try {
    const bench = { sized, folder, url: redis.url };
    yield* scaling(bench);
    const records = yield* endToEnd(bench);
    yield* saturation(bench, records);
    if (process.platform === 'linux') yield* memory(bench, records);
  } finally {
    redis.child.kill('SIGKILL');
  }
}

async function* scaling({ sized, folder, url }) {
  const model = await modelServer(({ messages }) => sleep(MODEL_MS, `- ${messages.at(-1).content}: found`));
  const count = 4 * SLOTS * sized(10);
  const planned = async (length) => {
    const board = new Board(folder);
    board.write('workspace/skills/ask/SKILL.md', ASK);
    const subtask = (_, index) => ({ name: `part-${index}`, goal: `item ${index}`, skill: 'ask', resources: [] });
    await board.plan(Array.from({ length }, subtask));
    return board;
  };
  const rates = [];
  for (const size of [1, 4]) {
    const board = await planned(count);
    const workers = await Promise.all(
      Array.from({ length: size }, () => worker(board, { url, slots: SLOTS, env: model.env })),
    );
    // Workers run for days, so each slot has served once before the clock starts.
    await rateOf(await planned(size * SLOTS), { url, count: size * SLOTS, workers: [] });
    rates.push(await rateOf(board, { url, count, workers }));
  }
  model.close();
  const ratio = rates[1] / rates[0];
  yield {
    work: `${count} subtasks of one ${MODEL_MS / 1000} s model call, on 4 warm workers of ${SLOTS} slots`,
    figure: `${rounded(rates[1])} a second`,
    baseline: `${rounded(rates[0])} a second, 1 worker`,
    ratio: `${rounded(ratio)}×`,
    target: 'at least 3.5×',
    isMet: ratio >= 3.5,
  };
}

/** Gives the records that one of its hops sent. */
async function* endToEnd({ sized, folder, url }) {
  const count = sized(500);
  const board = new Board(folder);
  await planOneSteps(board, count);
  const rate = await rateOf(board, { url, count, workers: [await worker(board, { url, slots: 4 })] });
  yield { work: `${count} one-step subtasks, on a worker that shares the cores`, figure: `${rounded(rate)} a second` };
  const sent = board.records().filter(({ item_number, data_bytes }) => item_number && data_bytes === undefined);
  return sent.slice(0, sent.findIndex(({ type }) => type === 'hop_end') + 1);
}

async function* saturation({ sized, folder, url }, records) {
  const count = sized(1000);
  for (const slots of [4, 16, 64]) {
    const board = new Board(folder);
    await planOneSteps(board, count);
    const rate = await rateOf(board, { url, count, workers: [await idleWorker(url, { slots, records })] });
    yield {
      work: `${rounded(count)} one-step subtasks, ${slots} at once, answered at no cost`,
      figure: `${rounded(rate)} a second`,
    };
  }
}

async function* memory({ sized, folder, url }, records) {
  const megabytes = [];
  const counts = [1, 1 + sized(200)];
  for (const count of counts) {
    const board = new Board(folder);
    await planOneSteps(board, count);
    const held = [];
    const hold = () =>
      new Promise((resolve) => {
        if (held.push(resolve) < count) return;
        megabytes.push(megabytesOf(board));
        for (const release of held) release();
      });
    await rateOf(board, { url, count, workers: [await idleWorker(url, { slots: count, records, hold })] });
  }
  yield { work: "The board's memory with one remote hop open", figure: `${rounded(megabytes[0])} MB` };
  const each = (megabytes[1] - megabytes[0]) / (counts[1] - 1);
  yield { work: `The same for each further hop, of ${counts[1]}`, figure: `${rounded(each)} MB` };
}

/** Subtasks a second, over the whole of `tasks spawn`. The workers are ended. */
async function rateOf(board, { url, count, workers }) {
  try {
    const ms = await timed(() => board.run('tasks', 'spawn', '--yes', '--redis', url));
    assert.equal((await board.json('tasks', 'aggregate')).items.length, count);
    return count / (ms / 1000);
  } finally {
    await Promise.all(workers.map((one) => one.close()));
  }
}

/** A worker with a workspace of its own, and the board's skills. */
async function worker(board, { url, slots, env }) {
  const own = new Board(board.folder, env);
  own.write('workspace/orchestrator.yaml', { skill_dirs: [`${board.workspace}/skills`] });
  const { child, ended } = own.start(['worker', '--redis', url, '--concurrency', String(slots)]);
  await Promise.race([printed(child.stderr, 'is ready'), ended]);
  return { close: () => child.kill() && ended };
}

async function redisServer(folder) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const child = spawn('redis-server', ['--bind', '127.0.0.1', '--port', String(port), '--save', '', '--dir', folder]);
  await Promise.race([printed(child.stdout, 'Ready to accept'), once(child, 'exit')]);
  assert.equal(child.exitCode, null, 'redis-server did not start');
  return { child, url: `redis://127.0.0.1:${port}` };
}

function printed(stream, words) {
  return new Promise((resolve) => stream.on('data', (text) => text.includes(words) && resolve()));
}

/** Of the supervisor, the relay and the stand-ins, with each shared page counted once. */
function megabytesOf(board) {
  let kilobytes = 0;
  for (const pid of readdirSync('/proc').filter(Number)) {
    try {
      if (!readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`HOME=${board.folder}\0`)) continue;
      kilobytes += Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]);
    } catch {
      // It has ended, or is another user's.
    }
  }
  return (kilobytes * 1024) / 1e6;
}
