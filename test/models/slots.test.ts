import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ProjectSlots, removeSlots } from '../../src/models/slots.js';
import { board, states } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { programFor, started } from '../support/processes.js';
import { sandbox, until } from '../support/sandbox.js';

function holder(box, limit) {
  const slots = new ProjectSlots(box.workspace, 'job', limit);
  onTestFinished(() => slots.close());
  return slots;
}

describe('the slots', () => {
  test('a freed slot goes to the holder that has the fewest', async () => {
    const box = sandbox();
    const [big, small] = [holder(box, 3), holder(box, 3)];
    const [free] = await Promise.all([big.take(), big.take(), big.take()]);
    const next = Promise.race([big.take().then(() => 'big'), small.take().then(() => 'small')]);
    await sleep(50);
    free();
    expect(await next).toBe('small');
  });

  test("a killed process's slots and its place in the queue come back, and a live one's are not removed", async () => {
    const box = sandbox();
    const source = `import { ProjectSlots } from './src/models/slots.ts';
      const slots = new ProjectSlots(${JSON.stringify(box.workspace)}, 'job', 2);
      for (let count = 0; count < 3; count++) slots.take();`;
    const { child } = started(programFor(box, source));
    const slots = holder(box, 2);
    await until(() => slots.heldElsewhere() === 2);
    removeSlots(box.workspace, 'job');
    expect(slots.heldElsewhere()).toBe(2);
    const taken = Promise.all([slots.take(), slots.take()]);
    expect(await Promise.race([taken, sleep(100, 'waiting')])).toBe('waiting');
    child.kill('SIGKILL');
    await taken;
    expect(readdirSync(join(box.workspace.run, 'slots/job/2'))).toHaveLength(2);
  });
});

/** Each subtask is one `fan_out` of as many calls as `sizes` says. A call's prompt is its subtask's name. */
function fanningBoard(sizes, server, { subtask = {}, step = {}, ...options } = {}) {
  const skillOf = ([name, size]) => {
    const template = { id: 'one', kind: 'llm_chat', with: { task: name }, ...step };
    const steps = [
      {
        id: 'all',
        kind: 'fan_out',
        iterable: Array(size).fill('x'),
        fan_out_template: template,
        fan_out_max_concurrency: 64,
      },
    ];
    const head = {
      name,
      description: 'Asks many times.',
      kind: 'meta',
      final_text_mode: 'raw',
      composition: { steps },
    };
    return [`workspace/skills/${name}/SKILL.md`, `---\n${JSON.stringify(head)}\n---\n`];
  };
  const subtasks = Object.keys(sizes).map((name) => ({ name, skill: name, resources: [], ...subtask }));
  return board(subtasks, {
    ...options,
    env: server.env,
    files: Object.fromEntries(Object.entries(sizes).map(skillOf)),
  });
}

/** A model whose calls stay in `open` until `answer` is called, and are answered after `ms` once that is set. */
async function heldModel(usage?) {
  const model = { open: [], most: 0, ms: undefined };
  const answer = (call) => {
    if (model.open.includes(call)) model.open.splice(model.open.indexOf(call), 1);
    call.resolve({ content: '- Fine', usage });
  };
  const server = await modelServer(
    ({ text }) =>
      new Promise((resolve) => {
        const call = { name: text, resolve };
        model.most = Math.max(model.most, model.open.push(call));
        if (model.ms !== undefined) setTimeout(answer, model.ms, call);
      }),
  );
  const answerAll = (ms) => {
    model.ms = ms;
    for (const call of [...model.open]) answer(call);
  };
  return Object.assign(model, server, { answer, answerAll });
}

describe('a project with a process for each subtask', () => {
  test('keeps to model.parallel, serves small subtasks beside a big one, and gives the big one the rest', async () => {
    const model = await heldModel();
    const box = fanningBoard({ big: 60, a: 2, b: 2, c: 2 }, model, { settings: { model: { parallel: 6 } } });
    const running = box.run();
    const folder = join(box.workspace.run, 'slots/job/6');
    const holders = () => new Set(readdirSync(folder).flatMap((name) => name.split('@')[1] ?? []));
    await until(() => model.open.length === 6 && holders().size === 4);
    const small = () => model.requests.filter(({ text }) => text !== 'big');
    while (small().length < 6 || model.open.some(({ name }) => name !== 'big')) {
      model.answer(model.open[0]);
      await until(() => model.open.length === 6);
    }
    expect(model.requests.length).toBeLessThan(30);
    model.answerAll(2);
    expect(Object.values(states(await running))).toEqual(Array(4).fill('done'));
    expect([model.most, model.requests.length]).toEqual([6, 66]);
    expect(existsSync(join(box.workspace.run, 'slots/job'))).toBe(false);
  });

  test('a subagent that waits for a slot gives signs of life, and neither its step nor its hop times out', async () => {
    const model = await heldModel();
    model.answerAll(0);
    const limits = { subtask: { timeout_seconds: 4 }, step: { timeout_seconds: 3 } };
    const box = fanningBoard({ a: 1 }, model, { ...limits, settings: { model: { parallel: 1 } } });
    await box.plan();
    const free = await holder(box, 1).take();
    const running = box.run();
    await until(() => readdirSync(join(box.workspace.run, 'slots/job/1')).length === 2);
    const waitedMs = () => box.journal('a').reduce((sum, { type, ms }) => sum + (type === 'hop_waited' ? ms : 0), 0);
    // Past the limit that the subagent keeps by itself, too.
    await until(() => waitedMs() > 7500);
    expect((await box.tasks('status', 'job')).json.subtasks[0].silent_seconds).toBeLessThan(4);
    free();
    expect((await running).json.subtasks).toMatchObject([{ state: 'done', hop: 1, failures: 0 }]);
  });

  test.each([
    ["a subtask's tokens", { a: 40 }, { subtask: { budget: { tokens: 100_000 } } }, 8],
    ["a subtask's cost", { a: 40 }, { subtask: { budget: { cost: 0.1 } } }, 8],
    // A slot that another process holds counts as a call, even while that waits for room.
    ["the project's tokens", { a: 40, b: 40, c: 40 }, { plan: { budget: { tokens: 100_000 } } }, 3],
  ])('passes %s by at most one call', async (_name, sizes, options, atOnce) => {
    const model = await heldModel({ prompt_tokens: 100, completion_tokens: 3900 });
    // Slow enough that calls overlap on a busy machine too.
    model.answerAll(300);
    const settings = { prices: { scripted: { input: 1, output: 1 } } };
    const result = await fanningBoard(sizes, model, { ...options, settings }).run();
    expect(result.json.subtasks[0]).toMatchObject({ state: 'partial', cause: 'budget' });
    expect(model.requests.length).toBeGreaterThanOrEqual(25);
    expect(model.requests.length).toBeLessThanOrEqual(26);
    expect(model.most).toBeGreaterThanOrEqual(atOnce);
  });

  test('a later hop sizes its first calls by those of the hops before it', async () => {
    const model = await heldModel({ prompt_tokens: 100, completion_tokens: 99_900 });
    model.answerAll(40);
    const box = fanningBoard({ a: 40 }, model, { plan: { budget: { tokens: 1000 } } });
    await box.run();
    expect(model.requests).toHaveLength(1);
    await box.tasks('spawn', 'job', '--budget', '450k');
    expect(model.requests).toHaveLength(5);
  });
});
