import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import * as library from '../../src/index.js';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { script } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { sandbox, until } from '../support/sandbox.js';

const run = promisify(execFile);
const approve = () => true;

/** A sandbox that has this package installed. */
function userFolder(files, env) {
  const box = sandbox({ 'package.json': { type: 'module' }, ...files }, env);
  mkdirSync(box.path('node_modules'));
  symlinkSync(PACKAGE_ROOT, box.path('node_modules/openclaw-tasks'));
  return box;
}

const CALLS_A_TOOL = {
  'workspace/skills/fetch/SKILL.md': `---\n${JSON.stringify({
    name: 'fetch',
    description: 'Calls a lent tool.',
    kind: 'meta',
    final_text_mode: 'step:get',
    composition: { steps: [{ id: 'get', kind: 'tool_call', tool: 'own', tool_args: { n: '7' } }] },
  })}\n---\n`,
};
const PLAN = { project: 'job', goal: 'Fetch', subtasks: [{ name: 'one', goal: 'Fetch', skill: 'fetch' }] };
const OFFER = {
  name: 'own',
  description: 'Ours.',
  parameters: { type: 'object', properties: { n: { type: 'number' } } },
};

test('the package exports one function', () => {
  expect(Object.keys(library)).toEqual(['openBoard']);
});

test("the manual's example compiles against the shipped types, and runs", async () => {
  const calls = ['tea', 'rice'].map((product) => ({ name: 'look_up_stock', args: { product } }));
  const model = await modelServer([
    { calls },
    ({ messages }) =>
      messages
        .slice(-2)
        .map(({ content }, n) => `- ${calls[n].args.product}: ${JSON.parse(content).count}`)
        .join('\n'),
  ]);
  const [, example] = /```ts\n(.+?)```/s.exec(readFileSync(join(PACKAGE_ROOT, 'docs/reference/library.md'), 'utf8'));
  const misuse =
    "import { openBoard } from 'openclaw-tasks';\n// @ts-expect-error\nopenBoard().spawn({ project: 'x' });";
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: [], skipDefaultLibCheck: true };
  const box = userFolder(
    { 'example.ts': example, 'misuse.ts': misuse, 'tsconfig.json': { compilerOptions } },
    model.env,
  );
  const node = (file) => run(process.execPath, [file], { cwd: box.dir, env: box.env });

  await node(join(PACKAGE_ROOT, 'node_modules/typescript/bin/tsc'));
  const { stdout } = await node('example.js');
  expect(stdout).toMatch(/^count is waiting\n(count is \w+\n)*count is done\ntea: 12\nrice: 0\n$/);
  expect(stdout).toContain('count is running');
});

test('a typed program plans a table, and reads it with a query and a follow-up', async () => {
  const program = `import { openBoard } from 'openclaw-tasks';
    const board = openBoard({ workspace: 'workspace' });
    const { project } = await board.plan({ plan: { goal: 'Sort', answer: 'counts', merge_by_meaning: false, subtasks: [{
      name: 'mail', goal: 'Sort', records: 'many', count_by: ['kind'], fields: { kind: ['bug'], cost: 'number' },
      command: ${JSON.stringify(script(`data('- {"kind": "bug", "cost": 4}'); tag('done')`))} }] } });
    await board.spawn({ project, approve: () => true });
    const { tables, counts } = await board.aggregate({ project });
    const { rows } = await board.query({ sql: 'SELECT cost * 2 AS twice FROM mail' });
    const { answer } = await board.followup({ question: 'Which kind?' });
    console.log(JSON.stringify([tables.mail, counts[0]?.values, rows, answer]));`;
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: [], skipDefaultLibCheck: true };
  const box = userFolder(
    { 'a.ts': program, 'tsconfig.json': { compilerOptions } },
    (await modelServer(['A bug.'])).env,
  );
  const node = (file) => run(process.execPath, [file], { cwd: box.dir, env: box.env });
  await node(join(PACKAGE_ROOT, 'node_modules/typescript/bin/tsc'));
  expect(JSON.parse((await node('a.js')).stdout)).toMatchObject([
    [{ kind: 'bug', cost: 4 }],
    [{ value: 'bug', count: 1 }],
    [{ twice: 8 }],
    'A bug.',
  ]);
});

test('an abort stops the subagents, and the next spawn goes on', async () => {
  const box = sandbox();
  const board = library.openBoard({ workspace: box.workspace.root });
  const command = script(
    "if (hop === 1) { data('- a'); log('saved'); await gate('never'); } tag('need_user', { next: 'More?' })",
  );
  const { project } = await board.plan({
    plan: { goal: 'Do it', subtasks: [{ name: 'one', goal: 'x', command }] },
    folder: box.dir,
  });
  expect((await board.spawn({ project, approve: () => false })).outcome).toBe('unapproved');

  const stopping = new AbortController();
  const spawning = board.spawn({ project, approve, signal: stopping.signal });
  await until(() => existsSync(box.path('events')));
  expect(await board.steer({ id: 'one', text: 'Hurry' })).toEqual({ reaches: 'next_checkpoint' });
  expect((await board.wait({ project, signal: AbortSignal.abort() })).outcome).toBe('running');
  stopping.abort();
  expect(await spawning).toMatchObject({ outcome: 'stopped', subtasks: [{ state: 'waiting' }] });

  expect((await board.spawn({ project, approve })).subtasks).toMatchObject([{ state: 'need_user', problem: 'More?' }]);
  expect((await board.answer({ id: 'one', text: 'No' })).state).toBe('waiting');
  expect(await board.stopSubtask({ id: 'one' })).toMatchObject({ state: 'partial', problem: 'Stopped by the user.' });
  expect((await board.close({ id: 'one' })).state).toBe('closed');
  expect(await board.aggregate({ project })).toMatchObject({ complete: false, items: [{ name: 'a', count: 1 }] });
  const lists = [];
  const declined = await board.cleanup({ project, recent: true, approve: (list) => lists.push(list) === 0 });
  expect([declined.trashed, lists]).toEqual([[], [expect.stringContaining('_数据.md')]]);
  await expect(board.status({ project: 'other' })).rejects.toMatchObject({ name: 'InputError' });
});

test("a subagent outlives the program that lent it a tool, and finishes with the next one's", async () => {
  const program = `import { openBoard } from 'openclaw-tasks';
    const tools = [{ ...${JSON.stringify(OFFER)}, run: () => new Promise(() => console.log('called')) }];
    const board = openBoard();
    await board.spawn({ ...(await board.plan({ plan: ${JSON.stringify(PLAN)}, tools })), approve: () => true, tools });`;
  const box = userFolder({ ...CALLS_A_TOOL, 'program.js': program });
  const doomed = spawn(process.execPath, ['program.js'], { cwd: box.dir, env: box.env });
  onTestFinished(() => void doomed.kill('SIGKILL'));
  await once(doomed.stdout, 'data');
  const loan = box.path('workspace/run/lent-tools/job.json');
  expect(statSync(loan).mode & 0o777).toBe(0o600);
  const stranger = await fetch(`http://127.0.0.1:${JSON.parse(box.read(loan)).lender.port}`, {
    method: 'POST',
    body: '{}',
  });
  expect(stranger.status).toBe(403);
  doomed.kill('SIGKILL');
  await once(doomed, 'exit');

  const board = library.openBoard({ workspace: box.workspace.root });
  await board.spawn({ project: 'job', approve, tools: [{ ...OFFER, run: ({ n }) => `- got ${n + 1}` }] });
  expect((await board.aggregate({ project: 'job' })).items).toMatchObject([{ name: 'got 8' }]);
  expect((await box.cli(['tasks', 'status', '--json'])).json.subtasks).toMatchObject([{ hop: 1, failures: 0 }]);
});

test('a project that has had tools is not run without them', async () => {
  const board = library.openBoard({ workspace: sandbox(CALLS_A_TOOL).workspace.root });
  const tools = [{ ...OFFER, run: () => '- got' }];
  await expect(board.plan({ plan: PLAN })).rejects.toThrow('own');
  const { project } = await board.plan({ plan: PLAN, tools });
  await expect(board.spawn({ project, approve, tools: [...tools, ...tools], detach: true })).rejects.toThrow(
    /is taken.*detached/s,
  );
  await board.spawn({ project, approve: () => false, tools });
  expect((await board.spawn({ project, approve })).subtasks).toMatchObject([
    { state: 'blocked', problem: expect.stringContaining('needs tools (own)') },
  ]);
  await board.retry({ id: 'one' });
  expect((await board.spawn({ project, approve, tools })).subtasks).toMatchObject([{ state: 'done' }]);
});
