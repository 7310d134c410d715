import { describe, expect, test } from 'vitest';
import { Throttled } from '../../src/models/model.js';
import { DIALECTS } from '../support/model-dialects.js';
import { HELLO, modelAt, rawServer, refusal, scripted } from './rig.js';

const COMPLETION = {
  id: 'a',
  choices: [{ message: { content: '一只苍鹭 🦦' }, finish_reason: 'stop' }],
  usage: { prompt_tokens: 9, completion_tokens: 4 },
};
const framed = (events) =>
  events
    .map(
      (event) =>
        `${event.type ? `event: ${event.type}\r\n` : ''}data: ${event.length ? event : JSON.stringify(event)}\r\n\r\n`,
    )
    .join('');
const SSE = { 'content-type': 'text/event-stream' };

describe.each(DIALECTS)('over $api', ({ api, answerOf, eventsOf }) => {
  const events = eventsOf(answerOf(COMPLETION), { stream_options: { include_usage: true } });
  const firstOutput = events.findIndex((event) => /(delta|text|content)":"一/.test(JSON.stringify(event)));
  const ending = api === 'chat' ? events.length - 3 : events.length - 1;

  test('the listener hears the headers, a keep-alive and the output apart, each as it comes', async () => {
    const heard = [];
    const all = Buffer.from(framed(events.slice(firstOutput)));
    const midCharacter = all.indexOf('一') + 1;
    const pieces = [
      ': alive\n\n',
      framed(events.slice(0, firstOutput)),
      all.subarray(0, midCharacter),
      all.subarray(midCharacter),
    ];
    let sendNext = () => {};
    const { env } = await rawServer((out) => {
      sendNext = () => (pieces.length > 0 ? out.write(pieces.shift()) : out.end());
      out.writeHead(200, { ...SSE, 'X-RateLimit-Limit-Requests': '30' }).flushHeaders();
    });
    const hear = (what) => heard.push(what) && setImmediate(sendNext);
    const listener = {
      onHeaders: (headers) => hear(headers.get('x-ratelimit-limit-requests')),
      onBytes: () => hear('bytes'),
      onOutput: () => heard.push('output'),
    };
    const reply = await modelAt(env, { api }).complete({ ...HELLO, listener });
    expect(reply).toMatchObject({ text: '一只苍鹭 🦦', usage: { input: 9, output: 4 } });
    expect(heard.join(' ')).toMatch(/^30 bytes bytes bytes bytes( output){3,}$/);
  });

  test.each([
    ['ends', (out, text) => out.end(text)],
    ['is cut', (out, text) => out.write(text, () => out.destroy())],
  ])('a stream that %s before its last event is a broken connection', async (_name, send) => {
    const { env } = await rawServer((out) => send(out.writeHead(200, SSE), framed(events.slice(0, ending))));
    await expect(modelAt(env, { api }).complete(HELLO)).rejects.toMatchObject({ kind: 'network', blame: 'server' });
  });

  test('a cut after the last event loses nothing, whatever the stream is labelled', async () => {
    const { env } = await rawServer((out) => out.write(framed(events), () => out.socket.end()));
    expect(await modelAt(env, { api }).complete(HELLO)).toMatchObject({ text: '一只苍鹭 🦦' });
  });

  test("an abort in mid-stream throws the caller's reason, and closes the connection", async () => {
    const stop = new AbortController();
    let closed = null;
    const { env } = await rawServer((out) => {
      closed = new Promise((resolve) => out.on('close', resolve));
      out.writeHead(200, SSE).write(framed(events.slice(0, firstOutput + 1)));
    });
    const listener = { onHeaders() {}, onBytes() {}, onOutput: () => stop.abort(new Error('stalled')) };
    await expect(modelAt(env, { api }).complete({ ...HELLO, listener, signal: stop.signal })).rejects.toThrow(
      /^stalled$/,
    );
    await closed;
  });

  test('a whole answer to a request for a stream is taken', async () => {
    const { model } = await scripted([{ content: 'Hi', isWhole: true }], { api });
    expect(await model.complete(HELLO)).toMatchObject({ text: 'Hi' });
  });

  test('a server that refuses to stream is asked without, from then on', async () => {
    const unverified = refusal(400, { message: 'Your organization must be verified.', param: 'stream' });
    const { model, requests } = await scripted([unverified, 'One', 'Two'], { api });
    for (const text of ['One', 'Two']) expect(await model.complete(HELLO)).toMatchObject({ text });
    expect(requests.map(({ stream }) => stream)).toEqual([true, false, false]);
  });
});

const WAIT = 'Please try again in 2s.';
test.each([
  [
    'anthropic',
    { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } },
    { kind: 'network', blame: 'server' },
  ],
  ['anthropic', { type: 'error', error: { type: 'rate_limit_error', message: WAIT } }, { retryAfterMs: 2000 }],
  [
    'anthropic',
    { type: 'error', error: { type: 'invalid_request_error', message: 'prompt is too long' } },
    { kind: 'too_long' },
  ],
  [
    'responses',
    { type: 'response.failed', response: { error: { code: 'server_error', message: 'Oops' } } },
    { kind: 'network' },
  ],
  [
    'responses',
    {
      type: 'response.failed',
      response: { error: { code: 'rate_limit_exceeded', message: WAIT }, usage: { input_tokens: 1 } },
    },
    { retryAfterMs: 2000 },
  ],
  ['responses', { type: 'error', code: 'context_length_exceeded', message: 'No.' }, { kind: 'too_long' }],
  ['responses', { type: 'error', error: { code: 'insufficient_quota', message: 'No.' } }, { kind: 'permanent' }],
  ['chat', { error: { code: 429, message: WAIT }, choices: [{ finish_reason: 'error' }] }, { retryAfterMs: 2000 }],
  ['chat', { error: { message: 'The stream was interrupted.' } }, { kind: 'network' }],
])('over %s, the event %j is a fault', async (api, event, expected) => {
  const fault = await (await scripted([{ events: [event] }], { api })).model.complete(HELLO).catch((error) => error);
  expect(fault).toMatchObject({ ...expected, message: expect.stringContaining('broke off its answer: "') });
  expect(fault instanceof Throttled).toBe('retryAfterMs' in expected);
});

test('a server that refuses only stream_options still streams', async () => {
  const extra = {
    status: 422,
    body: { detail: [{ loc: ['body', 'stream_options'], msg: 'Extra inputs are not permitted' }] },
  };
  const { model, requests } = await scripted([extra, 'Hi']);
  expect(await model.complete(HELLO)).toMatchObject({ text: 'Hi', usage: { isEstimate: true } });
  expect([requests[1].stream, requests[1].stream_options]).toEqual([true, undefined]);
});

test('calls that are streamed under one index, or none, stay apart', async () => {
  const piece = (call) => ({ choices: [{ delta: { tool_calls: [call] } }] });
  const look = (at) => ({ name: 'look', arguments: `{"at":${at}}` });
  const events = [
    piece({ index: 0, id: 'a', function: look(1) }),
    piece({ index: 0, id: 'b', function: look(2) }),
    piece({ id: '', function: { name: 'look', arguments: '{"at"' } }),
    piece({ function: { name: 'look', arguments: ':3}' } }),
    '[DONE]',
  ];
  expect((await (await scripted([{ events }])).model.complete(HELLO)).toolCalls).toMatchObject([1, 2, 3].map(look));
});
