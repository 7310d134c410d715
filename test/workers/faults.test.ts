import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { identify, isAlive } from '../../src/system/processes.js';
import { counts } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { isLinux, processesOf, send } from '../support/processes.js';
import { lacksRedis, sayIfSkipped } from '../support/redis.js';
import { until } from '../support/sandbox.js';
import { ECHO, latch, metaSkill, remoteBoard, sourcesNamed, viewsByName } from './rig.js';

const LOCK_SECONDS = 3;

/**
 * Five units, with one worker. The model holds back its first reply to b, to c and to d, and each is the moment for a fault.
 * One job goes through three, because starting its processes is most of what a test costs.
 */
async function fiveUnits() {
  const held = { b: latch(), c: latch(), d: latch() };
  const asked = () => model.requests.map(({ text }) => text).join('');
  const model = await modelServer(({ text }, index) =>
    held[text] && asked().indexOf(text) === index ? held[text].then((more = '') => `- ${text}${more}`) : `- ${text}`,
  );
  const box = await remoteBoard([{ name: 'read', skill: 'echo', sources: [...'abcde'].map((name) => `${name}.md`) }], {
    files: { ...ECHO, ...sourcesNamed(...'abcde') },
    env: model.env,
    lockSeconds: LOCK_SECONDS,
  });
  const first = await box.addWorker();
  const running = box.startRun();
  const untilAsked = async (calls) => {
    await until(() => model.requests.length >= calls.length);
    expect(asked()).toBe(calls);
  };
  const expectEachOnce = (result) => {
    expect([result.code, counts(result)]).toEqual([0, { a: 1, b: 1, c: 1, d: 1, e: 1 }]);
    expect(box.dataText('read').match(/^- .*/gm)).toEqual(['- a', '- b', '- c', '- d', '- e']);
    expect(result.json.subtasks[0].spent.calls).toBe(5);
  };
  await untilAsked('ab');
  return { box, first, running, held, asked, untilAsked, expectEachOnce };
}

const processOf = (box, name) => processesOf(box).find(({ command }) => command.includes(`workers/${name}.js`));

sayIfSkipped('the tests of faults in workers, relays and Redis');

describe.skipIf(lacksRedis || !isLinux)('no unit is lost or doubled', { timeout: 120_000 }, () => {
  test('when a worker is killed, the next is frozen and thawed, and the third is drained', async () => {
    const { box, first, running, held, asked, untilAsked, expectEachOnce } = await fiveUnits();
    const redis = box.redis.client();

    // A killed worker's hop ends with it.
    expect(viewsByName(box).read.worker).toMatch(new RegExp(`:${first.child.pid}$`));
    const orphan = processOf(first, 'hop');
    first.child.kill('SIGKILL');
    await until(() => !isAlive(orphan));
    const frozen = await box.addWorker();
    await untilAsked('abbc');

    // A frozen worker's hop spends no more.
    const stale = processOf(frozen, 'hop');
    frozen.child.kill('SIGSTOP');
    held.c.open(': stale');
    await until(() => !isAlive(stale));
    expect(asked()).toBe('abbc');
    const drained = await box.addWorker();
    await untilAsked('abbccd');

    // A drained worker finishes the unit in hand, and another does the rest.
    drained.child.kill('SIGTERM');
    await until(async () => (await redis.scard('openclaw:workers')) === 0);
    await box.addWorker();
    held.d.open();
    expect(await drained.ended).toMatchObject({ code: 0, stdout: 'Drained, after 1 hop.\n' });
    const result = await running.ended;
    expect([identify(drained.child.pid), processesOf(drained)]).toEqual([undefined, []]);

    // Once thawed, it cannot write over its successors.
    const journal = box.journal('read');
    frozen.child.kill('SIGCONT');
    await until(
      () => frozen.output.stderr.includes('Gave up') && readdirSync(frozen.path('workspace/run/hops')).length === 0,
    );
    expectEachOnce(result);
    expect([asked(), box.journal('read')]).toEqual(['abbccde', journal]);
    expect(await redis.keys('openclaw:hop:*')).toEqual([]);
    const oneFailure = { failures: 1, reason: expect.stringContaining('has not been heard from') };
    expect(journal.filter(({ type }) => type === 'verdict')).toMatchObject([
      oneFailure,
      oneFailure,
      { failures: 0, claim: { tag: 'autopilot', completed: 4 } },
      { state: 'done' },
    ]);
  });

  test('when Redis is restarted empty, the relay is killed, and the supervisor is killed', async () => {
    const { box, running, held, asked, untilAsked, expectEachOnce } = await fiveUnits();

    await box.redis.kill();
    await until(() => running.output.stderr.includes('Redis does not answer'));
    await box.redis.start();
    await untilAsked('abbc');
    expect(viewsByName(box).read.hop).toBe(2);

    // What is paid for and sent while there is no relay is not paid for again.
    const relay = processOf(box, 'relay');
    send(relay, 'SIGKILL');
    await until(() => !isAlive(relay));
    held.c.open();
    await untilAsked('abbcd');
    expect(viewsByName(box).read.hop).toBe(3);

    // Without a supervisor the hop goes on, and is adopted.
    running.child.kill('SIGKILL');
    await running.ended;
    const next = box.startRun();
    await until(() => next.output.stderr.includes('is adopted'));
    held.d.open();
    const result = await next.ended;
    expectEachOnce(result);
    expect([asked(), result.json.subtasks[0].hop]).toEqual(['abbcde', 3]);
    await until(() => processesOf(box).length === 0);
  });

  test('and a side effect is not repeated unasked, since the board hears of it before it begins', async () => {
    // Its program kills the worker at once, which is the parent of its own parent.
    const kill = { command: 'sh', args: ['-c', 'kill -9 $(cut -d " " -f 4 /proc/$PPID/stat)'], parse: 'text' };
    const files = {
      ...metaSkill('payer', [{ id: 'pay', kind: 'skill_exec', skill: 'till', side_effect: 'external_paid_submit' }]),
      'workspace/skills/till/SKILL.md': `---\n${JSON.stringify({ name: 'till', entrypoint: kill })}\n---\nPay.`,
    };
    const box = await remoteBoard([{ name: 'pay', skill: 'payer' }], { files, lockSeconds: LOCK_SECONDS });
    const first = await box.addWorker();
    const running = box.startRun();
    await first.ended;
    await box.addWorker();
    expect((await running.ended).json.subtasks).toMatchObject([
      { state: 'need_user', problem: expect.stringContaining('may already have run') },
    ]);
  });
});
