import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { counts, runCommandsWith, states } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { hang } from '../support/model-server.js';
import { barrier, noteFile, notesJob, numbers } from '../support/notes.js';
import { seeded } from '../support/random.js';
import { until } from '../support/sandbox.js';
import { emit, metaSkill } from '../support/skills.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

const sorted = (list) => list.toSorted((a, b) => a - b);
const SOURCE = '{{ inputs.source_text }}';
const CHAT = { id: 'chat', kind: 'llm_chat', with: { task: SOURCE } };

/** Holds every reply but the first until `width` calls are in flight. */
function heldUntil(width) {
  const together = barrier(width);
  return (number) => (number > 1 ? together() : undefined);
}

describe('how many units run at once', () => {
  test.each([
    ['by default', 16, {}, []],
    ['with model.parallel', 5, { settings: { model: { parallel: 5 } } }, []],
    ['with --parallel', 24, { settings: { model: { parallel: 5 } } }, ['--parallel', '24']],
    ['with a number in the plan', 3, { subtask: { resources: undefined, parallel: 3 } }, []],
    ['with a number in the plan above the cap', 4, { subtask: { parallel: 30 } }, ['--parallel', '4']],
  ])('%s: %i', async (_, width, options, flags) => {
    const job = await notesJob(40, heldUntil(width), options);
    const result = await job.run(...flags);
    expect([result.code, job.flight.peak, sorted(job.asked())]).toEqual([0, width, numbers(40)]);
    expect(counts(result).shared).toBe(40);
  });

  const writer = metaSkill([
    CHAT,
    { id: 'save', kind: 'tool_call', tool: 'write_file', depends_on: 'chat', tool_args: { path: 'a', content: 'b' } },
  ]);
  test.each([
    ['names no resources', { resources: undefined }],
    ['holds a resource', { resources: ['browser'] }],
    ['says parallel: 1', { parallel: 1 }],
    ['has a skill that writes', { skill: 'writer' }],
  ])('a subtask that %s keeps its order', async (_, subtask) => {
    const files = { 'workspace/skills/writer/SKILL.md': writer };
    const job = await notesJob(6, (number) => sleep(30 - 5 * number), { subtask, files });
    expect([(await job.run()).code, job.flight.peak, job.asked()]).toEqual([0, 1, numbers(6)]);
  });

  test('a big subtask beside small ones gets the slots that they leave', async () => {
    const together = barrier(8);
    const others = [101, 102, 103].map((n) => ({ name: `s${n}`, skill: 'extract', sources: [`${n}`], resources: [] }));
    const files = Object.fromEntries([101, 102, 103].map((n) => [`${n}`, `NOTE ${n}`]));
    const job = await notesJob(30, (n) => (n > 1 && n < 100 ? together() : undefined), { others, files });
    expect([(await job.run('--parallel', '8')).code, job.flight.peak]).toEqual([0, 8]);
  });

  test.each([
    ['a bad key', 401, 1],
    ['a dead server', 503, 5],
  ])('%s costs no more requests than one unit would', async (_, status, requests) => {
    const job = await notesJob(40, () => ({ status }));
    const result = await job.run();
    expect([states(result).read, job.asked().length]).toEqual(['blocked', requests]);
  });

  test('--sample takes the first sources', async () => {
    const job = await notesJob(20);
    await job.run('--sample', '3');
    expect(job.asked()).toEqual([1, 2, 3]);
    await job.tasks('spawn');
    expect(sorted(job.asked())).toEqual(numbers(20).slice(3));
  });
});

describe('the order in which units finish', () => {
  const long = (from) =>
    numbers(8)
      .map((n) => `NOTE ${from + n} ${'and so on '.repeat(650)}`)
      .join('\n\n');
  const options = (aggregate) => ({
    plan: { aggregate },
    files: { 'notes/005-long.txt': long(100), 'notes/015-long.txt': long(200) },
    settings: { model: { context_tokens: 8000 } },
  });

  test.each(['rank', 'concat'])('does not show in a %s output, gaps included', async (aggregate) => {
    const outputs = [];
    for (const seed of [0, 1, 2]) {
      const random = seeded(seed + 1);
      const reply = async (number) => {
        await sleep(seed && random.below(60));
        return [7, 12, 103].includes(number) ? { finish: 'content_filter' } : undefined;
      };
      const job = await notesJob(20, reply, options(aggregate));
      await job.run('--parallel', seed ? '16' : '1');
      outputs.push(job.output());
    }
    expect(outputs[0]).toContain('item 208');
    expect(outputs).toEqual([outputs[0], outputs[0], outputs[0]]);
  });

  test('the parts of one source run at once, and its file has them in order', async () => {
    const together = barrier(7);
    const reply = async (number) => {
      if (number > 101) await together().then(() => sleep((110 - number) * 10));
      return `Part ${number}.`;
    };
    const subtask = { sources: ['long.txt'], write_to: 'out/{{ source.relpath }}', parallel: 8 };
    const job = await notesJob(0, reply, { ...options('none'), subtask, files: { 'long.txt': long(100) } });
    expect((await job.run()).code).toBe(0);
    expect(job.read('out/long.txt').match(/\d+/g).map(Number)).toEqual(numbers(8).map((n) => 100 + n));
  });
});

test('a kill repeats only the calls that were in flight', async () => {
  let isStalling = true;
  const stalled = [3, 4, 9, 17];
  const job = await notesJob(30, (number) => (isStalling && stalled.includes(number) ? hang() : undefined));
  const { child, ended } = job.startRun();
  await until(() => job.askedSoFar().length === 30 && job.statusText('read').includes('26/30'));
  const { pid } = job.journal('read').find(({ type }) => type === 'hop_start');
  child.kill('SIGKILL');
  process.kill(pid, 'SIGKILL');
  await ended;

  isStalling = false;
  job.asked();
  const result = await job.run();
  expect([result.code, sorted(job.asked()), counts(result).shared]).toEqual([0, stalled, 30]);
});

test('each answer goes to the unit whose question was shown', async () => {
  const asker = metaSkill([
    CHAT,
    {
      id: 'ask',
      kind: 'user_input',
      depends_on: 'chat',
      when: "outputs.chat == 'ask'",
      clarify: { mode: 'form', fields: [{ name: 'size', type: 'integer', required: true }] },
    },
    emit('say', `- ${SOURCE}: {{ inputs.collected.ask.size if outputs.chat == 'ask' else 0 }}`, { depends_on: 'ask' }),
  ]);
  const together = barrier(5);
  const reply = async (number) => {
    if (number > 1) await together().then(() => sleep(number * 10));
    return [2, 5].includes(number) ? 'ask' : 'go';
  };
  const files = { 'workspace/skills/asker/SKILL.md': asker };
  const job = await notesJob(6, reply, { subtask: { skill: 'asker', parallel: 8 }, files });
  let result = await job.run();
  for (const number of [2, 5]) {
    expect(result.json.subtasks[0]).toMatchObject({
      state: 'need_user',
      next: expect.stringContaining(noteFile(number)),
    });
    await job.tasks('answer', 'read', `${number}0`);
    result = await job.run();
  }
  expect(result.json.items.map(({ notes }) => notes[0])).toEqual(['0', '20', '0', '0', '50', '0']);
  expect(sorted(job.asked())).toEqual(numbers(6));
});

test('agents that ask at the same time are each shown, and none goes on with the answer of another', async () => {
  const together = barrier(3);
  const reply = async (number, { text }) => {
    if (number > 1) await together();
    if (![2, 3].includes(number) || text.includes('Answer: ')) return undefined;
    return { calls: [{ name: 'return_tag', args: { tag: 'need_user', next: `Which for ${number}?` } }] };
  };
  const job = await notesJob(4, reply, { subtask: { skill: undefined, parallel: 4 } });
  for (const number of [2, 3]) {
    expect((await job.run()).json.subtasks[0].next).toContain(`Which for ${number}?`);
    await job.tasks('answer', 'read', 'This');
  }
  expect([counts(await job.run()).shared, sorted(job.asked())]).toEqual([4, [1, 2, 2, 3, 3, 4]]);
});

test('parts that the server found too long are cut in the same places after an interruption', async () => {
  const long = numbers(23).map((n) => `NOTE ${100 + n} ${'word '.repeat(100)}`);
  const options = { files: { 'notes/long.txt': long.join('\n\n') }, settings: { model: { context_tokens: 5000 } } };
  const cuts = async (isInterrupted) => {
    let failures = Number(isInterrupted);
    const job = await notesJob(
      1,
      (number, { text }) => {
        if (text.length > 3500) return { status: 400, body: { error: { message: 'context_length_exceeded' } } };
        const isWanted = number > 112 && number < 118;
        return isWanted && failures-- > 0 ? { status: 429, headers: { 'retry-after': '0' } } : undefined;
      },
      options,
    );
    const result = await job.run();
    return [result.code, counts(result), failures < 0];
  };
  expect(await cuts(true)).toEqual(await cuts(false));
});

test('a note reaches every unit that starts after it', async () => {
  const told = [];
  const [started, steered] = [barrier(3), barrier(3)];
  const reply = async (number, { text }) => {
    if (text.includes('Only temples')) told.push(number);
    if (number === 2 || number === 3) await started().then(steered);
  };
  const job = await notesJob(8, reply, { subtask: { parallel: 2 } });
  const { ended } = job.startRun();
  await started();
  await job.tasks('steer', 'read', 'Only temples');
  await steered();
  expect([(await ended).code, sorted(told)]).toEqual([0, [4, 5, 6, 7, 8]]);
});
