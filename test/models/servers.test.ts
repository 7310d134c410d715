import dns from 'node:dns';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Throttled, UnusableReply } from '../../src/models/model.js';
import { statedWindow } from '../../src/models/server-faults.js';
import { waitNamedIn } from '../../src/models/waits.js';
import { board } from '../support/board.js';
import { APIS, modelServer } from '../support/model-server.js';
import { after, HELLO, modelAt, refusal, scripted, TOOLS } from './rig.js';

const faultOf = async (reply, settings = {}) =>
  (await scripted([reply], settings)).model.complete(HELLO).catch((error) => error);
const LOOK = { calls: [{ name: 'look' }] };

describe('OpenAI', () => {
  const noTools = refusal(400, {
    message:
      "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
    param: 'reasoning_effort',
  });
  const current = ({ tools, reasoning_effort }) => (tools && reasoning_effort !== 'none' ? noTools : 'Hi');

  test('over Chat Completions, only requests with tools go without thinking', async () => {
    const { model, requests } = await scripted(current);
    for (const tools of [TOOLS, TOOLS, undefined]) await model.complete({ ...HELLO, tools });
    expect(requests.map((one) => one.reasoning_effort)).toEqual([undefined, 'none', 'none', undefined]);
  });

  test('an effort that the user has set stays, and the fault names the other protocol', async () => {
    const { model } = await scripted([current], { extra_body: { reasoning_effort: 'high' } });
    const fault = { kind: 'permanent', message: expect.stringContaining('Set model.api to responses') };
    await expect(model.complete({ ...HELLO, tools: TOOLS })).rejects.toMatchObject(fault);
  });

  test('a 400 for a limit that thinking used up is a reply that is cut off', async () => {
    const reached = refusal(400, 'Could not finish the message because max_tokens or model output limit was reached.');
    const reply = await (await scripted([reached])).model.complete({ ...HELLO, maxTokens: 16 });
    expect(reply).toMatchObject({ text: '', isCutOff: true, usage: { output: 16, isEstimate: true } });
  });

  test('Responses stores nothing, asks for the reasoning, and keeps a conversation under one cache key', async () => {
    const { model, requests } = await scripted([{ ...LOOK, thinking: 'Hm.' }, 'Ok'], { api: 'responses' });
    await model.complete(after(await model.complete({ ...HELLO, tools: TOOLS, maxTokens: 1 })));
    const [first, second] = requests.map(({ raw }) => raw);
    expect(first).toMatchObject({ store: false, include: ['reasoning.encrypted_content'], max_output_tokens: 16 });
    expect([first.prompt_cache_key.length, first.tools[0].strict]).toEqual([16, false]);
    expect(second.prompt_cache_key).toBe(first.prompt_cache_key);
    expect(second.input.map(({ type }) => type)).toEqual([
      'message',
      'reasoning',
      'function_call',
      'function_call_output',
    ]);
  });
});

test.each([
  [
    'xAI',
    { completion_tokens: 5, total_tokens: 905, completion_tokens_details: { reasoning_tokens: 800 } },
    { output: 805, thinking: 800 },
  ],
  ['Gemini', { completion_tokens: 5, total_tokens: 905 }, { output: 805, thinking: 800 }],
  [
    'OpenAI',
    { completion_tokens: 805, total_tokens: 905, completion_tokens_details: { reasoning_tokens: 800 } },
    { output: 805, thinking: 800 },
  ],
  [
    'DeepSeek',
    { completion_tokens: 5, prompt_cache_hit_tokens: 64, prompt_cache_miss_tokens: 36 },
    { output: 5, cachedInput: 64 },
  ],
  [
    'a server that counts its cache apart',
    { completion_tokens: 5, total_tokens: 605, cached_tokens: 500 },
    { input: 600, output: 5, cachedInput: 500 },
  ],
  ['OpenRouter, for a free model', { completion_tokens: 5, cost: 0 }, { output: 5, cost: 0 }],
  [
    'OpenRouter, with an own key',
    { completion_tokens: 5, cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } },
    { output: 5, cost: 5.25 },
  ],
])('reads the usage of %s', async (_name, usage, expected) => {
  const { model } = await scripted([{ content: 'Hi', usage: { prompt_tokens: 100, ...usage } }]);
  expect((await model.complete(HELLO)).usage).toEqual({ input: 100, ...expected });
});

test("OpenRouter's real error is the one that is shown and judged", async () => {
  const raw = JSON.stringify({ error: { message: 'prompt is too long: 210000 tokens' } });
  const fault = await faultOf(refusal(400, { code: 400, message: 'Provider returned error', metadata: { raw } }));
  expect([fault.kind, fault.message]).toEqual([
    'too_long',
    expect.stringContaining('"prompt is too long: 210000 tokens"'),
  ]);
});

test('vLLM gets its reasoning back, and a server that refuses the field does not', async () => {
  const { model, requests } = await scripted([
    { ...LOOK, message: { reasoning: 'Hm.' } },
    'Ok',
    refusal(400, "property 'reasoning' is unsupported"),
    'Ok',
    'Ok',
  ]);
  const next = after(await model.complete(HELLO));
  for (let turn = 0; turn < 3; turn++) await model.complete(next);
  expect(requests.slice(1).map(({ messages }) => messages[1].reasoning)).toEqual(['Hm.', 'Hm.', undefined, undefined]);
});

describe("Ollama's silent cut", () => {
  const words = 'The walkers crossed the moor. '.repeat(3000);
  const user = (content) => ({ role: 'user', content });
  const history = [user(words), { role: 'assistant', content: 'So.' }, user('And?')];
  const outcomeOf = async (messages, usage) =>
    (await scripted([{ content: 'Hi', usage: { completion_tokens: 1, ...usage } }])).model
      .complete({ messages })
      .catch((error) => error);

  test.each([
    ['English', [user(words)], 4096],
    ['Chinese', [user('他们穿过荒原，在溪边休息。'.repeat(2000))], 2050],
    ['a conversation', history, 4096],
  ])('of %s is a paid too_long that names the window', async (_name, messages, count) => {
    const fault = await outcomeOf(messages, { prompt_tokens: count });
    expect([fault instanceof UnusableReply, fault.kind, fault.usage.input, statedWindow(fault)]).toEqual([
      true,
      'too_long',
      count,
      count,
    ]);
  });

  test('of a little is seen once a large cut has shown the window', async () => {
    const { model } = await scripted(() => ({ content: 'Hi', usage: { prompt_tokens: 4096, completion_tokens: 1 } }));
    for (const text of [words, words.slice(0, 20_000)])
      await expect(model.complete({ messages: [user(text)] })).rejects.toMatchObject({ kind: 'too_long' });
  });

  test.each([
    [
      'text that takes few tokens',
      [user(`| a ${' '.repeat(60)}|${'-'.repeat(60)}|\n`.repeat(800))],
      { prompt_tokens: 4096 },
    ],
    ['a count without the cached turns', history, { prompt_tokens: 3000 }],
    ['a count without the cached prompt', [user(words)], { prompt_tokens: 12 }],
    ['a count beside a stated cache', [user(words)], { prompt_tokens: 4096, cached_tokens: 4000 }],
  ])('is not seen in %s', async (_name, messages, usage) => {
    expect(await outcomeOf(messages, usage)).toMatchObject({ text: 'Hi' });
  });
});

describe('throttles', () => {
  const QUOTA = 'You exceeded your current quota, please check your plan and billing details.';
  test.each([
    [
      'DashScope',
      { error: { code: 'insufficient_quota', message: `${QUOTA} See https://help.example/error-code#token-limit` } },
      undefined,
    ],
    ['Gemini', [{ error: { code: 429, message: QUOTA, details: [{ retryDelay: '55s' }] } }], 55_000],
  ])("%s's is one, though worded as a spent quota", async (_name, body, waitMs) => {
    const fault = await faultOf({ status: 429, body });
    expect([fault instanceof Throttled, fault.retryAfterMs]).toEqual([true, waitMs]);
  });

  test.each([
    ['Please try again in 1m2.5s. Visit', 62_500],
    ['Please try again in 340ms.', 340],
    ['Please retry after 20 seconds.', 20_000],
    ['Please wait 2 minutes before retrying', 120_000],
    ['Try again in 7h12m0s', 3_600_000],
    ['{\\"retryDelay\\": \\"26s\\"}', 26_000],
    ['请求过于频繁，请在 30 秒后重试', 30_000],
    ['请1分钟后再试', 60_000],
    ['请等待5秒', 5000],
    ['Limit: 30 requests in 60 seconds. Try again in 2 more steps.', undefined],
  ])('%s names a wait of %s ms', (text, waitMs) => {
    expect(waitNamedIn(text)).toBe(waitMs);
  });
});

test("llama.cpp's Responses are cut off when they fill the limit or the window, though they say completed", async () => {
  const reply = { content: 'One, two', usage: { prompt_tokens: 984, completion_tokens: 16 } };
  const isCutOff = async (context_tokens, maxTokens) =>
    (await (await scripted([reply], { api: 'responses', context_tokens })).model.complete({ ...HELLO, maxTokens }))
      .isCutOff;
  expect([await isCutOff(2000, 16), await isCutOff(1000, undefined), await isCutOff(2000, 17)]).toEqual([
    true,
    true,
    false,
  ]);
});

test('a model that answers only in a stream works, and says so if that is turned off', async () => {
  const qwen = ({ stream }) => (stream ? 'Hi' : refusal(400, 'This model only support stream mode'));
  expect(await faultOf(qwen)).toMatchObject({ text: 'Hi' });
  expect((await faultOf(qwen, { stream: false })).message).toContain('Remove model.stream');
});

describe('Anthropic', () => {
  const api = 'anthropic';
  const marked = ({ raw }) =>
    [...(raw.system ?? []), ...raw.messages.flatMap(({ content }) => content)]
      .filter((one) => one.cache_control)
      .map((one) => one.text ?? one.type);

  test('the limit that it demands fits the model and a thinking budget', async () => {
    const tooHigh = refusal(400, 'max_tokens: 34000 > 8192, which is the maximum allowed number of output tokens');
    const extra_body = { thinking: { type: 'enabled', budget_tokens: 2000 } };
    const { model, requests } = await scripted([tooHigh, 'Hi', 'Hi'], { api, extra_body });
    for (const maxTokens of [undefined, 16]) await model.complete({ ...HELLO, maxTokens });
    expect(requests.map((one) => one.max_tokens)).toEqual([34_000, 8192, 2016]);
  });

  test('thinking goes back in its order, redacted blocks too', async () => {
    const use = (id) => ({ type: 'tool_use', id, name: 'look', input: { at: id } });
    const content = [
      { type: 'thinking', thinking: '', signature: 's' },
      use('a'),
      { type: 'redacted_thinking', data: 'xyz' },
      use('b'),
    ];
    const events = [
      ...content.map((content_block, index) => ({ type: 'content_block_start', index, content_block })),
      { type: 'message_stop' },
    ];
    const { model, requests } = await scripted([{ events }, 'Ok'], { api });
    await model.complete(after(await model.complete(HELLO)));
    expect(requests[1].raw.messages.slice(1)).toMatchObject([
      { content },
      { content: [{ tool_use_id: 'a' }, { tool_use_id: 'b' }] },
    ]);
  });

  test("an agent's conversation and a large shared start are marked for the cache, and nothing else", async () => {
    const { model, requests } = await scripted(() => LOOK, { api });
    const rules = `${'Follow this rule. '.repeat(400)}\n\n`;
    const ask = (content) => model.complete({ messages: [{ role: 'user', content }] });
    const next = after(await ask('Short.\n\nOne'));
    for (const text of ['Short.\n\nTwo', `${rules}Source 1`, `${rules}Source 2`, `${rules}Source 3`]) await ask(text);
    await model.complete({ ...next, messages: [{ role: 'system', content: 'Be brief.' }, ...next.messages] });
    expect(requests.map(marked)).toEqual([[], [], [], [rules], [rules], ['Be brief.', 'tool_result']]);
    expect(requests[4].text).toBe(`${rules}Source 3`);
  });
});

describe.each(APIS)('over %s', (api) => {
  test('a schema that is refused goes into the prompt', async () => {
    const field = { chat: 'response_format', responses: 'text.format', anthropic: 'output_config' }[api];
    const { model, requests } = await scripted([refusal(400, `${field}: not permitted`), '{}'], { api });
    await model.complete({ ...HELLO, schema: { type: 'object', properties: { bird: { type: 'string' } } } });
    expect(requests[1].response_format).toBeUndefined();
    expect(requests[1].text).toContain('"bird"');
  });

  test('extra_body is merged at every depth, and null removes a field', async () => {
    const [outer, inner] = {
      chat: ['response_format', 'type'],
      responses: ['text', 'format'],
      anthropic: ['output_config', 'format'],
    }[api];
    const extra_body = { [outer]: { effort: 'low' }, temperature: null, provider: { order: ['a'], sort: null } };
    const { model, requests } = await scripted(['{}'], { api, extra_body });
    await model.complete({ ...HELLO, temperature: 0, schema: { type: 'object' } });
    const { raw } = requests[0];
    expect([Object.keys(raw[outer]), raw.provider, 'temperature' in raw]).toEqual([
      expect.arrayContaining([inner, 'effort']),
      { order: ['a'] },
      false,
    ]);
  });
});

test('a parameter that an error only happens to name is sent again next time', async () => {
  const echo = refusal(400, "Bad message in {'stream': True}");
  const { model, requests } = await scripted([echo, echo, 'Hi']);
  await expect(model.complete(HELLO)).rejects.toThrow('Bad message');
  await model.complete(HELLO);
  expect(requests.map(({ stream }) => stream)).toEqual([true, false, true]);
});

describe('proxies', () => {
  // The scripted server plays the proxy: it is then asked for a whole address, not for a path.
  const FAR = { OPENAI_BASE_URL: 'http://model.invalid/v1', OPENCLAW_MODEL: 'far' };

  test.each([
    ['chat', 'HTTP_PROXY', 'http://'],
    ['responses', 'http_proxy', ''],
    ['anthropic', 'HTTP_PROXY', 'http://me:pw@'],
  ])('over %s, %s is used', async (api, variable, start) => {
    const proxy = await modelServer(['Hi']);
    await modelAt({ ...FAR, [variable]: start + new URL(proxy.url).host }, { api }).complete(HELLO);
    expect(proxy.requests[0].url).toMatch(/^http:\/\/model\.invalid\/v1\//);
    expect(proxy.requests[0].headers['proxy-authorization']).toBe(start.includes('@') ? 'Basic bWU6cHc=' : undefined);
  });

  test('loopback and the hosts in NO_PROXY are reached directly', async () => {
    const [proxy, server] = [await modelServer([]), await modelServer(['Hi', 'Hi'])];
    const lookup = vi
      .spyOn(dns, 'lookup')
      .mockImplementation((_host, _options, done) => done(null, [{ address: '127.0.0.1', family: 4 }]));
    onTestFinished(() => lookup.mockRestore());
    const env = { ...server.env, HTTP_PROXY: new URL(proxy.url).origin, NO_PROXY: 'other,.invalid' };
    await modelAt(env).complete(HELLO);
    await modelAt({ ...env, OPENAI_BASE_URL: server.url.replace('127.0.0.1', 'model.invalid') }).complete(HELLO);
  });

  test('https asks HTTPS_PROXY for a tunnel, and a failure names the variable', async () => {
    const proxy = await modelServer([]);
    const env = { ...FAR, OPENAI_BASE_URL: 'https://model.invalid/v1' };
    await expect(modelAt({ ...env, HTTPS_PROXY: new URL(proxy.url).origin }).complete(HELLO)).rejects.toThrow(
      /HTTPS_PROXY names a proxy/,
    );
    await expect(modelAt({ ...env, https_proxy: 'http://[' }).complete(HELLO)).rejects.toThrow(
      /^https_proxy is not the address/,
    );
  });

  test('a subagent uses the proxy too', async () => {
    const proxy = await modelServer(() => '- Heron');
    const env = { ...FAR, HTTP_PROXY: new URL(proxy.url).origin };
    const box = board([{ name: 'birds', skill: 'extract', sources: ['a.md'] }], { env, files: { 'a.md': 'A Heron.' } });
    await box.run();
    expect(box.dataText('birds')).toContain('Heron');
  });
});
