import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** A Chat Completions server on loopback. `reply(request)` gives a text, or a list of `[tool, arguments]` to call. */
export async function modelServer(reply) {
  let calls = 0;
  const server = createServer(async (incoming, outgoing) => {
    const answer = await reply(await json(incoming));
    const toolCall = ([name, args]) => ({
      id: `call_${++calls}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    });
    const message = Array.isArray(answer) ? { content: null, tool_calls: answer.map(toolCall) } : { content: answer };
    const finish_reason = message.tool_calls ? 'tool_calls' : 'stop';
    const choices = [{ index: 0, message: { role: 'assistant', ...message }, finish_reason }];
    outgoing.writeHead(200, { 'content-type': 'application/json' });
    outgoing.end(JSON.stringify({ id: 'completion', object: 'chat.completion', model: 'scripted', choices }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    url,
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: 'none', OPENCLAW_MODEL: 'scripted' },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
