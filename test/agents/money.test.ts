import { describe, expect, test } from 'vitest';
import { until } from '../support/sandbox.js';
import { usageOf } from './conversation.js';
import { AGENTS } from './programs.js';
import { agentBoard } from './rig.js';

const turns = (count) => [...Array.from({ length: count }, () => ({ run: 'echo turn' })), { say: '- found' }];
const one = (agent, subtask = {}, options = {}) => agentBoard([{ name: 'a', ...AGENTS[agent], ...subtask }], options);

describe.each(['claude', 'codex'])('%s', (agent) => {
  test('is stopped at a cap on tokens, shows a cost, and goes on in its session under a higher cap', async () => {
    const box = await one(agent, {}, { plan: { budget: { tokens: 30_000 } } });
    box.play({ 'Do a': turns(20) }, usageOf(10_000, 300));
    const [stopped] = (await box.run()).json.subtasks;
    expect(stopped).toMatchObject({ state: 'partial', cause: 'budget', failures: 0, spent: { unpriced_calls: 0 } });
    expect(stopped.spent.cost).toBeGreaterThan(0);
    // The scripted model answers at once, so the next call may end before the stop arrives.
    expect(stopped.spent.tokens).toBeLessThanOrEqual(5 * 10_300);

    const [done] = (await box.run('--budget', '1M')).json.subtasks;
    expect(done.state).toBe('done');
    expect(done.spent.calls).toBeLessThanOrEqual(box.server.requests.length);
    expect(done.spent.calls).toBeGreaterThanOrEqual(21);
    expect(new Set(box.records('a', 'agent_session').map(({ id }) => id)).size).toBe(1);
  });

  test('four at once share a cap on cost', async () => {
    const subtasks = ['a', 'b', 'c', 'd'].map((name) => ({ name, agent, resources: [] }));
    const box = await agentBoard(subtasks, { plan: { budget: { cost: 0.1 } } });
    box.play({ 'Do ': turns(50) }, usageOf(1500, 100));
    const { spent, subtasks: views } = (await box.run('--concurrency', '4')).json;
    expect(views.map(({ cause }) => cause)).toEqual(['budget', 'budget', 'budget', 'budget']);
    expect(spent.cost).toBeLessThan(0.1 + (4 * spent.cost) / spent.calls);
  });

  test.each([
    ['a Retry-After', { 'retry-after': '1200' }, { type: 'rate_limit_error', message: 'Slow down' }],
    ['a usage limit', {}, { type: 'usage_limit_reached', plan_type: 'plus', message: 'Limit' }],
  ])('waits for %s beyond its time-out', async (_name, headers, error) => {
    const box = await limited(agent, 7200, headers, error, { timeout_seconds: 8 });
    box.startRun();
    await until(() => box.server.requests.length > 0 && box.records('a', 'server_wait').length > 0);
    await until(() => box.records('a', 'hop_waited').reduce((sum, { ms }) => sum + ms, 0) > 12_000);
    const { stdout } = await box.cli(['tasks', 'status']);
    expect([stdout, box.records('a', 'verdict'), box.server.requests.length]).toEqual([
      expect.stringContaining('⏳'),
      [],
      1,
    ]);
  });

  test('goes on when a usage limit ends, at no cost of a try', async () => {
    const box = await limited(agent, 8, {}, { type: 'usage_limit_reached', plan_type: 'plus', message: 'Limit' });
    expect((await box.run()).json.subtasks[0]).toMatchObject({ state: 'done', hop: 1 });
    expect([box.server.requests.length, box.records('a', 'server_wait').length]).toEqual([2, 2]);
  });
});

/** Its server answers 429 for some seconds from the first request. */
async function limited(agent, seconds, headers, error, subtask = {}) {
  const isPlan = error.type === 'usage_limit_reached';
  const env = isPlan ? { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'sk-ant-oat01-test' } : {};
  const box = await one(agent, subtask, { env });
  let resets_at = 0;
  const step = () => {
    resets_at ||= Math.ceil(Date.now() / 1000) + seconds;
    if (Date.now() >= resets_at * 1000) return { say: '- found' };
    const ofPlan = {
      ...{ 'anthropic-ratelimit-unified-status': 'rejected', 'anthropic-ratelimit-unified-reset': resets_at },
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      ...{
        'x-codex-primary-used-percent': 100,
        'x-codex-primary-window-minutes': 300,
        'x-codex-primary-reset-at': resets_at,
      },
    };
    return { status: 429, headers: isPlan ? ofPlan : headers, body: { type: 'error', error: { ...error, resets_at } } };
  };
  box.play({ 'Do a': [step] });
  return box;
}

test('40 turns with 130,000 cached tokens each leave room under the default cap', async () => {
  const box = await agentBoard([
    { name: 'a', agent: 'claude' },
    { name: 'b', agent: 'claude', depends_on: ['a'] },
  ]);
  box.play({ 'Do b': turns(0), 'Do a': turns(39) }, usageOf(130_100, 50, 130_000));
  expect((await box.run()).json).toMatchObject({ complete: true, spent: { calls: 41, tokens: 41 * 130_150 } });
});

test("the calls of claude's own subagent are counted once", async () => {
  const box = await one('claude');
  const args = {
    description: 'Look',
    prompt: 'Look around',
    subagent_type: 'general-purpose',
    run_in_background: false,
  };
  box.play({ 'Do a': [{ call: { name: 'Agent', args } }, { say: '- found' }], 'Look around': turns(1) });
  expect((await box.run()).json.spent).toMatchObject({ calls: 4, tokens: 4200 });
});

test("claude's own cost counts where its model has no listed price", async () => {
  const box = await one('claude', { model: 'house-model', budget: { cost: 1 } });
  box.play({ 'Do a': turns(1) });
  const [{ state, spent }] = (await box.run()).json.subtasks;
  expect([state, spent.calls, spent.unpriced_calls, spent.cost > 0]).toEqual(['done', 2, 0, true]);
});

test('claude, resumed, may spend what is left of a cap on cost, though its session has spent more', async () => {
  const box = await one('claude', { budget: { cost: 0.15 }, acceptance: [{ contains: 'again' }] });
  box.play({ 'Do a': [...turns(11), { run: 'echo more' }, { say: '- again' }] }, usageOf(1500, 100));
  expect((await box.run()).json.subtasks[0]).toMatchObject({ state: 'done', hop: 2 });
});

test.each([
  [401, 'authentication_error', { state: 'blocked', hop: 1 }],
  [400, 'invalid_request_error', { state: 'blocked', hop: 2 }],
])('claude gives up on a %i', async (status, type, outcome) => {
  const box = await one('claude', {}, { settings: { breaker: { limit: 2 } }, env: { CLAUDE_CODE_MAX_RETRIES: '1' } });
  box.play({ 'Do a': [{ status, body: { type: 'error', error: { type, message: 'No' } } }] });
  expect((await box.run()).json.subtasks[0]).toMatchObject(outcome);
});
