import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { identify, isAlive } from '../../../src/workspace/processes.js';
import { counts } from '../../support/board.js';
import { modelServer } from '../../support/model-server.js';
import { isLinux, processesOf, send } from '../../support/processes.js';
import { lacksRedis, sayIfSkipped } from '../../support/redis.js';
import { until } from '../../support/sandbox.js';
import { ECHO, latch, linesOf, metaSkill, remoteBoard, sourcesNamed } from './rig.js';

const LOCK_SECONDS = 3;

/** Three units on one worker, which has finished the first and waits for the model's reply to the second. */
async function midway() {
  const held = latch();
  const model = await modelServer(({ text }, index) => (index === 1 ? held.then(() => '- b: first') : `- ${text}`));
  const box = await remoteBoard([{ name: 'read', skill: 'echo', sources: ['a.md', 'b.md', 'c.md'] }], {
    files: { ...ECHO, ...sourcesNamed(...'abc') },
    env: model.env,
    lockSeconds: LOCK_SECONDS,
  });
  const first = await box.addWorker();
  const running = box.startRun();
  await until(() => model.requests.length === 2);
  const asked = () => model.requests.map(({ text }) => text).join('');
  const subagent = processesOf(first).find(({ command }) => command.includes('subagent/main'));
  const expectEachOnce = (result) => {
    expect([result.code, counts(result)]).toEqual([0, { a: 1, b: 1, c: 1 }]);
    expect(box.dataText('read').match(/^- \w/gm)).toEqual(['- a', '- b', '- c']);
    expect(result.json.subtasks[0].spent.calls).toBe(3);
  };
  return { box, first, subagent, running, held, asked, expectEachOnce };
}

sayIfSkipped('the tests of faults in workers, relays and Redis');

describe.skipIf(lacksRedis || !isLinux)('no unit is lost or doubled', () => {
  test('when a worker is killed: its hop ends with it, and counts as one failure', async () => {
    const { box, first, subagent, running, asked, expectEachOnce } = await midway();
    expect(linesOf(box).read.worker).toMatch(new RegExp(`:${first.child.pid}$`));
    first.child.kill('SIGKILL');
    await until(() => !isAlive(subagent));
    await box.addWorker();
    expectEachOnce(await running.ended);
    expect(asked()).toBe('abbc');
    expect(box.journal('read').filter(({ type }) => type === 'verdict')).toMatchObject([
      { failures: 1, reason: expect.stringContaining('has not been heard from') },
      { state: 'done' },
    ]);
  });

  test('when a worker is frozen and thawed: it spends no more, and cannot write over its successor', async () => {
    const { box, first, subagent, running, held, asked, expectEachOnce } = await midway();
    first.child.kill('SIGSTOP');
    held.open();
    await until(() => !isAlive(subagent));
    expect(asked()).toBe('ab');
    await box.addWorker();
    const result = await running.ended;
    const journal = box.journal('read');
    first.child.kill('SIGCONT');
    await until(
      () => first.output.stderr.includes('Gave up') && readdirSync(first.path('workspace/run/hops')).length === 0,
    );
    expectEachOnce(result);
    expect([asked(), box.journal('read')]).toEqual(['abbc', journal]);
    expect(box.dataText('read')).not.toContain('first');
    expect(await box.redis.client().keys('openclaw:hop:*')).toEqual([]);
  });

  test('when the supervisor is killed: the hop goes on, and is adopted', async () => {
    const { box, running, held, asked, expectEachOnce } = await midway();
    running.child.kill('SIGKILL');
    await running.ended;
    const next = box.startRun();
    await until(() => next.output.stderr.includes('is adopted'));
    held.open();
    const result = await next.ended;
    expectEachOnce(result);
    expect([asked(), result.json.subtasks[0].hop]).toEqual(['abc', 1]);
    await until(() => processesOf(box).length === 0);
  });

  test('when the relay is killed: what was paid for and sent meanwhile is not paid for again', async () => {
    const { box, running, held, asked, expectEachOnce } = await midway();
    const relay = processesOf(box).find(({ command }) => command.includes('subagent/relay'));
    send(relay, 'SIGKILL');
    await until(() => !isAlive(relay));
    held.open();
    const result = await running.ended;
    expectEachOnce(result);
    expect([asked(), result.json.subtasks[0].hop]).toEqual(['abc', 2]);
  });

  test('when Redis is restarted empty', async () => {
    const { box, running, asked, expectEachOnce } = await midway();
    await box.redis.kill();
    await until(() => running.output.stderr.includes('Redis does not answer'));
    await box.redis.start();
    expectEachOnce(await running.ended);
    expect(asked()).toBe('abbc');
  });

  test('when SIGTERM drains a worker: the unit in hand is finished, and another worker does the rest', async () => {
    const { box, first, running, held, asked, expectEachOnce } = await midway();
    const redis = box.redis.client();
    first.child.kill('SIGTERM');
    await until(async () => (await redis.scard('openclaw:workers')) === 0);
    await box.addWorker();
    held.open();
    expect(await first.ended).toMatchObject({ code: 0, stdout: 'Drained, after 1 hop.\n' });
    expectEachOnce(await running.ended);
    expect(asked()).toBe('abc');
    expect(box.journal('read').filter(({ type }) => type === 'verdict')).toMatchObject([
      { failures: 0, claim: { tag: 'autopilot', completed: 2 } },
      { state: 'done' },
    ]);
    expect([identify(first.child.pid), processesOf(first)]).toEqual([undefined, []]);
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
