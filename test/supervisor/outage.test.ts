import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { fixedWindow } from '../../bench/support/limiters.mjs';
import { board, runCommandsWith, states } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { hang, modelServer } from '../support/model-server.js';
import { itemFor, numbers } from '../support/notes.js';
import { until } from '../support/sandbox.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

/** Subtasks `s1`… of `each` notes. `reply(number, index)` scripts the model, and a probe has no number. */
async function job(reply, { subtasks = 3, each = 4, model: settings, subtask, ...options } = {}) {
  const model = await modelServer(async (request, index) => {
    const number = Number(/NOTE (\d+)/.exec(request.text)?.[1]) || undefined;
    return (await reply(number, index, request)) ?? (number ? itemFor(number) : 'ready');
  });
  const notes = numbers(subtasks * each).map((number) => [
    `s${Math.ceil(number / each)}/${number}.txt`,
    `NOTE ${number}`,
  ]);
  const plan = numbers(subtasks).map((n) => ({
    name: `s${n}`,
    skill: 'extract',
    sources: [`s${n}`],
    resources: [],
    ...subtask,
  }));
  const all = { model: settings, breaker: { network_wait_seconds: 0 }, ...options.settings };
  const box = board(plan, { ...options, env: model.env, files: Object.fromEntries(notes), settings: all });
  const failures = () =>
    plan.flatMap(({ name }) => box.journal(name)).filter(({ type, failure }) => failure || type === 'unit_failed');
  return { ...box, requests: model.requests, failures };
}

describe('a server that has answered, and goes away', () => {
  test.each([503, 500, 529])('costs no subtask a try, when it answers %i', async (status) => {
    let refusals = 0;
    const box = await job((_number, index) => (index >= 4 && ++refusals <= 11 ? { status } : undefined));
    const result = await box.run();
    expect(result.json).toMatchObject({ complete: true, gaps: [] });
    expect(box.failures()).toEqual([]);
  });

  test('is waited for by the project as one, and status says so', async () => {
    let isAway = true;
    const box = await job((_number, index) => (index >= 4 && isAway ? { status: 503 } : undefined));
    const running = box.startRun();
    const status = await until(async () => {
      const { stdout } = await box.cli(['tasks', 'status'], {});
      return stdout.includes('⏳ Waiting for') && stdout;
    });
    isAway = false;
    expect(status).toMatch(
      /Waiting for http:\S+, which has not answered since \d\d:\d\d. It is tried until \d\d:\d\d./,
    );
    expect(status).toContain('waiting for the server');
    const { code, stderr } = await running.ended;
    expect(code).toBe(0);
    expect(stderr.match(/Waiting for http/g)).toHaveLength(1);
  });

  test('stops the project once, after outage_minutes, and spawn goes on', async () => {
    let isAway = true;
    const asked = [];
    const reply = (number, index) => (index >= 3 && isAway ? { status: 503 } : void asked.push(number));
    const settings = { concurrency: 2, notify: { command: ['sh', '-c', 'cat >> told; echo ==== >> told'] } };
    const box = await job(reply, {
      subtasks: 6,
      model: { outage_minutes: 0.005 },
      settings,
      plan: { synthesis: true },
    });
    const stopped = await box.cli(['tasks', 'run', '--file', 'plan.yaml', '--yes']);
    expect(stopped.code).toBe(3);
    expect(stopped.stdout.match(/longer than model.outage_minutes/g)).toHaveLength(1);
    expect(box.read('workspace/told').match(/====|outage_minutes/g)).toEqual(['outage_minutes', '====']);
    expect(Object.values(states(await box.tasks('status')))).toEqual([
      'partial',
      'partial',
      ...Array(4).fill('waiting'),
    ]);
    isAway = false;
    expect((await box.tasks('spawn')).code).toBe(0);
    expect(asked.toSorted((a, b) => a - b)).toEqual(numbers(24));
    expect(box.failures()).toEqual([]);
  });

  test('keeps a claim that its reviewer could not check', async () => {
    let isAway = true;
    const reply = (_number, index) =>
      index === 0 ? undefined : isAway ? { status: 503 } : '{"score": 90, "reason": "Fine."}';
    const box = await job(reply, {
      subtasks: 1,
      each: 1,
      model: { outage_minutes: 0 },
      subtask: { acceptance: ['It is tidy'] },
    });
    expect((await box.run()).json.subtasks).toMatchObject([{ state: 'partial', cause: 'outage', failures: 0 }]);
    isAway = false;
    const before = box.requests.length;
    expect(states(await box.tasks('spawn'))).toEqual({ s1: 'done' });
    expect(box.requests).toHaveLength(before + 1);
  });
});

test('a server that has answered only another project gets five requests', async () => {
  const box = await job((_number, index) => (index > 0 ? { status: 503 } : undefined), { subtasks: 1, each: 1 });
  await box.run();
  expect((await box.run('--fresh', '--project', 'other')).json.subtasks).toMatchObject([
    { state: 'blocked', failures: 5 },
  ]);
  expect(box.requests).toHaveLength(6);
});

test('a source that alone gets a 500 is a gap, and no outage', async () => {
  const box = await job((number) => (number === 3 ? { status: 500 } : undefined), { subtasks: 1 });
  expect((await box.run()).json.gaps).toMatchObject([{ source: expect.stringContaining('3.txt') }]);
  expect(box.requests.filter(({ text }) => text.includes('NOTE 3'))).toHaveLength(4);
});

test.each([
  ['a 429', { status: 429, headers: { 'retry-after-ms': '1' } }],
  ['a 503', { status: 503, headers: { 'retry-after-ms': '1' } }],
])('a source that alone gets %s is a gap, and the others go on', async (_name, refusal) => {
  let refusals = 0;
  // Each later source is answered between two refusals. Only that tells a source's own fault from an outage.
  const reply = async (number) => {
    if (number === 2) return ++refusals && refusal;
    if (number > 2) await until(() => refusals >= number - 1);
  };
  const box = await job(reply, { subtasks: 1, each: 8, model: { parallel: 2 } });
  expect((await box.run()).json.gaps).toMatchObject([{ source: expect.stringContaining('2.txt') }]);
});

test('a server that is overloaded for real work is waited for, though it would answer one word', async () => {
  let refusals = 0;
  const box = await job((number) => (number > 2 && ++refusals <= 6 ? { status: 529 } : undefined), { subtasks: 1 });
  expect((await box.run()).json.complete).toBe(true);
  expect(box.requests.filter(({ text }) => !text.includes('NOTE'))).toEqual([]);
});

test('a call that is paid for and fails is not sent again past a cap', async () => {
  const broken = { content: 'Half', finish: 'error', usage: { prompt_tokens: 900, completion_tokens: 100 } };
  const options = { subtasks: 1, each: 2, plan: { budget: { tokens: 1000 } } };
  const box = await job((number) => (number === 2 ? broken : undefined), options);
  expect((await box.run()).json.subtasks).toMatchObject([{ cause: 'budget' }]);
  expect(box.requests).toHaveLength(2);
});

describe('a rate limit', () => {
  test('fails nothing, even before the first answer', async () => {
    const box = await job(
      (_number, index) => (index < 7 ? { status: 429, headers: { 'retry-after-ms': '10' } } : undefined),
      { subtasks: 1 },
    );
    expect((await box.run()).json.complete).toBe(true);
    expect(box.failures()).toEqual([]);
  });

  test('that is stated holds for all the subtasks together', async () => {
    const times = [];
    const box = await job(() => void times.push(performance.now()), { model: { requests_per_minute: 1200 } });
    await box.plan();
    const started = performance.now();
    await box.tasks('spawn', '--yes');
    expect(times).toHaveLength(12);
    expect(times.at(-1) - started).toBeGreaterThan(11 * 50);
  });

  test('holds every subtask for the wait that one was told', async () => {
    const limiter = fixedWindow(6, 1000);
    const first = { at: undefined };
    const box = await job(() => {
      first.at ??= performance.now();
      const waitMs = limiter(performance.now() - first.at);
      return waitMs ? { status: 429, headers: { 'retry-after-ms': String(Math.ceil(waitMs)) } } : undefined;
    });
    expect((await box.run()).json.complete).toBe(true);
    // At worst each source that was left is refused once.
    expect(box.requests.length).toBeLessThanOrEqual(12 + 6);
    expect(box.failures()).toEqual([]);
  });
});

describe('time limits', () => {
  test("leave out the time in a one-slot server's queue", async () => {
    let slot = Promise.resolve();
    const reply = () => {
      slot = slot.then(() => sleep(150));
      return slot;
    };
    const box = await job(reply, { subtasks: 1, each: 17, model: { timeout_seconds: 1.5 } });
    expect((await box.run()).json.complete).toBe(true);
    expect(box.requests).toHaveLength(17);
  });

  test("of the hop leave out a call's silence", async () => {
    const options = { subtasks: 1, each: 2, subtask: { timeout_seconds: 1.5 }, model: { stall_seconds: 0.1 } };
    const box = await job((number, index) => (number === 2 ? sleep(index < 5 ? 9000 : 0) : undefined), options);
    expect((await box.run()).json.complete).toBe(true);
    expect(box.journal('s1').filter(({ type }) => type === 'hop_stop')).toEqual([]);
  });

  test('end a call that is never answered, and it is sent again', async () => {
    const box = await job((_number, index) => (index === 1 ? hang() : undefined), {
      subtasks: 1,
      each: 2,
      model: { timeout_seconds: 0.5 },
    });
    expect((await box.run()).json.complete).toBe(true);
    expect(box.failures()).toEqual([]);
  });
});

test('retry --all takes what is blocked or has gaps, and leaves what needs a decision', async () => {
  let isBroken = true;
  const reply = (number) =>
    isBroken && number <= 4
      ? { status: 401 }
      : isBroken && number === 6
        ? { status: 400, body: 'content_filter' }
        : undefined;
  const box = await job(reply, { subtasks: 5, each: 2 });
  await box.plan();
  await box.tasks('stop', 's5');
  const stuck = await box.cli(['tasks', 'spawn', '--yes']);
  expect(stuck.stdout).toMatch(/To try them all again: .* tasks retry --all job/);
  isBroken = false;
  const { stdout } = await box.cli(['tasks', 'retry', '--all']);
  expect(stdout).toMatch(
    /^To be tried again: s1, s2, s3\nLeft for you to decide on, .*: s5\nTo go on: .*tasks spawn job/,
  );
  expect(states(await box.tasks('spawn'))).toEqual({ s1: 'done', s2: 'done', s3: 'done', s4: 'done', s5: 'partial' });
  expect((await box.tasks('retry', '--all', 'job')).json).toMatchObject({ retried: [], left: [{ name: 's5' }] });
  expect(await box.cli(['tasks', 'retry'])).toMatchObject({ code: 2, stderr: expect.stringContaining('--all') });
});

test('two models on two servers each get their own calls, and only their own key', async () => {
  const strong = await modelServer(() => '{"score": 90, "reason": "Fine."}');
  const settings = { models: { strong: { name: 'big', base_url: strong.url } }, roles: { review: 'strong' } };
  const box = await job(() => undefined, { subtasks: 1, each: 2, settings, subtask: { acceptance: ['It is tidy'] } });
  expect((await box.run()).json.complete).toBe(true);
  expect(box.requests.map(({ model }) => model)).toEqual(['scripted', 'scripted']);
  expect(strong.requests.map(({ model, headers }) => [model, headers.authorization])).toEqual([['big', undefined]]);
});

test('a slip in --budget changes nothing, and the hint names the measure', async () => {
  const settings = { prices: { scripted: { input: 1000, output: 1000 } } };
  const box = await job(() => undefined, { subtasks: 1, settings, plan: { budget: { cost: 0.01 } } });
  expect((await box.cli(['tasks', 'run', '--file', 'plan.yaml', '--yes'])).stdout).toContain('--budget cost=AMOUNT');
  const slip = await box.cli(['tasks', 'spawn', '--budget', '5']);
  expect([slip.code, slip.stderr]).toEqual([2, expect.stringContaining('5 tokens is too little')]);
  expect((await box.tasks('spawn', '--budget', '$5')).code).toBe(0);
});
