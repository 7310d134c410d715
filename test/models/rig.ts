import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { connectModel } from '../../src/models/connect.js';
import { loadSettings } from '../../src/workspace/settings.js';
import { modelServer } from '../support/model-server.js';
import { sandbox } from '../support/sandbox.js';

export const HELLO = { messages: [{ role: 'user', content: 'Hello' }] };
export const TOOLS = [{ name: 'look', description: 'Looks.', parameters: { type: 'object', properties: {} } }];

export const refusal = (status, error, headers?) => ({
  status,
  body: { error: typeof error === 'string' ? { message: error } : error },
  headers,
});

export function modelAt(env, settings = {}) {
  const { workspace } = sandbox({ 'workspace/orchestrator.yaml': { model: settings } });
  return connectModel(loadSettings(workspace, env), undefined, env);
}

export async function scripted(script, settings = {}, env = {}) {
  const server = await modelServer(script);
  return { model: modelAt({ ...server.env, ...env }, settings), requests: server.requests };
}

/** The request that follows a reply with calls. */
export const after = ({ text, toolCalls, reasoning, replay }) => ({
  tools: TOOLS,
  messages: [
    ...HELLO.messages,
    { role: 'assistant', content: text, toolCalls, reasoning, replay },
    ...toolCalls.map(({ id }) => ({ role: 'tool', callId: id, content: 'Seen.' })),
  ],
});

/** For answers that are not JSON, or not whole. */
export async function rawServer(answer) {
  const server = createServer((incoming, outgoing) => incoming.resume().on('end', () => answer(outgoing, incoming)));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, env: { OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`, OPENCLAW_MODEL: 'raw' } };
}
