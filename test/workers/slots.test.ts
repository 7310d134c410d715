import { describe, expect, test } from 'vitest';
import { ProjectSlots } from '../../src/models/slots.js';
import { SlotShare } from '../../src/workers/slot-share.js';
import { counts, states } from '../support/board.js';
import { hang, modelServer } from '../support/model-server.js';
import { lacksRedis, sayIfSkipped } from '../support/redis.js';
import { sandbox, until } from '../support/sandbox.js';
import { ECHO, latch, metaSkill, remoteBoard, sourcesNamed, viewsByName } from './rig.js';

const FAN_OUT = {
  id: 'each',
  kind: 'fan_out',
  iterable: '["1", "2", "3", "4", "5", "6"]',
  fan_out_max_concurrency: 0,
  fan_out_template: { kind: 'llm_chat', with: { task: '{{ inputs.source_text }}{{ item }}' } },
};

test("a hop's share follows its totals, and never asks for more than the limit", async () => {
  const { workspace } = sandbox();
  const [slots, other] = [1, 2].map(() => new ProjectSlots(workspace, 'job', 2));
  const share = new SlotShare({ slots, limit: 2 }, { onGranted() {}, onError: expect.unreachable });
  share.update({ asked: Number.MAX_SAFE_INTEGER, freed: 0 });
  await until(() => share.granted === 2);
  for (const freed of [1, 1, 0]) share.update({ asked: 2, freed });
  await until(() => other.heldElsewhere() === 1);
  expect(share.granted).toBe(2);
  share.update({ asked: 2, freed: Number.MAX_SAFE_INTEGER });
  await until(() => other.heldElsewhere() === 0);
});

sayIfSkipped("the tests of a project's model slots on workers");

describe.skipIf(lacksRedis)('model.parallel', { timeout: 120_000 }, () => {
  test("caps the calls of two workers and the board's own machine together", async () => {
    const held = latch();
    const flight = { now: 0, peak: 0 };
    const model = await modelServer(async ({ text }) => {
      flight.peak = Math.max(flight.peak, ++flight.now);
      await held;
      await new Promise(setImmediate);
      flight.now--;
      return `- ${text}`;
    });
    const box = await remoteBoard(
      [
        { name: 'one', sources: ['a.md'] },
        { name: 'two', sources: ['b.md'] },
        { name: 'here', sources: ['c.md'], write_to: 'out/c.md' },
      ].map((subtask) => ({ skill: 'wide', resources: [], ...subtask })),
      {
        files: { ...metaSkill('wide', [FAN_OUT]), ...sourcesNamed(...'abc') },
        env: model.env,
        settings: { model: { parallel: 2, name: 'scripted', base_url: model.url } },
      },
    );
    await Promise.all([1, 2].map(() => box.addWorker('--concurrency', '1')));
    await box.plan();
    const running = box.startRun();
    const views = () => Object.values(viewsByName(box));
    await until(() => flight.now >= 2 && views().every(({ activity }) => activity?.includes('each')));
    expect(new Set(views().map(({ worker }) => worker)).size).toBe(3);
    held.open();
    expect(states(await running.ended)).toEqual({ one: 'done', two: 'done', here: 'done' });
    expect([model.requests.length, flight.peak]).toEqual([18, 2]);
  });

  test('loses no slot to calls that were given up, or to a worker that was killed', async () => {
    const model = await modelServer(({ text }, index) => [{ status: 400 }, hang()][index] ?? `- ${text}`);
    const steps = [
      { ...FAN_OUT, on_failure: 'instead' },
      { id: 'instead', kind: 'llm_chat', with: { task: 'instead' } },
    ];
    const box = await remoteBoard(
      [
        { name: 'first', skill: 'wide', sources: ['a.md'] },
        { name: 'second', skill: 'echo', sources: ['b.md'] },
      ],
      {
        files: { ...ECHO, ...metaSkill('wide', steps), ...sourcesNamed(...'ab') },
        env: model.env,
        settings: { model: { parallel: 1 } },
        lockSeconds: 3,
      },
    );
    const killed = await box.addWorker();
    const running = box.startRun();
    await until(() => model.requests.length === 2);
    expect(model.requests[1].text).toBe('instead');
    killed.child.kill('SIGKILL');
    await box.addWorker();
    expect(counts(await running.ended)).toEqual({ instead: 1, b: 1 });
  });
});
