import { EventEmitter, once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Lease } from '../../src/system/lease.js';
import { counts } from '../support/board.js';
import { isLinux, processesOf, send } from '../support/processes.js';
import { seeded } from '../support/random.js';
import { tortureJob } from './job.js';

const KILLS = Number(process.env.TORTURE_KILLS ?? 15);
const SEED = process.env.TORTURE_SEED ?? 1;
const KILLS_PER_JOB = Math.min(KILLS, 100);
const NO_FAULTS = {
  unitsLost: 0,
  unitsDoubled: 0,
  callsRepeated: 0,
  subtasksDropped: 0,
  jobsBelow16InFlight: 0,
  twoSubagents: 0,
  processesLeft: 0,
  filesLeft: 0,
  supervisorErrors: 0,
};

const roleOf = ({ command }) =>
  /tasks (run|spawn)/.test(command) ? 'supervisor' : command.includes('subagent/main') ? 'subagent' : 'program';

test.skipIf(!isLinux)(
  `${KILLS} kills at random instants lose and double nothing (Linux only)`,
  async () => {
    const random = seeded(SEED);
    const totals = {};
    const add = (name, amount = 1) => {
      totals[name] = (totals[name] ?? 0) + amount;
    };
    while ((totals.kills ?? 0) < KILLS) {
      await torture(Math.min(KILLS_PER_JOB, KILLS - (totals.kills ?? 0)), random, add);
      console.log(JSON.stringify(totals));
      expect({ ...NO_FAULTS, ...totals }).toMatchObject(NO_FAULTS);
    }
  },
  120_000 + KILLS * 5000,
);

/** Runs one job under fire, with the same command again after each death of its supervisor, and counts the damage. */
async function torture(quota, random, add) {
  const replies = new EventEmitter();
  let kills = 0;
  const { box, expected, calls, flight } = await tortureJob(Math.ceil(KILLS_PER_JOB / 2), async (subtask) => {
    if (kills < quota || flight.peak < 16) await sleep(random.below(400));
    replies.emit('reply', subtask);
  });
  onTestFinished(() => processesOf(box).forEach((one) => void send(one, 'SIGKILL')));
  const project = () => JSON.parse(box.read('workspace/projects/job.json'));

  let isOver = false;
  const supervising = (async () => {
    for (;;) {
      const { code, stderr } = await box.start(['tasks', 'run', '--file', 'plan.yaml', '--yes']).ended;
      if (code) console.log(stderr);
      if (code) add('supervisorErrors');
      // Once a project has finished, the same command plans a new one.
      if (code !== null || (existsSync(box.path('workspace/projects/job.json')) && project().finished_at)) break;
      await sleep(random.chance(0.3) ? random.below(1000) : 0);
    }
    isOver = true;
  })();

  const pending = [];
  const kill = (target) => {
    if (kills === quota || !send(target, 'SIGKILL')) return;
    kills++;
    add('kills');
    add(`${roleOf(target)}Kills`);
  };
  async function freeze(target) {
    if (!send(target, 'SIGSTOP')) return;
    add('stops');
    // Some outlast any lock that goes by age.
    await sleep(random.below(random.chance(0.1) ? 5000 : 500));
    if (random.chance(0.5)) kill(target);
    send(target, 'SIGCONT');
  }

  /** The few milliseconds after a reply hold every commit, and blind shots would seldom hit them. */
  async function subagentThatGotAReply() {
    const [name] = await once(replies, 'reply', { signal: AbortSignal.timeout(500) }).catch(() => []);
    const id = name && project().subtasks.find((one) => one.name === name).id;
    const owner = id && Lease.on(box.workspace, 'subtask', id).liveOwner();
    await sleep(random.below(25));
    return owner && { ...owner, command: 'subagent/main' };
  }
  async function anyProcess() {
    await sleep(random.below(700));
    const role = random.pick(['supervisor', 'subagent', 'subagent', 'program']);
    const alive = processesOf(box);
    add('twoSubagents', overlapsIn(box, alive));
    return random.pick(alive.filter((one) => roleOf(one) === role && !one.command.startsWith('sleep 600')));
  }

  while (kills < quota && !isOver) {
    const target = await (random.chance(0.4) ? subagentThatGotAReply() : anyProcess());
    if (target && random.chance(0.25)) pending.push(freeze(target));
    else if (target) kill(target);
    if (random.chance(0.01)) processesOf(box).forEach(kill);
    if (random.chance(0.02)) pending.push(box.start(['tasks', 'spawn', 'job']).ended);
  }
  await Promise.all([supervising, ...pending]);

  const result = await box.tasks('aggregate', 'job');
  const found = counts(result);
  add('jobs');
  add('items', expected.length);
  add('unitsLost', expected.filter((name) => !found[name]).length);
  add('unitsDoubled', Object.entries(found).filter(([name, count]) => count > 1 || !expected.includes(name)).length);
  add('jobsBelow16InFlight', Number(flight.peak < 16));
  add('subtasksDropped', result.json.subtasks.filter(({ state }) => state !== 'done').length);
  add('processesLeft', processesOf(box).length);
  const files = readdirSync(box.workspace.root, { recursive: true });
  const left = files.filter((file) => basename(file).endsWith('.tmp'));
  if (left.length > 0) console.log(left);
  add('filesLeft', left.length);
  for (const [name, amount] of Object.entries(calls())) add(name, amount);
}

/** Subtasks with a hop that was alive in `alive`, and still is now that a later one has started. After a clean end its process may live on. */
function overlapsIn(box, alive) {
  const { journals } = box.workspace;
  const subagents = alive.filter((one) => roleOf(one) === 'subagent');
  return (existsSync(journals) ? readdirSync(journals) : []).filter((file) => {
    const earlierHops = box.read(`${journals}/${file}`).split('"hop_start"').slice(1, -1);
    const pids = earlierHops
      .filter((records) => !/"hop_end"(?!.*"failure")/.test(records))
      .map((records) => Number(/"pid":(\d+)/.exec(records)?.[1]));
    return subagents.some((one) => pids.includes(one.pid) && send(one, 0));
  }).length;
}
