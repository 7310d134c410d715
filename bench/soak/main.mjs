// npm run soak -- [--sources 5000] [--outage 600] [--stall 120]. The times are in seconds. Every setting is the default.
import assert from 'node:assert/strict';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Board } from '../support/board.mjs';
import { readTree } from '../support/proc.cjs';
import { flawOf, soakServer } from './server.mjs';

const SUBTASKS = 10;
const IN_FLIGHT = 16;
const option = (value) => ({ type: 'string', default: String(value) });
const { values } = parseArgs({ options: { sources: option(5000), outage: option(600), stall: option(120) } });
const [count, outageMs, stallMs] = [Number(values.sources), values.outage * 1000, values.stall * 1000];
const say = (text) => console.log(`${String(Math.round(performance.now() / 1000)).padStart(5)} s  ${text}`);

const reached = new Map();
const untilAnswered = (share) => new Promise((resolve) => reached.set(Math.round(share * count), resolve));
const server = await soakServer((answered) => reached.get(answered)?.());
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'openclaw-soak-')));
const board = new Board(folder, server.env);
const numbers = Array.from({ length: count }, (_, number) => number);
const fileOf = (number) => `set-${number % SUBTASKS}/ticket-${String(number).padStart(5, '0')}.txt`;
for (const number of numbers) board.write(fileOf(number), `The customer says that part-${number} fails.\n`);
const sets = Array.from({ length: SUBTASKS }, (_, index) => `set-${index}`);
await board.plan(
  sets.map((name) => ({ name, goal: 'List the parts that fail', skill: 'extract', sources: [name], resources: [] })),
);

/** Exit status 3 is the right ending here, since there are gaps. */
function spawn() {
  const { child, ended } = board.start(['tasks', 'spawn', '--yes']);
  return { child, ended: ended.catch(() => {}).then(() => child.exitCode) };
}

async function restart(supervisor, { withSubagents }) {
  const pids = withSubagents
    ? readTree(supervisor.child.pid, (pid) => ({ pid })).map(({ pid }) => pid)
    : [supervisor.child.pid];
  for (const pid of pids) process.kill(pid, 'SIGKILL');
  say(`killed the supervisor${withSubagents ? ' and its subagents' : ''}`);
  await sleep(2000);
  return spawn();
}

const [throttling, freed, away, killing, stalling] = [0.1, 0.3, 0.45, 0.6, 0.75].map(untilAnswered);
let supervisor = spawn();
/** A supervisor that ends before its time would leave the phases waiting for ever. */
const untilPhase = (phase) =>
  Promise.race([phase, supervisor.ended.then((code) => assert.fail(`It ended early, with ${code}. See ${folder}`))]);

await untilPhase(throttling);
say('throttling to 600 a minute');
server.throttle(600);
await untilPhase(freed);
server.throttle(undefined);
await untilPhase(away);
say('going away');
server.close();
await sleep(outageMs / 2);
const waiting = (await board.json('tasks', 'status')).subtasks;
assert(
  waiting.some(({ server_wait }) => server_wait?.kind === 'outage'),
  'status tells of the outage',
);
assert(
  waiting.every(({ failures }) => failures === 0),
  'the outage is no failure',
);
supervisor = await restart(supervisor, { withSubagents: false });
await sleep(outageMs / 2);
await server.reopen();
say('back');
await untilPhase(killing);
supervisor = await restart(supervisor, { withSubagents: true });
await untilPhase(stalling);
say('stalling');
server.stall(true);
await sleep(stallMs);
server.stall(false);
const code = await supervisor.ended;
say(`it ended by itself, with ${code}`);
server.close();

const aggregate = board.start(['tasks', 'aggregate', '--out', 'result.jsonl']);
await aggregate.ended.catch(() => {});
const { subtasks } = await board.json('tasks', 'status');
const gaps = subtasks.flatMap((subtask) => subtask.gaps.map(({ source }) => Number(/(\d+)\.txt$/.exec(source)[1])));
const results = Array.from(board.read('result.jsonl').matchAll(/"name":"part-(\d+)"/g), ([, number]) => Number(number));
const ours = { tokens: 0, calls: 0 };
for (const { spent } of subtasks)
  Object.assign(ours, { tokens: ours.tokens + spent.tokens, calls: ours.calls + spent.calls });
const { counts } = server;
const lost = { calls: counts.replies - ours.calls, tokens: counts.tokens - ours.tokens };
console.log({ results: results.length, gaps: gaps.length, server: counts, ours, lost });

const inOrder = (list) => list.toSorted((a, b) => a - b);
assert.equal(code, gaps.length > 0 ? 3 : 0);
assert.deepEqual(inOrder(gaps), numbers.filter(flawOf), 'the gaps are the sources that the server refuses');
assert.deepEqual(
  inOrder(results),
  numbers.filter((number) => !flawOf(number)),
  'every other source has one result',
);
assert(
  subtasks.every(({ state }) => state !== 'blocked'),
  'nothing is blocked',
);
// Calls are in flight when the server goes away, and when the subagents are killed.
assert(
  lost.calls >= 0 && lost.calls <= 2 * IN_FLIGHT && counts.repeated <= 2 * IN_FLIGHT,
  'only calls in flight are lost',
);
const meanTokens = counts.tokens / counts.replies;
assert(
  Math.abs(lost.tokens - lost.calls * meanTokens) <= 2 * lost.calls,
  "our tokens are the server's, less those calls",
);
rmSync(folder, { recursive: true });
say('passed');
