import assert from 'node:assert/strict';
import { setImmediate as breathe } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { seeded } from '../support/random.js';
import { Shell, show } from './shell.js';
import { World } from './world.js';

const HISTORIES = Number(process.env.SIMULATION_HISTORIES ?? 1000);
const FIRST = Number(process.env.SIMULATION_SEED ?? 1);
const TROUBLED_STEPS = 120;
const MAX_STEPS = 20_000;

/** What the histories must reach, or they prove nothing about it. */
const REACHED = [
  ...['done', 'waiting', 'partial', 'blocked', 'need_user', 'breaker', 'budget', 'proof'].map(
    (end) => `verdict ${end}`,
  ),
  ...['timeout', 'lingering', 'budget', 'person', 'extend', 'overtaken', 'supervisor killed', 'subagent killed'],
];

const brief = (record) => JSON.stringify({ ...record, status_digest: undefined });

test(
  `the invariants hold at each step of ${HISTORIES} random histories`,
  async () => {
    const totals = {};
    const count = (name) => {
      totals[name] = (totals[name] ?? 0) + 1;
    };
    for (let seed = FIRST; seed < FIRST + HISTORIES; seed++) {
      const world = new World(seeded(seed), count);
      try {
        live(world);
      } catch (error) {
        const journals = world.subtasks.flatMap(({ plan, journal }) => [plan, ...journal].map(brief));
        throw new Error(`SIMULATION_SEED=${seed}: ${error.message}\n${journals.join('\n')}`, { cause: error });
      }
      if (seed % 1000 === 0) await breathe();
    }
    console.log(JSON.stringify(totals));
    expect(REACHED.filter((name) => !totals[name])).toEqual([]);
  },
  60_000 + HISTORIES * 50,
);

/** Anything may happen for a while. Then the supervisor is left in peace, and must come to an end. */
function live(world) {
  const { random, subtasks, count } = world;
  let shell = new Shell(world);
  let people = [];
  const kill = (one) => {
    if (one.subagent) count('subagent killed');
    one.subagent = undefined;
  };
  const troubles = [
    () => people.push(world.person(random.pick(subtasks), (one) => show(world, one))),
    () => people.push(world.person(random.pick(subtasks), (one) => show(world, one))),
    () => kill(random.pick(subtasks)),
    () => {
      count('supervisor killed');
      if (random.chance(0.3)) subtasks.forEach(kill);
      shell = new Shell(world);
    },
    random.pick([
      () => Object.assign(shell, { isStopping: true }),
      () => Object.assign(world, { now: world.now + random.pick([8, -1]) * 3_600_000 }),
    ]),
  ];

  for (let step = 0; ; step++) {
    assert(step < MAX_STEPS, 'the supervisor never ended');
    count('steps');
    const isTroubled = step < TROUBLED_STEPS;
    if (isTroubled && random.chance(0.2)) random.pick(troubles)();
    people = people.filter((person) => random.chance(0.5) || !person.next().done);
    for (const one of subtasks) if (random.chance(0.5) && one.subagent?.steps.next().done) one.subagent = undefined;
    for (const entry of shell.entries) if (random.chance(0.6)) shell.work(entry);
    world.pass(random.chance(0.1) ? 15_000 : 100);
    if (random.chance(0.4)) continue;

    const { isFinished, actions, wakeAt } = shell.wake();
    if (!isTroubled && actions.length === 0 && wakeAt > world.now + 600_000 && wakeAt < Infinity) world.pass(600_000);
    if (!isFinished || shell.sweep()) continue;
    if (shell.isStopping) assert(!subtasks.some((one) => one.subagent), 'a subagent outlived the stop');
    else world.checkEnd();
    if (!isTroubled && !shell.isStopping && people.length === 0) return;
    shell = new Shell(world);
  }
}
