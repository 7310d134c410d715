import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { board, counts, states } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { lacksRedis, sayIfSkipped } from '../support/redis.js';
import { until } from '../support/sandbox.js';
import { ECHO, latch, metaSkill, remoteBoard, sourcesNamed } from './rig.js';

const REFUSAL = { message: { content: null, refusal: 'I cannot help with that.' } };

/** A subtask that reads one file for each letter, and the board's options for it. */
const reading = (letters, model, { files, subtask, ...options } = {}) => [
  [{ name: 'read', skill: 'echo', sources: Object.keys(sourcesNamed(...letters)), resources: [], ...subtask }],
  { files: { ...ECHO, ...sourcesNamed(...letters), ...files }, env: model.env, ...options },
];
const recordsOf = (box, type) => box.journal('read').filter((record) => record.type === type);
/** A person's answer is added to the prompts that follow it, so a source is known by its prompt's first letter. */
const textsOf = (model) => model.requests.map(({ text }) => text[0]);

sayIfSkipped('the tests of parallel units on a worker');

describe.skipIf(lacksRedis)('units on a worker', { timeout: 120_000 }, () => {
  test("run as many at once as the project's cap allows, and give the output of a local run in order", async () => {
    const letters = 'abcdefghij';
    const [cap, full] = [3, latch()];
    const flight = { now: 0, peak: 0 };
    const answered = [];
    // The first call goes alone. The next wait until the cap is reached, and `b` until all the others have finished.
    const model = await modelServer(async ({ text }) => {
      flight.peak = Math.max(flight.peak, ++flight.now);
      if (flight.now === cap) full.open();
      if (text !== 'a') await full;
      if (text === 'b') await until(() => answered.length === letters.length - 1);
      flight.now--;
      answered.push(text);
      return `- ${text}\n- shared`;
    });
    const plan = { aggregate: 'concat', output: 'out.md' };
    const remote = await remoteBoard(...reading(letters, model, { plan }));
    await remote.addWorker();
    expect(states(await remote.run('--parallel', String(cap)))).toEqual({ read: 'done' });
    expect(recordsOf(remote, 'hop_taken')).toHaveLength(1);
    expect([flight.peak, answered.length, answered.at(-1)]).toEqual([cap, letters.length, 'b']);

    const instant = await modelServer(({ text }) => `- ${text}\n- shared`);
    const local = board(...reading(letters, instant, { plan, subtask: { parallel: 1 } }));
    await local.run();
    const outputOf = (box) => box.read('out.md').replaceAll(box.dir, '');
    expect(outputOf(remote)).toBe(outputOf(local));
    expect(
      outputOf(remote)
        .match(/(?<=^- )\w$/gm)
        .join(''),
    ).toBe(letters);
  });

  test('fail alone as named gaps, and a retry runs only those', async () => {
    let refused = 'c';
    const model = await modelServer(({ text }) => (text[0] === refused ? REFUSAL : `- ${text[0]}`));
    const box = await remoteBoard(...reading('abcde', model));
    await box.addWorker();
    await box.plan();
    rmSync(box.path('d.md'));
    const first = await box.tasks('spawn', '--yes', '--redis', box.redis.url);
    expect(first.json.subtasks).toMatchObject([{ state: 'need_user', cause: 'sources', completed: 3, total: 5 }]);
    expect((await box.tasks('aggregate')).json).toMatchObject({
      complete: false,
      gaps: [
        { source: box.path('c.md'), reason: expect.stringContaining('I cannot help with that') },
        { source: box.path('d.md') },
      ],
    });
    const failed = recordsOf(box, 'unit_failed').map(({ source, is_final }) => [source, is_final]);
    expect(failed.sort()).toEqual(['c.md', 'd.md'].map((name) => [box.path(name), true]));
    expect(textsOf(model).sort()).toEqual([...'abce']);

    // An answer has the missing source read again, and does not pay for the refusal again.
    box.write('d.md', 'd');
    await box.tasks('answer', 'read', 'It is back');
    expect((await box.run()).json.gaps).toMatchObject([{ source: box.path('c.md') }]);
    expect(recordsOf(box, 'source_recovered')).toMatchObject([{ source: box.path('d.md') }]);
    expect(textsOf(model).slice(4)).toEqual(['d']);

    refused = undefined;
    await box.tasks('retry', 'read');
    const last = await box.run();
    expect(last.json).toMatchObject({ complete: true, gaps: [] });
    expect(counts(last)).toEqual({ a: 1, b: 1, c: 1, d: 1, e: 1 });
    expect(textsOf(model).slice(5)).toEqual(['c']);
    expect(recordsOf(box, 'hop_taken')).toHaveLength(3);
  });

  test('each get the answer to their own question', async () => {
    const clarify = { mode: 'form', fields: [{ name: 'size', type: 'integer', required: true }] };
    const task = '{{ inputs.source_text }}{{ inputs.collected.ask.size }}';
    const files = metaSkill('asker', [
      { id: 'ask', kind: 'user_input', clarify },
      { id: 'say', kind: 'llm_chat', depends_on: ['ask'], with: { task } },
    ]);
    const model = await modelServer(({ text }) => `- ${text}`);
    const box = await remoteBoard(...reading('ab', model, { files, subtask: { skill: 'asker', parallel: 2 } }));
    await box.addWorker();
    for (const [index, source] of ['a.md', 'b.md'].entries()) {
      const [{ state, problem }] = (await box.run()).json.subtasks;
      expect([state, problem.split(':')[0]]).toEqual(['need_user', box.path(source)]);
      expect(recordsOf(box, 'unit_waiting')).toHaveLength(index + 1);
      await box.tasks('answer', 'read', `size: ${index + 1}`);
    }
    expect(counts(await box.run())).toEqual({ a1: 1, b2: 1 });
  });
});
