import { describe, expect, test } from 'vitest';
import { Fault, Suspension } from '../../../src/system/errors.js';
import { addSecret } from '../../../src/system/secrets.js';
import { APIS, hang } from '../../support/model-server.js';
import { agentRig, call, tool } from './agent-rig.js';

const echo = () => tool('echo', ({ text }) => `echoed ${text}`);
const saver = () => tool('save', () => 'Saved.', { savesResults: true });
const throwing = (name, error) => tool(name, () => Promise.reject(error));
const broken = () => throwing('fetch', new Error('no such page'));
const lastOf = (request) => request.messages.at(-1).content;
const DOWN = { status: 503 };

describe.each(APIS)('over %s', (api) => {
  test('a tool call with finish reason stop runs, and the model sees its result', async () => {
    const script = [{ ...call('echo', { text: 'hi' }), finish: 'stop' }, (request) => `Got: ${lastOf(request)}`];
    const agent = await agentRig(script, { tools: [echo()], api });
    expect(await agent.run()).toBe('Got: echoed hi');
    expect(agent.records()).toMatchObject([
      { type: 'agent_turn', scope: 'step', run: 'run-1', calls: [{ name: 'echo', arguments: '{"text":"hi"}' }] },
      { type: 'agent_tool', tool: 'echo', outcome: 'ok', text: 'echoed hi', progress: true },
      { type: 'agent_turn', text: 'Got: echoed hi' },
    ]);
  });

  test('finish reason tool_calls with a null list is no success', async () => {
    const nothing = { finish: 'tool_calls', message: { tool_calls: null } };
    const agent = await agentRig([nothing, nothing, 'At last.'], { tools: [echo()], api });
    await expect(agent.run()).rejects.toMatchObject({ kind: 'other', message: expect.stringContaining('empty reply') });
    expect(await agent.run()).toBe('At last.');
  });

  test('a server that demands its reasoning gets it, also after a stop between two tools', async () => {
    const stop = new AbortController();
    const first = tool('first', () => stop.abort(new Error('stopped')) ?? 'one');
    const second = tool('second', () => 'two');
    const agent = await agentRig(
      ({ messages }) => {
        const turn = messages.find((message) => message.tool_calls);
        if (!turn) return { calls: [{ name: 'first' }, { name: 'second' }], message: { reasoning_content: 'Both.' } };
        if ((turn.reasoning_content ?? turn.thinking) !== 'Both.') return { status: 400 };
        return messages
          .slice(-2)
          .map((message) => message.content)
          .join('+');
      },
      { tools: [first, second], api },
    );
    await expect(agent.run({ signal: stop.signal })).rejects.toThrow('stopped');
    expect(second.calls).toHaveLength(0);
    expect(await agent.run()).toBe('one+two');
    expect([first.calls.length, second.calls.length, agent.requests.length]).toEqual([1, 1, 2]);
  });
});

describe('what the model can mend goes back to it', () => {
  test.each([
    ['a tool error', call('fetch'), 'Error: no such page'],
    ['a fault of a tool', call('login'), 'Error: captcha'],
    ['an unknown tool', call('nope'), 'no tool named nope. The tools are: echo, fetch, login.'],
    ['malformed arguments', call('echo', '{"text": "a'), 'not a JSON object, so the call did not run: {"text": "a'],
    ['a list as arguments', call('echo', '[1]'), 'not a JSON object'],
    ['a call that was cut off', { ...call('echo', '{"text": "a'), finish: 'length' }, 'Send less in each call'],
    ['arguments encoded twice', call('echo', JSON.stringify('{"text":"a"}')), 'echoed a'],
    ['an empty reply', '', 'Your reply was empty'],
    ['a reply of thoughts only', '<think>hm</think>', 'Your reply was empty'],
    ['a cut-off reply', { content: 'The answer is', finish: 'length' }, 'cut off'],
    ['a call written as text', '<tool_call>{"name":"echo"}</tool_call>', 'as plain text'],
    ['a call as bare JSON', '[{"arguments": {"text": "a"}, "name": "echo"}]', 'as plain text'],
  ])('%s', async (_name, reply, told) => {
    const tools = [echo(), broken(), throwing('login', new Fault('permanent', 'captcha'))];
    const agent = await agentRig([reply, 'Mended.'], { tools });
    expect(await agent.run()).toBe('Mended.');
    expect(lastOf(agent.requests[1])).toContain(told);
  });
});

describe('endings', () => {
  test('a finished loop gives its answer again with no request, and another scope starts anew', async () => {
    const agent = await agentRig(['One.', 'Two.']);
    expect([await agent.run(), await agent.run(), await agent.run({ scope: 'other' })]).toEqual([
      'One.',
      'One.',
      'Two.',
    ]);
  });

  test('an empty reply ends a loop that has saved results', async () => {
    expect(await (await agentRig([call('save'), ' \n'], { tools: [saver()] })).run()).toBe('');
  });

  test('an empty reply does not end one whose latest save failed', async () => {
    const agent = await agentRig([call('save'), call('save', '{'), '', 'Done.'], { tools: [saver()] });
    expect(await agent.run()).toBe('Done.');
  });

  test('a cut-off reply is no success, even after a save', async () => {
    const cut = { content: 'So far', finish: 'length' };
    const agent = await agentRig([call('save'), cut, cut], { tools: [saver()] });
    await expect(agent.run()).rejects.toMatchObject({ kind: 'other', message: expect.stringContaining('cut off') });
  });

  test.each([
    new Fault('network', 'down', { retryAfterMs: 5 }),
    new Fault('permanent', 'key'),
    new Suspension('budget', 'spent'),
  ])('$name $message from the model passes up untouched, and the next run resumes in place', async (error) => {
    const tools = [echo()];
    const agent = await agentRig([call('echo', { text: 'a' }), lastOf], { tools });
    const complete = (request) => (request.messages.length > 2 ? Promise.reject(error) : agent.model.complete(request));
    await expect(agent.run({ model: { ...agent.model, complete } })).rejects.toBe(error);
    expect(await agent.run()).toBe('echoed a');
    expect(tools[0].calls).toHaveLength(1);
  });

  test('a model that hangs is left when the signal says so', async () => {
    const stop = new AbortController();
    const agent = await agentRig([() => stop.abort(new Error('out of time')) ?? hang()]);
    await expect(agent.run({ signal: stop.signal })).rejects.toThrow('out of time');
    expect(agent.records()).toEqual([]);
  });

  test('a tool that returns the hop is not replayed, and the next run starts fresh with what was unseen', async () => {
    const returned = new Suspension('returned', 'autopilot');
    const tools = [echo(), throwing('return_tag', returned)];
    const turn = { calls: [{ name: 'echo', args: { text: 'unseen' } }, { name: 'return_tag' }] };
    const agent = await agentRig([turn, 'Done.'], { tools });
    await expect(agent.run()).rejects.toBe(returned);
    expect(await agent.run()).toBe('Done.');
    expect(tools[1].calls).toHaveLength(1);
    expect(agent.requests[1].messages.map((message) => message.role)).toEqual(['system', 'user']);
    expect(agent.requests[1].text).toContain('echoed unseen');
    expect(agent.records().find((record) => record.tool === 'return_tag').progress).toBeUndefined();
  });

  test.each([
    ['ran out of budget', () => Promise.reject(new Suspension('budget', 'halt'))],
    ['was aborted', (stop) => stop.abort(new Error('halt')) ?? Promise.reject(new Error('killed'))],
  ])('a tool that %s is unfinished, and runs again', async (_name, interrupt) => {
    const stop = new AbortController();
    const slow = tool('slow', () => (slow.calls.length === 1 ? interrupt(stop) : 'finished'));
    const agent = await agentRig([call('slow'), lastOf], { tools: [slow] });
    await expect(agent.run({ signal: stop.signal })).rejects.toThrow('halt');
    expect(await agent.run()).toBe('finished');
  });
});

describe('limits', () => {
  test('the same failing call trips at five, across a restart, and a later run counts afresh', async () => {
    const fetch = broken();
    const spellings = ['{"url":"a","n":1}', '{ "n": 1, "url": "a" }'];
    const agent = await agentRig((_request, index) => (index === 3 ? DOWN : call('fetch', spellings[index % 2])), {
      tools: [fetch],
    });
    await expect(agent.run()).rejects.toMatchObject({ kind: 'network' });
    await expect(agent.run()).rejects.toMatchObject({
      kind: 'permanent',
      message: 'The same tool call failed 5 times: fetch { "n": 1, "url": "a" }. Error: no such page',
    });
    expect(fetch.calls).toHaveLength(5);
    await expect(agent.run({ failureLimit: 2 })).rejects.toThrow('failed 2 times');
    expect(fetch.calls).toHaveLength(7);
  });

  test('other calls in between do not hide a failing one', async () => {
    const fetch = broken();
    const agent = await agentRig((_request, index) => (index % 2 ? call('echo', { text: index }) : call('fetch')), {
      tools: [echo(), fetch],
    });
    await expect(agent.run()).rejects.toThrow('failed 5 times');
    expect(fetch.calls).toHaveLength(5);
  });

  test('different failing calls, and one that succeeds now and then, do not trip', async () => {
    const flaky = tool('flaky', () => (flaky.calls.length % 4 ? Promise.reject(new Error('busy')) : 'fine'));
    const turn = (index) => ({ calls: [{ name: 'flaky' }, { name: 'fetch', args: { index } }] });
    const agent = await agentRig((_request, index) => (index < 12 ? turn(index) : 'Done.'), {
      tools: [flaky, broken()],
    });
    expect(await agent.run()).toBe('Done.');
  });

  test('the turn cap holds across a restart, and a later run gets as many again', async () => {
    const agent = await agentRig((_request, index) => (index === 2 ? DOWN : call('echo')), {
      tools: [echo()],
      maxTurns: 4,
    });
    await expect(agent.run()).rejects.toMatchObject({ kind: 'network' });
    await expect(agent.run()).rejects.toMatchObject({ kind: 'permanent', message: expect.stringContaining('4 turns') });
    expect(agent.requests).toHaveLength(5);
    await expect(agent.run()).rejects.toThrow('4 turns');
    expect(agent.requests).toHaveLength(9);
  });

  test('only a new call or a new result is progress, also after a restart', async () => {
    const states = ['busy', 'busy', 'ready', 'busy'];
    const poll = tool('poll', () => states.shift());
    const script = [call('poll'), DOWN, call('poll'), call('poll'), call('poll'), call('fetch'), 'Done.'];
    const agent = await agentRig(script, { tools: [poll, broken()] });
    await expect(agent.run()).rejects.toThrow('503');
    await agent.run();
    expect(
      agent
        .records()
        .filter((record) => record.progress)
        .map((record) => record.text),
    ).toEqual(['busy', 'ready']);
  });
});

test('the journal holds each turn and each result once', async () => {
  const agent = await agentRig((_request, index) => (index < 30 ? call('echo', { text: `<${index}>` }) : 'Done.'), {
    tools: [echo()],
  });
  await agent.run();
  expect(agent.records()).toHaveLength(61);
  expect(agent.box.read(agent.journal.file).match(/<0>/g)).toHaveLength(2);
});

test('a key in a tool result reaches neither the model nor the spilled file', async () => {
  addSecret('sk-spilled-0123456789');
  const dump = tool('dump', () => 'KEY=sk-spilled-0123456789\n'.repeat(5000));
  const agent = await agentRig([call('dump'), 'Done.'], { tools: [dump], window: 8000 });
  await agent.run();
  expect(agent.requests[1].text + agent.box.read(agent.records()[1].whole.file)).not.toContain('sk-');
});

test("a tool that is only for a skill's steps is neither offered nor run", async () => {
  const hidden = tool('emit_text', () => 'ran', { forStepsOnly: true });
  const agent = await agentRig([call('emit_text'), lastOf], { tools: [echo(), hidden] });
  expect(await agent.run()).toContain('no tool named emit_text');
  expect(agent.requests[0].tools.map((offer) => offer.function.name)).toEqual(['echo']);
});
