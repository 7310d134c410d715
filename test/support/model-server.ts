import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * A Chat Completions server on loopback. `script` is a list of replies, played in order, or a function
 * `(request, index) => reply`, which may be async. A list fails the test if it gets a call too many or too few.
 *
 * A reply is its text, or `{content, calls: [{name, args}], finish, message, usage}`, or `{status, body, headers}`.
 * Each recorded request is the body that was sent, with `headers`, `text` for all its messages joined, and
 * `wasSent` if its reply went out on an open connection.
 */
export async function modelServer(script) {
  const requests = [];
  const faults = [];
  const server = createServer(async (incoming, outgoing) => {
    const body = await json(incoming).catch(() => undefined);
    if (!body?.messages) return void outgoing.writeHead(404).end();
    const request = { ...body, headers: incoming.headers, text: body.messages.map((m) => m.content ?? '').join('\n') };
    const index = requests.push(request) - 1;
    let reply = { status: 400, body: { error: { message: 'The script has no reply for this call.' } } };
    try {
      const entry = Array.isArray(script) ? script[index] : script;
      reply = (typeof entry === 'function' ? await entry(request, index) : entry) ?? reply;
    } catch (error) {
      faults.push(error);
    }
    const response = reply.status ? reply : { status: 200, body: completion(reply, request, index) };
    request.wasSent = !outgoing.destroyed;
    if (request.stream && response.status === 200) return void stream(response.body, outgoing);
    outgoing.writeHead(response.status, { 'content-type': 'application/json', ...response.headers });
    outgoing.end(JSON.stringify(response.body ?? { error: { message: `scripted ${response.status}` } }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
    if (faults.length > 0) throw faults[0];
    if (Array.isArray(script) && requests.length !== script.length) {
      throw new Error(`The model was scripted for ${script.length} calls and got ${requests.length}.`);
    }
  });
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    url,
    requests,
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: 'sk-test-0123456789', OPENCLAW_MODEL: 'scripted' },
  };
}

/** A reply that never comes. */
export const hang = () => new Promise(() => {});

/** The whole completion as one event, for the agent programs that always ask for a stream. */
function stream({ choices: [{ message, finish_reason }], ...rest }, outgoing) {
  const delta = { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ index, ...call })) };
  const chunk = { ...rest, object: 'chat.completion.chunk', choices: [{ index: 0, delta, finish_reason }] };
  outgoing
    .writeHead(200, { 'content-type': 'text/event-stream' })
    .end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
}

function completion(reply, request, index) {
  const { content = null, calls, finish, message, usage } = typeof reply === 'string' ? { content: reply } : reply;
  const tool_calls = calls?.map(({ name, args = {} }, position) => ({
    id: `call_${index}_${position}`,
    type: 'function',
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
  }));
  const prompt_tokens = Math.ceil(JSON.stringify([request.messages, request.tools]).length / 4);
  const completion_tokens = Math.ceil(JSON.stringify([content, tool_calls]).length / 4);
  return {
    id: `completion_${index}`,
    object: 'chat.completion',
    model: request.model,
    choices: [
      {
        index: 0,
        message: { role: 'assistant', content, tool_calls, ...message },
        finish_reason: finish ?? (calls ? 'tool_calls' : 'stop'),
      },
    ],
    usage:
      usage === undefined
        ? { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens }
        : usage,
  };
}
