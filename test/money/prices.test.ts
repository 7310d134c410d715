import { calcPrice, waitForUpdate } from '@pydantic/genai-prices';
import { expect, onTestFinished, test, vi } from 'vitest';
import { describeSpent } from '../../src/board/amounts.js';
import { addCall, NOTHING_SPENT } from '../../src/board/budget.js';
import { listedPrice, listingOf } from '../../src/models/price-table.js';
import { recordOf, servedAs } from '../../src/models/prices.js';
import { windowOf } from '../../src/models/window.js';
import { accountsOf } from '../../src/report/project-spending.js';
import { reportModel } from '../../src/report/report-model.js';
import { parseSettings } from '../../src/workspace/settings.js';
import { sandbox } from '../support/sandbox.js';

const LOCAL = 'http://127.0.0.1:11434/v1';
const USAGE = { input: 1000, cachedInput: 600, cacheWrite: 100, output: 500, thinking: 400 };

function record(written, usage = USAGE, name = undefined) {
  // Twice, as a worker does.
  const settings = parseSettings(JSON.parse(JSON.stringify(parseSettings(written, 'test'))), 'test');
  return { ...recordOf(settings, servedAs(settings, name), usage), window: windowOf(settings.model) };
}

test.each([
  [{ input: 2, cached_input: 0.2, cache_write: 3, output: 10, thinking: 20 }, 600 + 120 + 300 + 1000 + 8000],
  [{ input: 2, output: 10 }, 2000 + 5000],
])('each kind of token is charged at %j', (price, millionths) => {
  expect(record({ model: { name: 'gpt-5' }, prices: { 'gpt-5': price } }, { ...USAGE, cost: 9 })).toMatchObject({
    ...{ input: 1000, cached_input: 600, cache_write: 100, output: 500, thinking: 400 },
    cost: millionths / 1e6,
    is_cost_estimate: undefined,
  });
});

test("a server's own cost goes before the table, and a named model may be priced by that name", () => {
  expect(record({ model: { name: 'gpt-5', base_url: LOCAL } }, { ...USAGE, cost: 9 })).toMatchObject({ cost: 9 });
  const named = { models: { mine: { name: 'gpt-5' } }, prices: { mine: { input: 0, output: 0 } } };
  expect(record(named, USAGE, 'mine').cost).toBe(0);
});

test.each([
  ['gpt-5', undefined, 'exact', 200_000],
  ['gpt-4', undefined, 'exact', 8192],
  ['gpt-4-2031-01-01', undefined, 'estimate', 8192],
  ['claude-sonnet-4-5-20250929', 'https://api.anthropic.com/v1', 'exact', 200_000],
  ['models/gemini-2.5-flash', 'https://generativelanguage.googleapis.com/v1beta/openai', 'exact', 200_000],
  ['anthropic/claude-sonnet-4.5', LOCAL, 'estimate', 200_000],
  ['deepseek-v4-pro', 'https://llm.example.com/v1', 'estimate', 128_000],
  ['deepseek-v4-pro', 'http://192.168.1.9:8000/v1', 'unknown', 128_000],
  ['openai/gpt-oss-120b', LOCAL, 'unknown', 128_000],
  ['claude-sonnet-4-5-distill:8b', LOCAL, 'unknown', 128_000],
  ['constructor', undefined, 'unknown', 128_000],
])('%s at %s has a price that is %s, and a window of %i', (name, base_url, kind, window) => {
  const call = record({ model: { name, base_url } });
  const found = call.cost === undefined ? 'unknown' : call.is_cost_estimate ? 'estimate' : 'exact';
  expect([found, call.window]).toEqual([kind, window]);
});

test("the built table gives the package's own prices, with tiers, hours and dates", async () => {
  const addresses = {
    openai: 'https://api.openai.com/v1',
    anthropic: 'https://api.anthropic.com',
    deepseek: 'https://api.deepseek.com',
    'x-ai': 'https://api.x.ai/v1',
  };
  let compared = 0;
  for (const { id: providerId, models } of (await waitForUpdate()).filter(({ id }) => id in addresses))
    for (const { id } of models)
      for (const [input, time] of [
        [1000, '2025-01-01T20:00Z'],
        [300_000, '2027-01-01T02:00Z'],
      ]) {
        const timestamp = new Date(time);
        const listing = listingOf(id, addresses[providerId]);
        const price = listing?.isExact && listedPrice(listing, input, timestamp);
        if (!price) continue;
        const theirs = calcPrice({ input_tokens: input, output_tokens: 1000 }, id, { providerId, timestamp });
        expect((input * price.input + 1000 * price.output) / 1e6, id).toBeCloseTo(theirs.total_price, 9);
        compared++;
      }
  expect(compared).toBeGreaterThan(200);
});

test.each([
  [[{ cost: 1.5 }], 'en', '1 model call, 10 tokens, $1.50'],
  [[{ cost: 0.00002 }], 'en', '1 model call, 10 tokens, <$0.0001'],
  [[{ cost: 0 }], 'en', '1 model call, 10 tokens'],
  [[{}], 'en', '1 model call, 10 tokens, price unknown'],
  [[{ cost: 1, is_estimate: true }], 'en', '1 model call, ~10 tokens (estimate), ~$1.00 (estimate)'],
  [[{ cost: 1 }, {}], 'en', '2 model calls, 20 tokens, $1.00 + 1 call of unknown price'],
  [[{ cost: 1, is_cost_estimate: true }, {}], 'zh', '2 次模型调用，20 tokens，~$1.00（估算） + 1 次价格未知的调用'],
])('%j is shown in %s as %s', (calls, language, text) => {
  const spent = { ...NOTHING_SPENT };
  for (const call of calls) addCall(spent, { input: 9, output: 1, ...call });
  expect(describeSpent(spent, language)).toBe(text);
});

test('a synthesis that an earlier release paid for keeps its window', () => {
  const { workspace } = sandbox({ 'workspace/orchestrator.yaml': { model: { name: 'gpt-5', base_url: LOCAL } } });
  for (const name of ['OPENAI_BASE_URL', 'OPENCLAW_MODEL']) vi.stubEnv(name, '');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(reportModel(workspace).contextTokens).toBe(200_000);
  accountsOf(workspace, undefined).append({ type: 'aggregate_reply', request: 'a', text: 'Paid', is_cut_off: false });
  expect(reportModel(workspace).contextTokens).toBe(128_000);
});
