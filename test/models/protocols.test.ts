import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { statedWindow } from '../../src/models/server-faults.js';
import { APIS, hang, modelServer } from '../support/model-server.js';
import { HELLO, modelAt, rawServer, refusal, scripted, TOOLS } from './rig.js';

const withCalls = (...tool_calls) => ({ message: { tool_calls } });

test('every protocol, streamed or not, carries the same request and gives the same reply', async () => {
  const usage = {
    prompt_tokens: 100,
    prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 30 },
    completion_tokens: 20,
    completion_tokens_details: { reasoning_tokens: 15 },
    cost: 0.25,
  };
  const calls = [
    { id: 'c2', function: { name: 'look', arguments: '{"at":"鹭 🦦"}' } },
    { id: 'c3', function: { name: 'look' } },
  ];
  const server = await modelServer(() => ({ content: 'Looking 🦦.', ...withCalls(...calls), usage }));
  const schema = {
    type: 'object',
    properties: { a: { type: 'string' } },
    required: ['a'],
    additionalProperties: false,
  };
  const messages = [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: 'Hello', image: { type: 'image/png', bytes: Buffer.from('png') } },
    { role: 'assistant', content: 'So.', toolCalls: [{ id: 'c1', name: 'look', arguments: '{"at' }] },
    { role: 'tool', callId: 'c1', content: 'Seen.' },
    { role: 'user', content: 'Go on.' },
  ];
  for (const api of APIS)
    for (const stream of [undefined, false]) {
      const model = modelAt(server.env, { api, stream });
      expect(await model.complete({ messages, tools: TOOLS, schema, maxTokens: 50, temperature: 0 })).toEqual({
        text: 'Looking 🦦.',
        toolCalls: [
          { id: 'c2', name: 'look', arguments: '{"at":"鹭 🦦"}' },
          { id: 'c3', name: 'look', arguments: '{}' },
        ],
        isCutOff: false,
        usage: { input: 100, cachedInput: 60, cacheWrite: 30, output: 20, thinking: 15, cost: 0.25 },
      });
      const [{ messages: seen, tools, response_format }] = server.requests;
      const rule = api === 'anthropic' ? expect.stringMatching(/^Hello.*JSON Schema/s) : 'Hello';
      const asked = { role: 'user', content: [{ text: rule }, seen[1].content[1]] };
      const same = { messages: seen.with(1, asked), tools, response_format, max_tokens: 50, temperature: 0 };
      expect(server.requests.at(-1)).toMatchObject({ api, stream: stream ?? true, ...same });
    }
  expect(server.requests[0].messages[1].content[1].image_url.url).toBe('data:image/png;base64,cG5n');
  expect(server.requests[0].response_format.json_schema.schema).toEqual(schema);
});

describe.each(APIS)('over %s', (api) => {
  const connect = (script, settings = {}, env = {}) => scripted(script, { api, ...settings }, env);
  const faultOf = async (reply) => (await connect([reply])).model.complete(HELLO).catch((error) => error);

  test.each([
    [
      'text and usage',
      { content: 'Hi', usage: { prompt_tokens: 9, completion_tokens: 2 } },
      { text: 'Hi', toolCalls: [], isCutOff: false, usage: { input: 9, output: 2 } },
    ],
    ['no usage', { content: 'Hi', usage: null }, { usage: { input: 8, output: 1, isEstimate: true } }],
    [
      'usage of zero',
      { content: 'Hi', usage: { prompt_tokens: 0, completion_tokens: 0 } },
      { usage: { input: 8, isEstimate: true } },
    ],
    ['a null list of calls', { finish: 'tool_calls', message: { tool_calls: null } }, { text: '', toolCalls: [] }],
    [
      'a call with finish reason stop',
      { calls: [{ name: 'look' }], finish: 'stop' },
      { toolCalls: [{ name: 'look' }] },
    ],
    [
      'arguments as an object',
      withCalls({ type: 'function', function: { name: 'look', arguments: { at: 1 } } }),
      { toolCalls: [{ arguments: '{"at":1}' }] },
    ],
    ['empty arguments', { calls: [{ name: 'look', args: '' }] }, { toolCalls: [{ arguments: '{}' }] }],
    ['malformed arguments', { calls: [{ name: 'look', args: '{"at' }] }, { toolCalls: [{ arguments: '{"at' }] }],
    ['a call with no function', withCalls({ id: 'a', type: 'function' }), { toolCalls: [{ name: 'unnamed' }] }],
    ['content in parts', { content: [{ type: 'thinking' }, { type: 'text', text: 'Hi' }] }, { text: 'Hi' }],
    ['a cut-off reply', { content: 'Hi th', finish: 'length' }, { text: 'Hi th', isCutOff: true }],
    [
      'a leading think block',
      '\n<think>{"a":0}</think>\n{"a":"<think>x</think>"}',
      { text: '{"a":"<think>x</think>"}' },
    ],
    ['JSON that quotes the tags', '{"a":"<think>x</think>\\n\\n"}', { text: '{"a":"<think>x</think>\\n\\n"}' }],
    [
      'a think block further on',
      'Like so:\n<think>\nx\n</think>\n\nOK',
      { text: 'Like so:\n<think>\nx\n</think>\n\nOK' },
    ],
    ['a think block that the template opened', 'Let me see.\n</think>\n\nHi', { text: 'Hi' }],
    ['the same, ended within a line', 'Let me see.</think>Hi', { text: 'Hi' }],
    ['a closing tag in backticks', 'It ends at `</think>`.', { text: 'It ends at `</think>`.' }],
    ['a think block that never ends', { content: '<think>Let me', finish: 'length' }, { text: '', isCutOff: true }],
  ])('reads %s', async (_name, reply, expected) => {
    expect(await (await connect([reply])).model.complete(HELLO)).toMatchObject(expected);
  });

  test('gives every call an id of its own', async () => {
    const look = (id) => ({ id, type: 'function', function: { name: 'look', arguments: '{}' } });
    const { model } = await connect([withCalls(look(undefined), look(''), look('new'), look('new'), look('old'))]);
    const { toolCalls } = await model.complete({
      messages: [...HELLO.messages, { role: 'tool', callId: 'old', content: 'x' }],
    });
    expect(new Set(['old', '', undefined, ...toolCalls.map((call) => call.id)]).size).toBe(8);
    expect(toolCalls[2].id).toBe('new');
  });

  test.each([
    [
      'a wrong key',
      refusal(401, 'Incorrect API key provided: sk-test-0123456789'),
      'permanent',
      /\[redacted\].*Check the key in OPENAI_API_KEY/,
    ],
    ['no balance', refusal(402, 'Insufficient Balance'), 'permanent', /Add credit/],
    ['no access', refusal(403, 'Country not supported'), 'permanent', /may use scripted/],
    [
      'an unknown model',
      { status: 404, body: { error: 'model "scripted" not found' } },
      'permanent',
      /not found.*OPENCLAW_MODEL.*\/v1/,
    ],
    ['an unknown model as a 400', refusal(400, 'Model Not Exist'), 'permanent', /OPENCLAW_MODEL/],
    ['a spent quota', refusal(429, { code: 'insufficient_quota' }, { 'retry-after': '1' }), 'permanent', /Add credit/],
    [
      'a rate limit that links to billing',
      refusal(429, 'Rate limit reached. Upgrade at /settings/billing'),
      'network',
      /rate limit/,
    ],
    [
      'a limit per minute worded as a quota',
      { status: 429, body: [{ error: { message: 'You exceeded your current quota. Please retry in 9s.' } }] },
      'network',
      /"You exceeded/,
    ],
    [
      'a request larger than the rate limit',
      refusal(429, 'Request too large for scripted on tokens per min'),
      'too_long',
      /context_tokens/,
    ],
    ['no tools in the model', refusal(400, 'library/gemma:2b does not support tools'), 'permanent', /needs tool calls/],
    ['no tools in llama.cpp', refusal(500, 'tools param requires --jinja flag'), 'permanent', /needs tool calls/],
    [
      'no tools in vLLM',
      { status: 400, body: { object: 'error', message: '"auto" tool choice requires --enable-auto-tool-choice' } },
      'permanent',
      /needs tool calls/,
    ],
    ['a server error', refusal(500, 'boom'), 'network', /500: "boom"/],
    ['a model that is loading', refusal(503, 'Loading model'), 'network', /Loading model/],
    ['a request time-out', refusal(408, 'slow'), 'network', /408/],
    ['any other bad request', { status: 422, body: { detail: 'bad field' } }, 'other', /"bad field"/],
    ['an error inside a 200', refusal(200, { code: 502, message: 'upstream' }), 'network', /502: "upstream"/],
    [
      'a wrong path answered with 200',
      { status: 200, body: { error: 'Unexpected endpoint or method.' } },
      'permanent',
      /ends in \/v1/,
    ],
    ['another API', { status: 200, body: { models: [] } }, 'permanent', /other than a completion/],
    ['no choices', { status: 200, body: { choices: [] } }, 'other', /other than a completion/],
    ['null choices', { status: 200, body: { choices: null } }, 'other', /other than a completion/],
    ['a choice with no message', { status: 200, body: { choices: [{}] } }, 'other', /other than a completion/],
    ['a refusal', { message: { refusal: 'I cannot.' } }, 'other', /declined.*I cannot/],
    ['a filtered reply', { content: 'Half', finish: 'content_filter' }, 'other', /declined/],
  ])('after one request, reports %s', async (_name, reply, kind, message) => {
    expect(await faultOf(reply)).toMatchObject({ name: 'Fault', kind, message: expect.stringMatching(message) });
  });

  test.each([
    ['OpenAI', refusal(400, { code: 'context_length_exceeded', message: 'Your input is over the limit.' }), undefined],
    [
      'DeepSeek',
      refusal(400, "This model's maximum context length is 65536 tokens. However, you requested 70000 tokens"),
      65_536,
    ],
    [
      'vLLM',
      {
        status: 400,
        body: { object: 'error', message: 'The prompt (length 9000) is longer than the maximum model length of 8192.' },
      },
      8192,
    ],
    [
      'an older vLLM',
      { status: 400, body: { object: 'error', message: 'max_tokens must be at least 1, got -186.' } },
      undefined,
    ],
    [
      'llama.cpp',
      refusal(400, 'request (9000 tokens) exceeds the available context size (4096 tokens), try increasing it'),
      4096,
    ],
    ['llama.cpp in mid-reply', refusal(500, 'Context size has been exceeded.'), undefined],
    ['Ollama', refusal(400, 'the input length exceeds the context length'), undefined],
    [
      'LM Studio',
      { status: 400, body: { error: 'The model is loaded with context length of only 4096 tokens' } },
      4096,
    ],
    ['Anthropic', refusal(400, 'prompt is too long: 210000 tokens > 200000 maximum'), undefined],
    ['a proxy', { status: 413 }, undefined],
    ['a gateway, inside a 200', refusal(200, 'The maximum context length is 8000 tokens'), 8000],
  ])('knows how %s says that the context is too long', async (_name, reply, window) => {
    const fault = await faultOf(reply);
    expect([fault.kind, statedWindow(fault)]).toEqual(['too_long', window]);
  });

  test.each([
    [{ 'retry-after': '7' }, 7000],
    [{ 'retry-after': '0' }, 0],
    [{ 'retry-after-ms': '250', 'retry-after': '1' }, 250],
    [{ 'retry-after': 'Wed, 21 Oct 2015 07:28:00 GMT' }, 0],
    [{ 'retry-after': 'Wed, 21 Oct 2915 07:28:00 GMT' }, 3_600_000],
    [{ 'retry-after': 'soon' }, undefined],
    [{}, undefined],
  ])('reads the wait in %j', async (headers, retryAfterMs) => {
    expect(await faultOf(refusal(429, 'Slow down', headers))).toMatchObject({ kind: 'network', retryAfterMs });
  });

  const JSON_TYPE = { 'content-type': 'application/json' };
  test.each([
    [
      'a web page',
      (out) => out.writeHead(200, { 'content-type': 'text/html' }).end('<html>"error"</html>'),
      'permanent',
    ],
    ["a proxy's error page", (out) => out.writeHead(502).end('<html>Bad Gateway</html>'), 'network'],
    ['an empty body', (out) => out.writeHead(200, { ...JSON_TYPE, 'content-length': 0 }).end(), 'network'],
    ['half a body', (out) => out.writeHead(200, JSON_TYPE).end('{"choices": [{'), 'network'],
    ['a dropped connection', (out) => out.destroy(), 'network'],
  ])('reports %s', async (_name, answer, kind) => {
    const { env } = await rawServer(answer);
    await expect(modelAt(env, { api }).complete(HELLO)).rejects.toMatchObject({ kind });
  });

  test('reads a completion that is not labelled as JSON', async () => {
    const content = [{ type: 'text', text: 'Hi' }];
    const whole = {
      chat: { choices: [{ message: { content } }] },
      responses: { output: [{ type: 'message', content }] },
      anthropic: { content },
    }[api];
    const { env } = await rawServer((out) => out.end(JSON.stringify(whole)));
    expect(await modelAt(env, { api }).complete(HELLO)).toMatchObject({ text: 'Hi' });
  });

  test('follows a redirect, and keeps the key from the other server', async () => {
    const { url, requests } = await modelServer(['Hi']);
    const { env } = await rawServer((out, asked) =>
      out.writeHead(307, { location: new URL(asked.url, url).href }).end(),
    );
    const model = modelAt({ ...env, OPENAI_API_KEY: 'mine' }, { api });
    expect(await model.complete(HELLO)).toMatchObject({ text: 'Hi' });
    expect(requests[0].text).toBe('Hello');
    expect(JSON.stringify(requests[0].headers)).not.toContain('mine');
  });

  test("sends the headers that OpenAI's variables name", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('OPENAI_ORG_ID', 'org').stubEnv('OPENAI_PROJECT_ID', 'proj');
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'X-Title: A: b\r\nX-Team : c');
    const { model, requests } = await connect(['Hi']);
    await model.complete(HELLO);
    const expected = { 'openai-organization': 'org', 'openai-project': 'proj', 'x-title': 'A: b', 'x-team': 'c' };
    expect(requests[0].headers).toMatchObject(expected);
  });

  test.each([
    [{ message: { refusal: 'I cannot.' } }, 'input'],
    [{ content: 'Half', finish: 'content_filter' }, 'input'],
    [refusal(400, 'The prompt was flagged by the content filter'), 'input'],
    [refusal(429, 'Slow down'), 'server'],
    [refusal(503, 'Loading model'), 'server'],
    [refusal(500, 'boom'), undefined],
  ])('blames %j on %s', async (reply, blame) => {
    expect((await faultOf(reply)).blame).toBe(blame);
  });

  test('names a server that is not running', async () => {
    const { server, env } = await rawServer(() => {});
    await new Promise((resolve) => server.close(resolve));
    const message = expect.stringMatching(/127\.0\.0\.1.*ECONNREFUSED.*is running/);
    await expect(modelAt(env, { api }).complete(HELLO)).rejects.toMatchObject({ kind: 'network', message });
  });

  test("an abort throws the caller's own reason", async () => {
    const stop = new AbortController();
    const reason = new Error('stopped');
    const { model } = await connect([() => stop.abort(reason) ?? hang()]);
    await expect(model.complete({ ...HELLO, signal: stop.signal })).rejects.toBe(reason);
  });

  test('sends the key that api_key_env names, and with that variable unset none at all', async () => {
    const named = await connect(['Hi'], { api_key_env: 'MY_KEY' }, { MY_KEY: 'mine\r\n' });
    const unset = await connect([refusal(401, 'Who?')], { api_key_env: 'MY_KEY' });
    await named.model.complete(HELLO);
    await expect(unset.model.complete(HELLO)).rejects.toThrow('The server wants a key. Set MY_KEY.');
    expect([named, unset].map(({ requests }) => requests[0].headers.authorization)).toEqual(['Bearer mine', undefined]);
  });

  test('a key that no header can hold is named as the fault, and not shown', async () => {
    const { model } = await connect([], {}, { OPENAI_API_KEY: '“sk-pasted”' });
    const fault = await model.complete(HELLO).catch((error) => error);
    expect(fault).toMatchObject({ kind: 'permanent', message: expect.stringContaining('OPENAI_API_KEY') });
    expect(fault.message).not.toContain('pasted');
  });
});

describe('Chat Completions', () => {
  test('sends back what servers demand, and nothing that they choke on', async () => {
    const signed = {
      id: 'a',
      type: 'function',
      function: { name: 'look', arguments: '{"at' },
      extra_content: { signature: 's' },
    };
    const { model, requests } = await scripted([{ message: { tool_calls: [signed] } }, 'Ok', 'Ok']);
    const { text, toolCalls, reasoning } = await model.complete(HELLO);
    const turn = { role: 'assistant', content: text, toolCalls, reasoning };
    await model.complete({ messages: [turn], tools: [] });
    await model.complete({ messages: [{ ...turn, reasoning: 'Deep.' }, turn] });
    expect(requests[1].messages).toEqual([
      { role: 'assistant', content: '', tool_calls: [{ ...signed, function: { name: 'look', arguments: '{}' } }] },
    ]);
    expect(requests[1]).not.toHaveProperty('tools');
    expect(requests[2].messages.map((message) => message.reasoning_content)).toEqual(['Deep.', '']);
  });

  test('does without a parameter that the model refuses, and remembers', async () => {
    const { model, requests } = await scripted([
      refusal(
        400,
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      ),
      refusal(400, "Unsupported value: 'temperature' does not support 0 with this model."),
      'One',
      'Two',
    ]);
    for (const text of ['One', 'Two'])
      expect(await model.complete({ ...HELLO, maxTokens: 9, temperature: 0 })).toMatchObject({ text });
    expect(requests.map((one) => [one.max_tokens, one.max_completion_tokens, one.temperature])).toEqual([
      [9, undefined, 0],
      [undefined, 9, 0],
      [undefined, 9, undefined],
      [undefined, 9, undefined],
    ]);
  });

  test('leaves out a limit that is above what the model can write, once', async () => {
    const outOfRange = refusal(400, 'Invalid max_tokens value, the valid range of max_tokens is [1, 8192]');
    const { model, requests } = await scripted([outOfRange, outOfRange, 'Hi']);
    await expect(model.complete({ ...HELLO, maxTokens: 20_000 })).rejects.toMatchObject({ kind: 'other' });
    await model.complete({ ...HELLO, maxTokens: 100 });
    expect(requests.map((one) => one.max_tokens)).toEqual([20_000, undefined, 100]);
  });

  test('an empty reasoning_content is kept', async () => {
    const { model } = await scripted([{ content: 'Hi', message: { reasoning_content: '' } }]);
    expect(await model.complete(HELLO)).toMatchObject({ reasoning: '' });
  });

  test('a reply that the server broke off is none', async () => {
    const { model } = await scripted([{ content: 'Half', finish: 'insufficient_system_resource' }]);
    await expect(model.complete(HELLO)).rejects.toMatchObject({ kind: 'network', usage: { output: 4 } });
  });
});
