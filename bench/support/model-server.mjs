import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/**
 * A Chat Completions server on loopback. `reply(request)` gives a text, or a list of `[tool, arguments]` to call.
 * Every reply reports `usage`, if that is given. A `limiter` refuses requests with a 429 and an honest `Retry-After`.
 */
export async function modelServer(reply, { usage, limiter } = {}) {
  const takenAt = [];
  let refused = 0;
  let calls = 0;
  let inFlight = 0;
  const traffic = { requests: 0, peak: 0, firstRequestAt: undefined, lastReplyAt: undefined };
  const sockets = [];
  const server = createServer(async (incoming, outgoing) => {
    traffic.firstRequestAt ??= performance.now();
    const now = performance.now() - traffic.firstRequestAt;
    const waitMs = limiter?.(now);
    if (waitMs) {
      refused++;
      outgoing.writeHead(429, { 'content-type': 'application/json', 'retry-after': Math.ceil(waitMs / 1000) });
      return void outgoing.end(
        JSON.stringify({ error: { message: 'Rate limit reached.', code: 'rate_limit_exceeded' } }),
      );
    }
    if (limiter) takenAt.push(now);
    traffic.requests++;
    traffic.peak = Math.max(traffic.peak, ++inFlight);
    const request = await json(incoming);
    const answer = await reply(request);
    const toolCall = ([name, args]) => ({
      id: `call_${++calls}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    });
    const message = Array.isArray(answer) ? { content: null, tool_calls: answer.map(toolCall) } : { content: answer };
    const finish_reason = message.tool_calls ? 'tool_calls' : 'stop';
    const choices = [{ index: 0, message: { role: 'assistant', ...message }, finish_reason }];
    outgoing.writeHead(200, { 'content-type': 'application/json' });
    outgoing.end(JSON.stringify({ id: 'completion', object: 'chat.completion', model: request.model, choices, usage }));
    inFlight--;
    traffic.lastReplyAt = performance.now();
  });
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    url,
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: 'none', OPENCLAW_MODEL: 'scripted' },
    /** `peak` is the most requests in flight. `busyMs` is from the first request to the last reply. */
    traffic: () => ({
      requests: traffic.requests,
      refused,
      takenAt,
      peak: traffic.peak,
      busyMs: traffic.lastReplyAt - traffic.firstRequestAt,
      bytesReceived: sockets.reduce((sum, { bytesRead }) => sum + bytesRead, 0),
    }),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
