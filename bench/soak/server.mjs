// A streaming Chat Completions server that in turn throttles, goes away, stalls, and behaves.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { slidingWindow } from '../support/limiters.mjs';

const REPLY_MS = 150;

/** What the server does to a source every time, whatever its phase. */
export function flawOf(number) {
  return { 17: 'filter', 318: 'refusal', 644: 'error' }[number % 1000];
}

/** `onReply(count)` is called after each source that has been answered for the first time. */
export async function soakServer(onReply) {
  const answered = new Set();
  const counts = { requests: 0, throttled: 0, stalled: 0, repeated: 0, probes: 0, tokens: 0, replies: 0 };
  const state = { limiter: undefined, stalls: false };

  async function serve(incoming, outgoing) {
    const { messages } = await json(incoming);
    const refuse = (status, message, headers) =>
      outgoing
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify({ error: { message } }));
    const send = (chunk) => outgoing.write(`data: ${JSON.stringify({ choices: [], ...chunk })}\n\n`);
    counts.requests++;
    const waitMs = state.limiter?.(performance.now());
    if (waitMs) {
      counts.throttled++;
      return refuse(429, 'Rate limit reached.', { 'retry-after': Math.ceil(waitMs / 1000) });
    }
    const prompt = JSON.stringify(messages);
    const number = Number(/part-(\d+)/.exec(prompt)?.[1]);
    if (flawOf(number) === 'filter') return refuse(400, 'The prompt was flagged by the content filter.');
    if (flawOf(number) === 'error') return refuse(500, 'Internal error.');
    outgoing.writeHead(200, { 'content-type': 'text/event-stream' });
    send({ choices: [{ index: 0, delta: { role: 'assistant', content: '' } }] });
    if (state.stalls) return void counts.stalled++;
    await sleep(REPLY_MS);
    if (outgoing.destroyed) return;

    const content = Number.isNaN(number) ? 'ready' : `- part-${number}: fails`;
    const delta = flawOf(number) === 'refusal' ? { refusal: 'I cannot help with that.' } : { content };
    // The thinking is in the total alone, as some servers report it.
    const usage = { prompt_tokens: Math.ceil(prompt.length / 4), completion_tokens: 8 };
    usage.total_tokens = usage.prompt_tokens + usage.completion_tokens + 40;
    send({ choices: [{ index: 0, delta, finish_reason: 'stop' }] });
    send({ usage });
    outgoing.end('data: [DONE]\n\n');
    counts.tokens += usage.total_tokens;
    counts.replies++;
    if (Number.isNaN(number)) counts.probes++;
    else if (answered.has(number)) counts.repeated++;
    else onReply(answered.add(number).size);
  }

  const server = createServer((incoming, outgoing) => serve(incoming, outgoing).catch(() => outgoing.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return {
    env: { OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`, OPENAI_API_KEY: 'none', OPENCLAW_MODEL: 'scripted' },
    counts,
    throttle: (perMinute) => Object.assign(state, { limiter: perMinute && slidingWindow(perMinute / 6, 10_000) }),
    stall: (stalls) => Object.assign(state, { stalls }),
    close() {
      server.close();
      server.closeAllConnections();
    },
    reopen: () => once(server.listen(port, '127.0.0.1'), 'listening'),
  };
}
