import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openRunLog } from '../../../src/engine/run-log.js';
import { estimateTokens } from '../../../src/models/tokens.js';
import { Suspension } from '../../../src/system/errors.js';
import { openToolbox } from '../../../src/tools/toolbox.js';
import { loadSettings } from '../../../src/workspace/settings.js';
import { agentRig, call, tool } from './agent-rig.js';

const WINDOW = 8000;
const FILLER = 'The road goes on past fields and farms, with little to remark on.\n';
const factsIn = (text) => text.match(/FACT-\d+-\d+/g) ?? [];
const factsOf = (page) => [0, 1, 2].map((index) => `FACT-${page}-${index}`);
const isLastChance = (request) => request.text.includes('Your context is nearly full');
const tooLong = (message) => ({ status: 400, body: { error: { message, code: 'context_length_exceeded' } } });

/** A server with a real window of 8,000 tokens, by its own count. */
function enforcing(
  script,
  { charactersPerToken = 4, refusal = `The maximum context length is ${WINDOW} tokens.`, hasUsage = true } = {},
) {
  return (request) => {
    const tokens = Math.ceil(JSON.stringify([request.messages, request.tools]).length / charactersPerToken);
    request.isRefused = tokens > WINDOW;
    if (request.isRefused) return tooLong(refusal);
    return { ...script(request), usage: hasUsage ? { prompt_tokens: tokens, completion_tokens: 20 } : null };
  };
}

/** A model that collects facts from pages. It has no memory: it knows what is in the request, and nothing else. */
function collector({ pages, saves = 'at once', atOnce = 1, heedsWarning = true }) {
  return (request) => {
    const calls = request.messages.flatMap((message) => message.tool_calls ?? []).map((one) => one.function);
    const saved = calls.flatMap((one) => factsIn(one.arguments));
    const results = request.text.replace(/^- .*$/gm, '');
    const unsaved = factsIn(results).filter((fact) => !saved.includes(fact));
    const mentions = `${request.text} ${calls.map((one) => one.arguments)}`.matchAll(/"page":(\d+)/g);
    const next = Math.max(0, ...[...mentions].map((match) => Number(match[1]))) + 1;
    const mustStop = heedsWarning && (isLastChance(request) || request.text.includes('results are waiting'));
    if (unsaved.length > 0 && (saves === 'at once' || mustStop || next > pages))
      return call('save', { facts: unsaved });
    if (mustStop) return { content: `Read up to {"page":${next - 1}}.` };
    if (next > pages) return { content: heedsWarning || !isLastChance(request) ? 'All read.' : '' };
    const length = Math.min(atOnce, pages - next + 1);
    return { calls: Array.from({ length }, (_, index) => ({ name: 'read_page', args: { page: next + index } })) };
  };
}

async function collectingJob({ pages = 30, lines = 20, model = {}, server = {}, ...options } = {}) {
  const read = tool('read_page', ({ page }) =>
    factsOf(page)
      .map((fact) => `${FILLER.repeat(lines)}${fact}\n`)
      .join(''),
  );
  const save = tool('save', () => 'Saved.', { savesResults: true });
  const script = enforcing(collector({ pages, ...model }), server);
  const agent = await agentRig(script, { tools: [read, save], window: WINDOW, ...options });
  const numbers = Array.from({ length: pages }, (_, index) => index + 1);
  const expectEachOnce = () => {
    expect(save.calls.flatMap((args) => args.facts).sort()).toEqual(numbers.flatMap(factsOf).sort());
    expect(read.calls.map((args) => args.page)).toEqual(numbers);
  };
  return { ...agent, expectEachOnce };
}

/** Runs hop after hop, as the supervisor does. */
async function finish(run) {
  for (let hops = 1; hops <= 100; hops++) {
    try {
      return { text: await run(), hops };
    } catch (error) {
      if (!(error instanceof Suspension && error.reason === 'context')) throw error;
    }
  }
  throw new Error('The job did not end in 100 hops.');
}

const handOvers = (agent) => agent.records().filter((record) => record.type === 'agent_hand_over');
const refusals = (agent) => agent.requests.filter((request) => request.isRefused);

describe.each(['suspend', 'continue'])('a job of several windows saves each fact once, in %s mode', (handOver) => {
  test.each([
    ['a model that saves as it goes', {}],
    ['over Responses', { api: 'responses' }],
    ['over Messages', { api: 'anthropic' }],
    ['a model that saves only when warned', { model: { saves: 'late' } }],
    ['a model that ignores the warning and writes no note', { model: { heedsWarning: false } }],
    ['a model that asks for more than a window in one turn', { model: { atOnce: 10 } }],
    ['a server that gives no usage figures', { server: { hasUsage: false } }],
  ])('%s', async (_name, options) => {
    const job = await collectingJob({ handOver, ...options });
    const { text, hops } = await finish(job.run);
    job.expectEachOnce();
    expect(text).toBe('All read.');
    expect(handOvers(job).length).toBeGreaterThanOrEqual(4);
    expect(hops).toBe(handOver === 'suspend' ? handOvers(job).length + 1 : 1);
    expect(refusals(job)).toHaveLength(0);
  });

  test.each([
    ['the setting is too high, and the server names its window', { window: 128_000 }, 2],
    ['the setting is too high, and the server does not', { window: 128_000, server: { refusal: 'No.' } }, 2],
    [
      'the same, with a window of calls in one turn',
      { window: 128_000, server: { refusal: 'No.' }, model: { atOnce: 30 } },
      5,
    ],
    [
      'the server counts twice as many tokens, and does not say',
      { lines: 10, pages: 40, server: { charactersPerToken: 1.8, hasUsage: false } },
      2,
    ],
  ])('%s', async (_name, options, mostRefusals) => {
    const job = await collectingJob({ handOver, ...options, model: { saves: 'late', ...options.model } });
    await finish(job.run);
    job.expectEachOnce();
    expect(refusals(job).length).toBeGreaterThan(0);
    expect(refusals(job).length).toBeLessThanOrEqual(mostRefusals);
  });
});

test('any mix of model, page size and window, stopped after any records, gives each fact once', async () => {
  const jobs = fc.record({
    lines: fc.integer({ min: 5, max: 25 }),
    window: fc.constantFrom(WINDOW, 128_000),
    handOver: fc.constantFrom('suspend', 'continue'),
    model: fc.record({ saves: fc.constantFrom('at once', 'late'), atOnce: fc.integer({ min: 1, max: 6 }) }),
    stopEvery: fc.integer({ min: 1, max: 7 }),
  });
  const property = fc.asyncProperty(jobs, async ({ stopEvery, ...options }) => {
    const job = await collectingJob({ pages: 12, ...options });
    const stopped = new Error('stopped');
    let written = 0;
    const append = (record) => {
      job.journal.append(record);
      if (++written % stopEvery === 0) throw stopped;
    };
    const run = () =>
      job
        .run({ log: openRunLog({ append }, 'run-1', job.records()) })
        .catch((error) => (error === stopped ? run() : Promise.reject(error)));
    await finish(run);
    job.expectEachOnce();
    const turns = job.records().filter((record) => record.type === 'agent_turn');
    expect(job.requests.length - refusals(job).length).toBe(turns.length);
  });
  await fc.assert(property, { seed: 7, numRuns: 15 });
});

describe('the next context', () => {
  const heavy = (reply) => ({ ...reply, usage: { prompt_tokens: 7000, completion_tokens: 10 } });
  const look = () => tool('look', ({ at }) => `seen at ${at}`);

  test("begins when the server's own count nears the window, from the task, the note, the calls and what was unseen", async () => {
    const script = [call('look', { at: 'A' }), heavy(call('look', { at: 'B' })), 'A is done.', 'Done.'];
    const agent = await agentRig(script, { tools: [look()], window: WINDOW });
    expect(await agent.run()).toBe('Done.');
    const [, , closing, fresh] = agent.requests;
    expect(isLastChance(closing)).toBe(true);
    expect(closing.text).not.toContain('seen at B');
    expect(fresh.messages).toMatchObject([
      { content: 'You are careful.' },
      { content: expect.stringMatching(/^Do the job\./) },
    ]);
    for (const part of ['A is done.', '- look {"at":"A"} (ok)', 'seen at B']) expect(fresh.text).toContain(part);
    expect(fresh.text).not.toContain('seen at A');
  });

  test('keeps the earlier note when the model writes no new one', async () => {
    const script = [heavy(call('look')), 'First note.', heavy(call('look', { at: 1 })), '', 'Done.'];
    const agent = await agentRig(script, { tools: [look()], window: WINDOW });
    await agent.run();
    expect(agent.requests[4].text).toContain('First note.');
  });

  test('holds a bounded note and a bounded list, however much there was', async () => {
    const note = `Start. ${'More words. '.repeat(3000)}End.`;
    const calls = Array.from({ length: 300 }, (_, at) => ({ name: 'look', args: { at } }));
    const script = [{ calls }, { ...call('look'), usage: { prompt_tokens: 17_500 } }, note, 'Done.'];
    const agent = await agentRig(script, {
      tools: [tool('look', () => 'Saved.', { savesResults: true })],
      window: 20_000,
    });
    await agent.run();
    const { text } = agent.requests[3];
    expect(estimateTokens(text)).toBeLessThan(20_000 / 4);
    expect(text).toMatch(/Start\.[\s\S]*\(\d+ earlier calls\)[\s\S]*"at":299/);
    expect(readFileSync(handOvers(agent)[0].note.whole.file, 'utf8')).toBe(note);
  });

  test('knows where the rest of a result that was cut is', async () => {
    const script = [call('dump'), heavy(call('look')), '', 'Done.'];
    const agent = await agentRig(script, { tools: [look(), tool('dump', () => FILLER.repeat(500))], window: WINDOW });
    await agent.run();
    expect(agent.requests[3].text).toContain(agent.records()[1].whole.file);
  });

  test.each([
    ['every try to save fails', Array(3).fill(call('save', '{"facts'))],
    ['the reply is cut off while thinking', [{ content: '<think>So', finish: 'length' }]],
  ])('gets what was seen but not saved, when in the last chance %s', async (_name, lastChance) => {
    const script = [
      call('look', { at: 'A' }),
      call('save'),
      call('look', { at: 'B' }),
      heavy(call('look', { at: 'C' })),
    ];
    const tools = [look(), tool('save', () => 'Saved.', { savesResults: true })];
    const agent = await agentRig([...script, ...lastChance, 'Done.'], { tools, window: WINDOW });
    await agent.run();
    expect(agent.requests.at(-1).text.match(/seen at \w/g)).toEqual(['seen at B', 'seen at C']);
  });

  test('comes before a call that would end the task with a result unseen', async () => {
    const returned = new Suspension('returned', 'done');
    const end = tool('return_tag', () => Promise.reject(returned), { endsTask: ({ tag }) => tag === 'done' });
    const done = call('return_tag', { tag: 'done' });
    const agent = await agentRig([heavy(call('look', { at: 'A' })), done, done], {
      tools: [look(), end],
      window: WINDOW,
    });
    await expect(agent.run()).rejects.toBe(returned);
    expect(end.calls).toHaveLength(1);
    expect(agent.requests[2].text).toContain('seen at A');
  });

  test('has turns of its own on the board, but shares them where nothing else bounds the job', async () => {
    const onBoard = await collectingJob({ handOver: 'suspend', maxTurns: 15 });
    await finish(onBoard.run);
    expect(onBoard.requests.length).toBeGreaterThan(45);
    const alone = await collectingJob({ handOver: 'continue', maxTurns: 15 });
    await expect(alone.run()).rejects.toMatchObject({ kind: 'permanent' });
    expect(alone.requests).toHaveLength(15);
  });
});

describe('a task that does not fit by itself', () => {
  test.each([
    ['its text', { task: FILLER.repeat(500) }],
    ['its tool schemas', { tools: [tool('wordy', () => '', { description: FILLER.repeat(500) })] }],
  ])('by %s is too_long before anything is sent', async (_name, options) => {
    const agent = await agentRig([], { window: WINDOW, ...options });
    await expect(agent.run()).rejects.toMatchObject({ kind: 'too_long' });
  });

  test("by the server's count is too_long after one request, and a shorter one then runs", async () => {
    const agent = await agentRig(enforcing(() => ({ content: 'Done.' })));
    await expect(agent.run({ task: FILLER.repeat(500) })).rejects.toMatchObject({ kind: 'too_long' });
    expect(await agent.run()).toBe('Done.');
    expect(agent.requests).toHaveLength(2);
  });

  test('a server that refuses every later request ends in too_long, not in a loop', async () => {
    const agent = await agentRig((_request, index) => (index === 0 ? call('look') : tooLong('No.')), {
      tools: [tool('look', () => 'x')],
    });
    await expect(agent.run()).rejects.toMatchObject({ kind: 'too_long' });
    expect(agent.requests.length).toBeLessThan(6);
  });
});

describe('a huge result', () => {
  test.each([
    ['CRLF lines', `${FILLER.replace('\n', '\r\n').repeat(200)}end`],
    ['one line of Chinese and emoji', `${'清水寺🎉'.repeat(900)}end`],
  ])('of %s goes to a file, and read_file goes on exactly where the head stops', async (_name, huge) => {
    const readOn = (request) => ({ calls: [{ name: 'read_file', args: /read_file (\{.*\})/.exec(request.text)[1] }] });
    const agent = await agentRig([call('dump'), readOn, 'Done.'], { window: WINDOW });
    const { workspace, dir } = agent.box;
    const access = {
      sources: [],
      readable: [agent.box.path('spill')],
      cwd: dir,
      outputDir: agent.box.path('out'),
      grants: [],
    };
    const toolbox = await openToolbox({ workspace, settings: loadSettings(workspace, {}), access });
    await agent.run({
      tools: new Map([
        ['dump', tool('dump', () => huge)],
        ['read_file', toolbox.tools.get('read_file')],
      ]),
    });
    await toolbox.close();
    const [head, more] = agent.records().filter((record) => record.type === 'agent_tool');
    const whole = huge.replaceAll('\r\n', '\n');
    expect(readFileSync(head.whole.file, 'utf8')).toBe(whole);
    expect(estimateTokens(head.text)).toBeLessThan(WINDOW / 3);
    expect(head.text + more.text).toContain(whole.slice(0, head.text.length + 200));
    expect(more.whole).toBeUndefined();
  });

  test('is left whole where the window has room for it', async () => {
    const agent = await agentRig([call('dump'), 'Done.'], { tools: [tool('dump', () => FILLER.repeat(200))] });
    await agent.run();
    expect(agent.requests[1].messages.at(-1).content).toBe(FILLER.repeat(200));
  });
});
