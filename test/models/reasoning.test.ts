import { describe, expect, test } from 'vitest';
import { addSecret } from '../../src/system/secrets.js';
import { agentRig, call, tool } from '../engine/agent/agent-rig.js';
import { APIS } from '../support/model-server.js';
import { after, HELLO, modelAt, refusal, scripted } from './rig.js';

const KEY = 'sk-in-a-thought-123456';
const THOUGHT = `The key is ${KEY}.`;

/** An agent that has thought and called a tool, and whose next run knows only the journal. */
async function stoppedAgent(api) {
  addSecret(KEY);
  const stop = new AbortController();
  const look = tool('look', () => stop.abort(new Error('stopped')) ?? 'seen');
  const agent = await agentRig([{ ...call('look'), content: 'So.', thinking: THOUGHT }, 'Done.'], {
    tools: [look],
    api,
  });
  await expect(agent.run({ signal: stop.signal })).rejects.toThrow('stopped');
  return agent;
}
const turnIn = ({ messages }) => messages.find(({ role }) => role === 'assistant');

describe.each(APIS)('signed reasoning over %s', (api) => {
  test('comes back unchanged from the journal, which does not hold a key that is in it', async () => {
    const agent = await stoppedAgent(api);
    await agent.run();
    expect(turnIn(agent.requests[1])).toMatchObject({
      thinking: THOUGHT,
      content: 'So.',
      tool_calls: [{ id: 'call_0_0' }],
    });
    const [turn] = agent.records();
    expect(JSON.stringify(turn) + Buffer.from(turn.replay.sealed, 'base64')).not.toContain(KEY);
  });

  test.each([
    ['model', { OPENCLAW_MODEL: 'other' }, api],
    ['protocol', {}, APIS.at(APIS.indexOf(api) - 1)],
  ])('goes to no other %s', async (_name, env, other) => {
    const agent = await stoppedAgent(api);
    expect(await agent.run({ model: modelAt({ ...agent.env, ...env }, { api: other }) })).toBe('Done.');
    expect(turnIn(agent.requests[1]).tool_calls).toHaveLength(1);
    expect(JSON.stringify(agent.requests[1].raw)).not.toContain('signed:');
  });

  test('that the server no longer takes is left out, and later reasoning is not', async () => {
    const thinks = (thinking) => ({ ...call('look'), thinking });
    const stale = refusal(400, 'Invalid `signature` in `thinking` block');
    const { model, requests } = await scripted([thinks('Old.'), stale, thinks('New.'), 'Ok'], { api });
    await model.complete(after(await model.complete(after(await model.complete(HELLO)))));
    expect(requests.slice(1).map((request) => turnIn(request).thinking)).toEqual(['Old.', undefined, 'New.']);
  });
});
