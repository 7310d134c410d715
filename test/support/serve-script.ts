import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { gemini } from './gemini-dialect.js';
import { DIALECTS } from './model-dialects.js';

/** The server of `modelServer`, for use outside a test too. */
export async function serveScript(script) {
  const requests = [];
  const faults = [];
  const server = createServer(async (incoming, outgoing) => {
    const body = await json(incoming).catch(() => undefined);
    const dialect = [...DIALECTS, gemini].find(({ path }) => incoming.url.split('?')[0].endsWith(path));
    if (!dialect || !(body?.messages ?? body?.input ?? body?.contents)) return void outgoing.writeHead(404).end();
    const asChat = { ...body, ...dialect.asChat(body) };
    const text = asChat.messages.map((message) => message.content ?? '').join('\n');
    const request = { ...asChat, headers: incoming.headers, text };
    Object.defineProperties(request, {
      api: { value: dialect.api },
      raw: { value: body },
      url: { value: incoming.url },
    });
    const index = requests.push(request) - 1;
    let reply = { status: 400, body: { error: { message: 'The script has no reply for this call.' } } };
    try {
      const entry = Array.isArray(script) ? script[index] : script;
      reply = (typeof entry === 'function' ? await entry(request, index) : entry) ?? reply;
    } catch (error) {
      faults.push(error);
    }
    request.wasSent = !outgoing.destroyed;
    if (reply.events) return void stream(reply.events, outgoing, reply.headers);
    const answer = () => dialect.answerOf(completion(reply, request, index), reply.thinking);
    const response = reply.status ? reply : { status: 200, body: answer(), headers: reply.headers };
    if (request.stream && !reply.status && !reply.isWhole)
      return void stream(dialect.eventsOf(response.body, body), outgoing, reply.headers);
    outgoing.writeHead(response.status, { 'content-type': 'application/json', ...response.headers });
    outgoing.end(JSON.stringify(response.body ?? { error: { message: `scripted ${response.status}` } }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => {
    server.closeAllConnections();
    server.close();
    if (faults.length > 0) throw faults[0];
    if (Array.isArray(script) && requests.length !== script.length) {
      throw new Error(`The model was scripted for ${script.length} calls and got ${requests.length}.`);
    }
  };
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    url,
    requests,
    close,
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: 'sk-test-0123456789', OPENCLAW_MODEL: 'scripted' },
  };
}

function stream(events, outgoing, headers) {
  outgoing.writeHead(200, { 'content-type': 'text/event-stream', ...headers });
  for (const event of events) {
    const data = typeof event === 'string' ? event : JSON.stringify(event);
    outgoing.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${data}\n\n`);
  }
  outgoing.end();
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
