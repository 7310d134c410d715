import { describe, expect, test, vi } from 'vitest';
import { answer } from '../../src/operations/tasks/intervene.js';
import { board, counts, runCommandsWith, script, states } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { hang, modelServer } from '../support/model-server.js';
import { shell } from '../support/project.js';
import { quickBoard } from '../support/quick-board.js';
import { until } from '../support/sandbox.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

const files = { 'in/a.md': 'Alpha is here.', 'in/b.md': 'Beta is here.', 'in/c.md': 'Gamma is here.' };
const extract = { name: 'x', skill: 'extract', sources: ['in'] };
const lister = ({ text }) => `- ${/(\w+) is here/.exec(text)[1]}`;
const call = (name, args) => ({ calls: [{ name, args }] });

describe('one failure budget', () => {
  test.each([
    [500, 5, 'breaker'],
    [401, 1, null],
  ])('a server that always answers %i gets %i requests', async (status, requests, cause) => {
    const server = await modelServer(({ headers }) => ({
      status,
      body: { error: { message: `No: ${headers.authorization}` } },
    }));
    const box = quickBoard([extract], { files, env: server.env });
    const result = await box.run();
    await box.run();
    expect(server.requests).toHaveLength(requests);
    expect(result.json.subtasks[0]).toMatchObject({ state: 'blocked', failures: requests, cause });
    expect(JSON.stringify([result, box.journal('x'), box.statusText('x')])).not.toContain(server.env.OPENAI_API_KEY);
  });

  test('with no model it says how to set one at once, the rest runs, and it goes on once there is one', async () => {
    const box = quickBoard([extract, { name: 'free', skill: 'harvest', input: '^\\w+', sources: ['in/a.md'] }], {
      files,
    });
    const first = await box.run();
    expect(first.json.subtasks).toMatchObject([
      { state: 'blocked', hop: 1, problem: expect.stringContaining('openclaw-tasks init') },
      { state: 'done' },
    ]);
    Object.assign(box.env, (await modelServer([lister, lister, lister])).env);
    expect(counts(await box.run())).toEqual({ Alpha: 2, Beta: 1, Gamma: 1 });
  });

  test('a model that hangs is timed out and counted', async () => {
    const server = await modelServer(hang);
    const box = board([{ ...extract, timeout_seconds: 2 }], {
      files,
      env: server.env,
      settings: { breaker: { limit: 1 } },
    });
    expect((await box.run()).json.subtasks[0]).toMatchObject({
      state: 'blocked',
      failures: 1,
      problem: 'It timed out after 2 s.',
    });
  });

  test('a killed subagent pays for no finished call again', async () => {
    const server = await modelServer([lister, hang, lister, lister]);
    const box = board([extract], { files, env: server.env });
    const running = box.startRun();
    await until(() => server.requests.length === 2);
    process.kill(box.journal('x').find(({ type }) => type === 'hop_start').pid, 'SIGKILL');
    expect(counts(await running.ended)).toEqual({ Alpha: 1, Beta: 1, Gamma: 1 });
  });
});

describe('the general agent', () => {
  test("reads files, sees its dependency's data, and keeps what it saved only once", async () => {
    const server = await modelServer([
      call('read_file', { path: 'outputs/shared/notes.txt' }),
      call('append_data', { text: '- saved: early' }),
      call('checkpoint', { next: 'the rest', completed: 1, total: 2 }),
      '- saved: early\n- last',
    ]);
    const subtasks = [
      { name: 'first', command: shell('data "- clue"; tag done') },
      { name: 'agent', depends_on: ['first'] },
    ];
    const box = quickBoard(subtasks, {
      env: server.env,
      files: { 'workspace/outputs/shared/notes.txt': 'the secret word' },
    });
    const result = await box.run();
    expect(server.requests[0].text).toMatch(/Do agent.*Data from the subtask "first"\n- clue/s);
    expect(server.requests[1].text).toContain('the secret word');
    expect(counts(result)).toEqual({ clue: 1, saved: 1, last: 1 });
    expect(result.json.subtasks[1]).toMatchObject({ completed: 2, total: 2, spent: { calls: 4 } });
  });

  test('is not done when it names a file that it never wrote, and its next attempt replaces the first', async () => {
    const server = await modelServer([
      call('append_data', { text: '- draft' }),
      call('return_tag', { tag: 'done', files_written: ['report.md'] }),
      {
        calls: [
          { name: 'write_file', args: { path: 'report.md', content: 'x' } },
          { name: 'append_data', args: { text: '- final' } },
        ],
      },
      call('return_tag', { tag: 'done', files_written: ['report.md'] }),
    ]);
    const result = await quickBoard([{ name: 'agent' }], { env: server.env }).run();
    expect(server.requests[2].text).toContain('report.md was named as written and does not exist');
    expect(counts(result)).toEqual({ final: 1 });
  });

  test('is told when it repeats a call to no purpose', async () => {
    const read = call('read_file', { path: 'notes/a.txt' });
    const server = await modelServer([read, read, '- read']);
    await quickBoard([{ name: 'agent' }], { env: server.env, files: { 'workspace/notes/a.txt': 'same' } }).run();
    expect(server.requests.map(({ text }) => text.includes('its result is unchanged'))).toEqual([false, false, true]);
  });

  test('asks through need_user, and is given the answer', async () => {
    const server = await modelServer([call('return_tag', { tag: 'need_user', next: 'Which year?' }), '- 2024']);
    const box = quickBoard([{ name: 'agent' }], { env: server.env });
    expect((await box.run()).json.subtasks[0]).toMatchObject({ state: 'need_user', problem: 'Which year?' });
    await answer(box.workspace, 'agent', 'Last year');
    expect(counts(await box.run())).toEqual({ 2024: 1 });
    expect(server.requests[1].text).toContain('Question: Which year?\nAnswer: Last year');
  });
});

describe('criteria in words', () => {
  const subtask = {
    name: 'a',
    command: script(`log(hop); tasks('append', ['--unit', 'k'], 'Text ' + hop); tag('done')`),
    acceptance: ['Is polite'],
  };

  test('are judged by the reviewer, and an unreadable verdict is no pass', async () => {
    const server = await modelServer(['Looks fine to me!', '{"score": 69, "reason": "Rude."}', '{"score": 70}']);
    const box = quickBoard([subtask], { env: server.env });
    expect((await box.run()).json.subtasks[0]).toMatchObject({ state: 'done', hop: 3, spent: { calls: 3 } });
    expect(server.requests[2].text).toMatch(/Is polite.*Text 3/s);
  });

  test('wait for a model, without the work being done again', async () => {
    const box = quickBoard([subtask]);
    expect((await box.run()).json.subtasks[0]).toMatchObject({ state: 'blocked', cause: 'no_model' });
    Object.assign(box.env, (await modelServer(['{"score": 90}'])).env);
    expect(states(await box.run())).toEqual({ a: 'done' });
    expect(box.events()).toEqual(['1']);
  });
});

describe('budgets', () => {
  const costly = (request) => ({ content: lister(request), usage: { prompt_tokens: 900, completion_tokens: 100 } });

  test("a project's cap holds across subtasks and restarts, keeps the work, and spawn --budget raises it", async () => {
    const server = await modelServer(costly);
    const box = board([extract, { ...extract, name: 'y' }], {
      files,
      env: server.env,
      plan: { budget: { tokens: 4000 } },
    });
    const first = await box.run();
    expect(first.stderr).toMatch(/Estimate: 6 or more model calls, about [\d,]+ tokens. Cap: 4,000 tokens/);
    expect(first.json.subtasks).toMatchObject([{ state: 'done' }, { state: 'partial', completed: 1, cause: 'budget' }]);
    await box.tasks('spawn');
    expect((await box.tasks('retry', 'y')).stderr).toContain(
      "The project's budget of 4,000 tokens is used up. Give a higher total",
    );
    expect(server.requests).toHaveLength(4);
    expect((await box.tasks('spawn', '--budget', '10k')).code).toBe(0);
    expect(server.requests).toHaveLength(6);
    expect((await box.cli(['tasks', 'aggregate'])).stdout).toContain('Spent: 6 model calls, 6,000 tokens');
  });

  test("a subtask's cap on cost is counted at its own model's price, and retry --budget raises it", async () => {
    const server = await modelServer(costly);
    const settings = { prices: { dear: { input: 1000, output: 1000 } } };
    const box = quickBoard([{ ...extract, model: 'dear', budget: { cost: 1.5 } }], {
      files,
      env: server.env,
      settings,
    });
    expect((await box.run()).json.subtasks[0]).toMatchObject({ state: 'partial', completed: 2, spent: { cost: 2 } });
    await box.tasks('retry', 'x', '--budget', 'cost=5');
    expect((await box.cli(['tasks', 'spawn'])).stdout).toContain('3 model calls, 3,000 tokens, $3.00');
    expect(server.requests.map(({ model }) => model)).toEqual(['dear', 'dear', 'dear']);
  });

  test('a cap on time stops the running hop, and counts no failure', async () => {
    const result = await board([{ name: 'a', command: shell('gate never') }], {
      plan: { budget: { seconds: 1 } },
    }).startRun().ended;
    expect(result.json.subtasks[0]).toMatchObject({ state: 'partial', cause: 'budget', hop: 1, failures: 0 });
  });

  test('--sample runs the first units and no command, and the next spawn runs only the rest', async () => {
    const server = await modelServer([lister, lister, lister]);
    const box = board([extract, { name: 'cmd', command: script(`log('ran'); tag('done')`) }], {
      files,
      env: server.env,
    });
    const sampled = await box.run('--sample', '1');
    expect([sampled.code, counts(sampled), box.events()]).toEqual([3, { Alpha: 1 }, []]);
    expect(counts(await box.run())).toEqual({ Alpha: 1, Beta: 1, Gamma: 1 });
  });
});
