import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { counts, runCommandsWith, states } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { barrier, noteFile, notesJob, numbers } from '../support/notes.js';
import { until } from '../support/sandbox.js';
import { metaSkill } from '../support/skills.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

const FILTERED = { status: 400, body: { error: { code: 'content_filter', message: 'The prompt was filtered.' } } };
const timesAsked = (asked, number) => asked.filter((one) => one === number).length;
const only = (failing, reply) => (number) => (failing.includes(number) ? reply : undefined);

describe('a source that the model fails on', () => {
  test.each([
    ['a content filter', FILTERED, 1, /filtered/],
    ['a refusal', { message: { refusal: 'I cannot help with that.' } }, 1, /declined.*cannot help/],
    ['a refusal in plain words', 'I’m sorry, but I can’t help with that.', 1, /declined.*help with that/],
    ['a refusal in two paragraphs', "I can't assist with this.\n\nI would be glad to read another.", 1, /declined/],
    ['a refusal in Chinese', '很抱歉，我无法协助完成这个请求。', 1, /declined/],
    ['only invisible characters', '\u200b\ufeff', 2, /empty/],
    ['a filtered reply', { content: '- half', finish: 'content_filter' }, 1, /declined/],
    ['a cut-off reply', { content: '- half', finish: 'length' }, 1, /cut off/],
    ['a 500 of its own', { status: 500 }, 4, /500/],
    ['an empty reply', '', 2, /empty/],
    ['a null reply', { content: null }, 2, /empty/],
    ['only a think block', '<think>Hm.</think>', 2, /empty/],
    ['only reasoning', { message: { reasoning_content: '- item' } }, 2, /empty/],
  ])('is one named gap after %s', async (_, reply, tries, reason) => {
    const job = await notesJob(20, only([4], reply));
    const result = await job.run();
    const asked = job.asked();
    expect([result.code, result.json.complete, counts(result).shared]).toEqual([3, false, 19]);
    expect(result.json.gaps).toMatchObject([
      { subtask: 'read', source: job.path(noteFile(4)), reason: expect.stringMatching(reason) },
    ]);
    expect([timesAsked(asked, 4), asked.length]).toEqual([tries, 19 + tries]);
    expect(job.output()).toContain(`Gap in read: /${noteFile(4)}: `);
    expect(job.output()).not.toContain('half');
  });

  test.each([
    ['a filter, as the first source', 1, FILTERED, {}],
    ['a 500, as the first source', 1, { status: 500 }, {}],
    ['a 500, as the last source', 8, { status: 500 }, {}],
    ['a filter, in a subtask that keeps its order', 4, FILTERED, { resources: undefined }],
    ['a 500, in a subtask that keeps its order', 4, { status: 500 }, { resources: undefined }],
    ['a 500, as the first source of a subtask that keeps its order', 1, { status: 500 }, { resources: undefined }],
    ['a filter, with the general agent', 4, FILTERED, { skill: undefined }],
    ['an empty reply, with the general agent', 4, '', { skill: undefined }],
  ])('holds up no other: %s', async (_, number, reply, subtask) => {
    const job = await notesJob(8, only([number], reply), { subtask });
    const result = await job.run();
    expect([counts(result).shared, result.json.gaps.map(({ source }) => source)]).toEqual([
      7,
      [job.path(noteFile(number))],
    ]);
    expect(timesAsked(job.asked(), number)).toBeLessThanOrEqual(5);
  });

  test.each([
    ['the last four', [5, 6, 7, 8], {}],
    ['two neighbours in a subtask that keeps its order', [3, 4], { resources: undefined }],
  ])('holds up no other, with a 500 for %s', async (_, failing, subtask) => {
    const job = await notesJob(8, only(failing, { status: 500 }), { subtask });
    const result = await job.run();
    expect([states(result).read, counts(result).shared]).toEqual(['need_user', 8 - failing.length]);
    expect(result.json.gaps).toMatchObject(failing.map((n) => ({ source: job.path(noteFile(n)), state: 'failed' })));
  });

  test('is named if it blocks the subtask, because every other source was reused', async () => {
    const job = await notesJob(2, only([3], { status: 500 }));
    await job.run();
    job.write(noteFile(3), 'NOTE 3');
    const { json } = await job.run();
    expect(json.gaps).toMatchObject([{ state: 'failed', reason: expect.stringContaining('500') }]);
    expect((await job.cli(['tasks', 'status'])).stdout).toContain('tasks skip');
  });

  test('is no gap if the words of a refusal are a finding', async () => {
    const said = "I can't help with that.";
    const files = { [noteFile(1)]: `NOTE 1: the clerk said: ${said}` };
    const job = await notesJob(2, (number) => (number === 1 ? said : `${said}\n- but: this`), { files });
    expect((await job.run()).json).toMatchObject({ complete: true, gaps: [] });
  });

  test('is no gap if it works the second time', async () => {
    const failures = new Map([
      [3, ''],
      [6, { status: 500 }],
      [9, { status: 503 }],
    ]);
    const job = await notesJob(12, (number) => [failures.get(number), failures.delete(number)][0]);
    const result = await job.run();
    expect([result.code, result.json.gaps, counts(result).shared, job.asked().length]).toEqual([0, [], 12, 15]);
  });

  test('is a gap if thinking uses up max_tokens', async () => {
    const short = metaSkill([{ id: 'a', kind: 'llm_chat', with: { task: '{{ inputs.source_text }}', max_tokens: 9 } }]);
    const thought = { content: '', finish: 'length', message: { reasoning_content: 'Let me think' } };
    const files = { 'workspace/skills/short/SKILL.md': short };
    const job = await notesJob(3, only([2], thought), { subtask: { skill: 'short' }, files });
    expect((await job.run()).json.gaps).toMatchObject([{ reason: expect.stringContaining('raise with.max_tokens') }]);
  });
});

test('a pattern that takes too long on one source is a gap', async () => {
  const args = { pattern: '^(a+)+$', text: '{{ inputs.source_text }}' };
  const matcher = metaSkill([{ id: 'a', kind: 'tool_call', tool: 'match_pattern', tool_args: args }]);
  const files = { 'workspace/skills/matcher/SKILL.md': matcher, [noteFile(2)]: `${'a'.repeat(60)}!` };
  const job = await notesJob(4, undefined, { subtask: { skill: 'matcher' }, files });
  const { json } = await job.run();
  expect(json.subtasks[0].completed).toBe(3);
  expect(json.gaps).toMatchObject([{ source: job.path(noteFile(2)), reason: expect.stringContaining('too long') }]);
});

describe('the breaker', () => {
  test('is tripped by five sources in a row, and the rest are named as unread', async () => {
    const job = await notesJob(100, () => FILTERED);
    const result = await job.run();
    expect([states(result).read, job.asked()]).toEqual(['blocked', numbers(5)]);
    expect(result.json.gaps.map(({ state }) => state)).toEqual(numbers(100).map((n) => (n > 5 ? 'unread' : 'failed')));
  });

  test('is not tripped by many gaps with results between them', async () => {
    const job = await notesJob(40, (number) => (number % 5 === 1 ? undefined : FILTERED));
    const result = await job.run();
    expect([states(result).read, counts(result).shared, result.json.gaps.length]).toEqual(['need_user', 8, 32]);
  });

  test('is not tripped by an outage, which makes no gap of the sources in flight', async () => {
    let isDown = true;
    const job = await notesJob(60, (number) => (isDown && number > 20 ? { status: 503 } : undefined), {
      settings: { model: { outage_minutes: 0 }, breaker: { network_wait_seconds: 0 } },
    });
    const result = await job.run();
    expect([states(result).read, result.json.gaps.filter(({ state }) => state === 'failed')]).toEqual(['partial', []]);
    isDown = false;
    expect(counts(await job.run()).shared).toBe(60);
  });
});

describe('a person', () => {
  test('retries, and only the gaps run', async () => {
    const failing = [4, 11];
    const job = await notesJob(20, only(failing, FILTERED));
    await job.run();
    job.asked();
    expect([(await job.run()).code, job.asked()]).toEqual([3, []]);

    failing.pop();
    await job.tasks('retry', 'read');
    expect([(await job.run()).json.gaps.length, job.asked()]).toEqual([1, [4, 11]]);
    failing.pop();
    await job.tasks('retry', 'read');
    expect([(await job.run()).json, job.asked()]).toMatchObject([{ complete: true, gaps: [] }, [4]]);
  });

  test('retries, and each gap gets one try however many others fail again', async () => {
    const failing = [2, 4, 6, 8, 10, 12];
    const job = await notesJob(13, only(failing, { status: 500 }));
    expect((await job.run()).json.gaps).toHaveLength(6);
    job.asked();
    failing.pop();
    await job.tasks('retry', 'read');
    const result = await job.run();
    expect([counts(result).shared, job.asked().length]).toEqual([8, 6]);
    expect(result.json.gaps.map(({ state }) => state)).toEqual(Array(5).fill('failed'));
  });

  test('goes on from a sample, and its gap is not paid for again', async () => {
    const job = await notesJob(5, only([2], FILTERED));
    await job.run('--sample', '3');
    expect([(await job.run()).json.gaps.length, timesAsked(job.asked(), 2)]).toEqual([1, 1]);
  });

  test('skips while it runs: a gap, a source in flight and one not yet begun', async () => {
    let isHeld = true;
    const reply = async (number) => {
      while (number === 3 && isHeld) await sleep(10);
      return only([2], FILTERED)(number);
    };
    const job = await notesJob(5, reply, { subtask: { parallel: 1 } });
    const running = job.startRun().ended;
    await until(() => job.askedSoFar().includes(3));
    await job.tasks('skip', 'read', '00[234].txt');
    isHeld = false;
    const result = await running;
    expect([result.code, job.asked(), counts(result).shared]).toEqual([0, [1, 2, 3, 5], 3]);
    expect(result.json.skipped.map(({ source }) => source)).toEqual([2, 4].map((n) => job.path(noteFile(n))));
  });

  test('skips the source that has a question, and the rest run', async () => {
    const asks = { calls: [{ name: 'return_tag', args: { tag: 'need_user', next: 'Which?' } }] };
    const job = await notesJob(3, only([2], asks), { subtask: { skill: undefined } });
    await job.run();
    await job.tasks('skip', 'read', '002.txt');
    expect((await job.run()).code).toBe(0);
  });

  test('gives a subtask up, and nothing calls the project finished', async () => {
    const job = await notesJob(2, only([2], FILTERED));
    await job.run();
    await job.tasks('close', 'read');
    await job.run();
    for (const command of ['status', 'resume'])
      expect((await job.cli(['tasks', command, 'job'])).stdout).toMatch(/ended incomplete/i);
  });

  test.each([
    ['names', ['004.txt', 'notes/011.txt', '012.txt']],
    ['a glob that also matches finished sources', ['notes/*.txt']],
    ['a glob and a name', ['01?.txt', '004.txt']],
  ])('skips by %s, and dependants go on', async (_, names) => {
    const others = [{ name: 'after', skill: 'extract', depends_on: ['read'] }];
    const reply = (number) => (number === 99 ? '- last' : only([4, 11, 12], FILTERED)(number));
    const job = await notesJob(14, reply, { others: [{ ...others[0], sources: ['z'] }], files: { z: 'NOTE 99' } });
    await job.run();
    job.asked();
    expect((await job.tasks('skip', 'read', ...names)).code).toBe(0);
    const result = await job.run();
    expect([result.code, job.asked(), counts(result).shared]).toEqual([0, [99], 11]);
    const skipped = [4, 11, 12].map((number) => ({ subtask: 'read', source: job.path(noteFile(number)) }));
    expect(result.json).toMatchObject({ complete: true, gaps: [], skipped });
  });

  test('skips the sources that tripped the breaker, and the rest run', async () => {
    const job = await notesJob(12, only(numbers(5), FILTERED));
    await job.run();
    await job.tasks('skip', 'read', '00[1-5].txt');
    const result = await job.run();
    expect([result.code, counts(result).shared]).toEqual([0, 7]);
  });

  test('is told the gaps in the status file, the table and the brief, and then what was skipped', async () => {
    const job = await notesJob(4, only([2, 3], FILTERED));
    const printed = async (...args) => (await job.cli(['tasks', ...args])).stdout;
    await job.run();
    for (const text of [job.statusText('read'), await printed('status'), await printed('resume')])
      expect(text).toContain('2 gaps: 002.txt, 003.txt');
    expect(await printed('skip', 'read', '001.txt')).toContain('Nothing was skipped');
    expect(await printed('skip', 'read', '*')).toContain('Skipped 2: 002.txt, 003.txt');
    await job.run();
    for (const command of ['status', 'resume']) expect(await printed(command, 'job')).toContain('2 skipped');
  });

  test('retries gaps that fail again, and they run side by side', async () => {
    let together = () => {};
    const reply = async (number) => {
      if (number > 2) await together();
      return only([2, 4, 6, 8], FILTERED)(number);
    };
    const job = await notesJob(8, reply);
    await job.run();
    together = barrier(3);
    await job.tasks('retry', 'read');
    expect((await job.run()).json.gaps).toHaveLength(4);
  });

  test('finds the gaps in a JSON and a CSV output', async () => {
    const job = await notesJob(3, only([2], FILTERED));
    await job.run();
    for (const out of ['out.json', 'out.csv']) await job.tasks('aggregate', '--out', out);
    expect(JSON.parse(job.read('out.json')).gaps).toMatchObject([{ source: job.path(noteFile(2)) }]);
    expect(job.read('out.csv')).toMatch(/002\.txt.*filtered.*"gap"/);
  });
});

test('a part that fails is a gap that says where it is, and a retry asks only for that part', async () => {
  const long = numbers(6).map((n) => `NOTE ${n} ${'and so on '.repeat(650)}`);
  const failing = [3];
  const options = { files: { 'notes/long.txt': long.join('\n\n') }, settings: { model: { context_tokens: 8000 } } };
  const job = await notesJob(0, only(failing, FILTERED), options);
  const result = await job.run();
  expect(counts(result).shared).toBe(5);
  expect(result.json.gaps).toMatchObject([{ reason: expect.stringContaining('the part that begins "NOTE 3 and') }]);

  failing.pop();
  job.asked();
  await job.tasks('retry', 'read');
  expect([counts(await job.run()).shared, job.asked()]).toEqual([6, [3]]);
});

test('a long file that is edited to cure its gap is read anew, and none of its old results stay', async () => {
  const textOf = (parts) => parts.map((n) => `NOTE ${n} ${'and so on '.repeat(650)}`).join('\n\n');
  const options = { files: { 'notes/long.txt': textOf([1, 2, 3, 4]) }, settings: { model: { context_tokens: 8000 } } };
  const job = await notesJob(0, only([3], FILTERED), options);
  await job.run();
  job.write('notes/long.txt', textOf([1, 2, 5]));
  await job.tasks('retry', 'read');
  const result = await job.run();
  expect([result.code, counts(result)]).toEqual([0, { shared: 3, 'item 1': 1, 'item 2': 1, 'item 5': 1 }]);
});

test('a long file that is skipped after some of its parts says so', async () => {
  const long = numbers(3).map((n) => `NOTE ${n} ${'and so on '.repeat(650)}`);
  const options = { files: { 'notes/long.txt': long.join('\n\n') }, settings: { model: { context_tokens: 8000 } } };
  const job = await notesJob(0, only([2], FILTERED), options);
  await job.run();
  await job.tasks('skip', 'read', 'long.txt');
  const result = await job.run();
  expect([counts(result).shared, result.json.skipped]).toMatchObject([2, [{ partly_read: true }]]);
  expect(job.output()).toContain('long.txt (the rest of it');
});
