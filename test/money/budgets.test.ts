import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { retry } from '../../src/operations/tasks/intervene.js';
import { states } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { modelServer } from '../support/model-server.js';
import { quickBoard } from '../support/quick-board.js';
import { until } from '../support/sandbox.js';
import { ticketsJob } from '../support/tickets.js';
import { latch } from '../workers/rig.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

/** A reply of 10,000 tokens costs $1. */
const prices = { scripted: { input: 0, output: 100 }, cheap: { input: 0, output: 1 } };
const reply = (content = '- Uji') => ({ content, usage: { prompt_tokens: 100, completion_tokens: 10_000 } });
const notes = (count, textOf = (_index) => 'Uji') =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`in/${100 + index}.md`, textOf(index)]));
const reader = (name, rest) => ({ name, skill: 'extract', sources: ['in'], resources: [], ...rest });

async function job(subtasks, { budget, files = notes(3), script = () => reply(), settings, plan } = {}) {
  const model = await modelServer(script);
  const box = quickBoard(subtasks, {
    files,
    env: model.env,
    plan: { budget, ...plan },
    settings: { prices, ...settings },
  });
  return { ...box, model, stored: () => box.read('workspace/projects/job.json') };
}

describe('a cap is passed by one call at most', () => {
  const slow = (request) => sleep(30).then(() => reply(request.model === 'scripted' ? '{"score": 90}' : '- Uji'));
  const four = (rest) => ['a', 'b', 'c', 'd'].map((name) => reader(name, rest));

  test.each([
    [{ cost: 0.5 }, 1],
    [{ tokens: 15_000 }, 2],
    [{ cost: 20.5 }, 21],
  ])('by four subagents under %j', async (budget, calls) => {
    const box = await job(four(), { budget, files: notes(8), script: slow });
    await box.run();
    expect(box.model.requests).toHaveLength(calls);
  });

  test('by a dear reviewer of cheap readers, who goes on when the cap is raised', async () => {
    const subtasks = four({ model: 'cheap', acceptance: ['Names tea'] });
    const box = await job(subtasks, { budget: { cost: 1.5 }, files: notes(1), script: slow });
    const first = await box.run();
    expect(Object.values(states(first)).sort()).toEqual(['done', 'done', 'partial', 'partial']);
    expect((await box.run({ budget: { cost: 5 } })).json).toMatchObject({ complete: true, spent: { calls: 8 } });
  });

  test('by a model of unknown price, which goes on once it has one', async () => {
    const box = await job(four(), { settings: { prices: {} } });
    const notices = [];
    const { json } = await box.run({ budget: { cost: 100 }, onNotice: (text) => notices.push(text) });
    expect(notices.join()).toContain('no price for scripted');
    expect(json.report).toContain('1 model call, 10,100 tokens, price unknown');
    box.write('workspace/orchestrator.yaml', { prices });
    expect((await box.run()).json.report).toContain('$11.00 + 1 call of unknown price');
  });
});

describe('--budget', () => {
  test('changes nothing if it is too low or not approved, and frees all that it held if it is neither', async () => {
    const box = await job([reader('a'), reader('b')], { budget: { cost: 1.5 } });
    await cliHere(box, ['tasks', 'plan', '--file', 'plan.yaml']);
    const planned = box.stored();
    const declined = await cliHere(box, ['tasks', 'spawn', '--budget', 'cost=9']);
    expect(declined.stderr).toMatch(/\$9\.00[\s\S]*not saved/);
    expect(box.stored()).toBe(planned);

    await box.run();
    const held = box.stored();
    await expect(retry(box.workspace, 'a', { cost: 1.8 })).rejects.toThrow('nothing was changed');
    expect(box.stored()).toBe(held);
    await retry(box.workspace, 'a', { cost: 9 });
    expect(states(await cliHere(box, ['tasks', 'status', '--json']))).toEqual({ a: 'waiting', b: 'waiting' });
  });

  test('reaches the subagents of a running supervisor', async () => {
    const gate = latch();
    const subtasks = [
      reader('a', { model: 'cheap', budget: { tokens: 5000 } }),
      reader('b', { budget: { tokens: 5000 } }),
    ];
    const script = async ({ model }) => (model === 'cheap' ? reply() : gate.then(() => reply()));
    const box = await job(subtasks, { script });
    let isHeld = false;
    const running = box.run({ onSubtask: ({ cause }) => (isHeld ||= cause === 'budget') });
    await until(() => isHeld && box.model.requests.length === 2);
    for (const name of ['a', 'b']) await retry(box.workspace, name, { tokens: 1e6 });
    gate.open();
    expect((await running).json.subtasks).toMatchObject([
      { state: 'done', hop: 2 },
      { state: 'done', hop: 1 },
    ]);
  });
});

describe('the forecast after a sample', () => {
  const bySize = ({ text }) => ({
    content: '- Uji',
    usage: { prompt_tokens: Math.ceil(text.length / 4), completion_tokens: Math.ceil(text.length / 40) },
  });
  const growing = notes(8, (index) => 'The tea of Uji is well known.\n'.repeat(20 * (index + 1) ** 2));

  test('scales by the size of what is left, and says what limits it and what it leaves out', async () => {
    const box = await job([reader('a'), reader('after', { depends_on: ['a'], sources: ['in/100.md'] })], {
      files: growing,
      script: bySize,
      budget: { cost: 0.1 },
      settings: { model: { requests_per_minute: 6000, tokens_per_minute: 1e9 } },
    });
    const { rest, spent, report } = (await box.run({ sample: 2 })).json;
    expect(rest).toMatchObject({ calls: 6, unmeasured: ['after'], over_budget: { cost: { cap: 0.1 } } });
    expect(report).toMatch(/~6 model calls.*\(estimate\)[\s\S]*after \(not sampled\)[\s\S]*pass the budget of \$0\.10/);
    const whole = (await box.run({ budget: { cost: 9 } })).json;
    expect(whole.rest).toBeUndefined();
    expect(rest.cost / (whole.subtasks[0].spent.cost - spent.cost)).toBeCloseTo(1, 1);
  });

  test('leaves out what an earlier run has done, and allows for a stated rate', async () => {
    const box = await job([reader('a')]);
    await box.run();
    for (const name of ['001', '200']) box.write(`in/${name}.md`, 'Nara');
    box.write('workspace/orchestrator.yaml', { prices, model: { requests_per_minute: 2 } });
    box.write('plan.yaml', {
      ...JSON.parse(box.read('plan.yaml')),
      subtasks: [reader('a', { goal: 'Do a', sources: ['in/*.md'] })],
    });
    const { rest } = (await box.run({ sample: 1 })).json;
    expect(rest).toMatchObject({ calls: 1, cost: expect.closeTo(1, 1), seconds: 30, limit: 'requests_per_minute' });
  });

  test('counts the batches of a table, and gives no cost where there is no price', async () => {
    const box = await ticketsJob(52);
    const { json } = await cliHere(box, ['tasks', 'run', '--file', 'plan.yaml', '--yes', '--sample', '2', '--json']);
    expect(json.rest).toMatchObject({ calls: 9, cost: null, unpriced_calls: 9 });
    const whole = await cliHere(box, ['tasks', 'spawn', '--json']);
    expect(json.rest.tokens / (whole.json.spent.tokens - json.spent.tokens)).toBeCloseTo(1, 1);
  });
});
