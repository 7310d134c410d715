import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { answer } from '../../src/operations/tasks/intervene.js';
import { identify } from '../../src/system/processes.js';
import { board, counts, script, states } from '../support/board.js';
import { hang, modelServer } from '../support/model-server.js';
import { shell } from '../support/project.js';
import { lacksRedis, sayIfSkipped } from '../support/redis.js';
import { until } from '../support/sandbox.js';
import { ASKER } from '../support/skills.js';
import { ECHO, latch, remoteBoard, sourcesNamed, viewsByName } from './rig.js';

// One suite, over both launchers.

/** For tests in which nothing need overlap: a warm process serves hop after hop. */
const ONE_PROCESS = { concurrency: 1 };

async function withWorker(subtasks, options) {
  const box = await remoteBoard(subtasks, options);
  await box.addWorker('--allow-commands');
  return box;
}

sayIfSkipped('the end-to-end suite on workers');

describe.for([
  { where: 'on this machine', boardFor: board, isRemote: false },
  { where: 'on a worker', boardFor: withWorker, isRemote: true },
])('$where', ({ boardFor, isRemote }) => {
  const it = test.skipIf(isRemote && lacksRedis);
  const byName = (result) => Object.fromEntries(result.json.subtasks.map((subtask) => [subtask.name, subtask]));

  it('tags, the guard, the breaker, criteria, dependencies and resources', async () => {
    const model = await modelServer(() => ({ status: 500 }));
    const box = await boardFor(
      [
        // They come first, so that only their resource keeps them from starting together.
        { name: 'one', command: shell('tag done'), resources: ['browser'] },
        { name: 'two', command: shell('tag done'), resources: ['browser'] },
        {
          name: 'hops',
          command: shell('data "- hop$OPENCLAW_HOP"; [ $OPENCLAW_HOP = 2 ] && tag done || tag autopilot'),
        },
        { name: 'idle', command: shell('tag autopilot') },
        { name: 'down', skill: 'echo', sources: ['a.md'] },
        {
          name: 'redo',
          command: script(`tasks('append', ['--unit', 'u'], '- try' + hop); tag('done');`),
          acceptance: [{ contains: 'try2' }],
        },
        { name: 'after', skill: 'harvest', input: 'hop(\\d)', depends_on: ['hops'] },
        { name: 'post', command: shell('exit 1'), delivery: true },
      ].map((subtask) => ({ resources: [], ...subtask })),
      {
        files: { ...ECHO, ...sourcesNamed('a') },
        env: model.env,
        settings: { concurrency: 2, breaker: { limit: 3, network_wait_seconds: 0 } },
      },
    );
    const result = await box.run();
    expect(byName(result)).toMatchObject({
      hops: { state: 'done', hop: 2, failures: 0 },
      idle: { state: 'blocked', hop: 3, cause: 'breaker', problem: 'It returned autopilot without any progress.' },
      down: { state: 'blocked', hop: 3, cause: 'breaker' },
      redo: { state: 'done', hop: 2 },
      post: { state: 'need_user', hop: 1, cause: 'proof' },
    });
    expect(model.requests).toHaveLength(3);
    expect(counts(result)).toEqual({ hop1: 1, hop2: 1, try2: 1, 1: 1, 2: 1 });
    const timeOf = (name, type) => Date.parse(box.journal(name).find((record) => record.type === type).at);
    expect(timeOf('two', 'hop_start')).toBeGreaterThanOrEqual(timeOf('one', 'verdict'));
    expect(box.journal('hops').some(({ type }) => type === 'hop_taken')).toBe(isRemote);
  });

  it("a question, an agent's files and notes, a missing source and a request for subagents", async () => {
    const model = await modelServer(({ text, messages }) => {
      if (text === 'Draft') return 'shoes';
      const last = messages.at(-1).content;
      const source = /# Source: (.*)/.exec(text)[1];
      if (messages.at(-1).role === 'tool') return last.includes('b') && '- read';
      return {
        calls: [
          { name: 'write_file', args: { path: 'deep/found.txt', content: 'found' } },
          { name: 'memory_save', args: { content: 'A lesson', path: 'topic.md' } },
          { name: 'append_data', args: { text: `- ${source}` } },
          { name: 'read_file', args: { path: source } },
        ],
      };
    });
    const inner = { project: 'inner', goal: 'Help', subtasks: [{ name: 'help', goal: 'Help', command: ['true'] }] };
    const box = await boardFor(
      [
        { name: 'q', skill: 'asker' },
        { name: 'agent', sources: ['b.md', 'gone.md'] },
        { name: 'boss', command: shell('openclaw-tasks tasks run --file inner.json; tag done') },
      ].map((subtask) => ({ resources: [], ...subtask })),
      {
        files: { 'workspace/skills/asker/SKILL.md': ASKER, 'b.md': 'bbb', 'gone.md': '\0', 'inner.json': inner },
        env: model.env,
        settings: ONE_PROCESS,
      },
    );
    const first = byName(await box.run());
    expect(first).toMatchObject({
      q: { state: 'need_user', problem: expect.stringContaining('size') },
      agent: { state: 'need_user', cause: 'sources', completed: 1, total: 2 },
      boss: { state: 'need_user', cause: 'nesting', failures: 0 },
    });
    expect(first.agent.problem.split(':')[0]).toBe(box.path('gone.md'));
    expect(model.requests.some(({ messages }) => messages.at(-1).content === 'bbb')).toBe(true);
    expect(box.read(join(box.workspace.outputs, first.agent.id, 'deep/found.txt'))).toBe('found');
    expect(box.read('workspace/memory/topic.md')).toBe('A lesson\n\n');
    expect(readdirSync(box.workspace.projects)).toContain('inner.json');

    await answer(box.workspace, 'q', 'size: 42');
    expect(counts(await box.run())).toEqual({ 'shoes 42': 1, [box.path('b.md')]: 1, read: 1 });
    expect(model.requests.filter(({ text }) => text === 'Draft')).toHaveLength(1);
  });

  it("a project's budget counts what its other subtasks spend meanwhile", async () => {
    const held = latch();
    // Large, so that the cap has room for two first calls at once.
    const usage = { prompt_tokens: 90_000, completion_tokens: 10_000 };
    const model = await modelServer(async ({ text }) => {
      if (text === 'a') await held;
      else await until(() => model.requests.some((request) => request.text === 'a'));
      return { content: `- ${text}`, usage };
    });
    const box = await boardFor(
      [
        { name: 'slow', skill: 'echo', sources: ['a.md', 'b.md'], resources: [] },
        { name: 'quick', skill: 'echo', sources: ['c.md', 'd.md'], resources: [] },
      ],
      { files: { ...ECHO, ...sourcesNamed(...'abcd') }, env: model.env, plan: { budget: { tokens: 300_000 } } },
    );
    const running = box.startRun();
    await until(() => model.requests.length === 3 && box.statusText('quick').includes('tag: done'));
    held.open();
    expect(byName(await running.ended).slow).toMatchObject({
      state: 'partial',
      cause: 'budget',
      spent: { tokens: 100_000 },
    });
    expect(counts(await box.run('--budget', '1M'))).toEqual({ a: 1, b: 1, c: 1, d: 1 });
    expect(model.requests).toHaveLength(4);
  });

  it('steering, stopping and a time-out', async () => {
    const held = latch();
    const model = await modelServer(({ text }) => (text[0] === 'c' ? hang() : held.then(() => `- ${text[0]}`)));
    const box = await boardFor(
      [
        { name: 'read', skill: 'echo', sources: ['a.md', 'b.md', 'c.md'], parallel: 1 },
        {
          name: 'busy',
          command: shell(
            'trap \'trap "" TERM; sleep 0.2; echo bye; data "- last words"; exit\' TERM; log "busy $$"; gate never',
          ),
        },
        { name: 'late', command: shell('gate never'), timeout_seconds: 0.5 },
      ].map((subtask) => ({ resources: [], ...subtask })),
      { files: { ...ECHO, ...sourcesNamed(...'abc') }, env: model.env, settings: { breaker: { limit: 1 } } },
    );
    const running = box.startRun();
    const pid = Number((await box.event('busy')).split(' ')[1]);
    await until(() => model.requests.length === 1);
    await box.tasks('steer', 'read', 'Only temples');
    held.open();
    await until(() => model.requests.length === 3);
    expect(model.requests[2].text.match(/Only temples/g)).toHaveLength(1);

    await box.tasks('stop', 'busy');
    expect(identify(pid)).toBeUndefined();
    expect(box.dataText('busy')).toContain('- last words');
    await until(() => box.journal('late').some(({ type }) => type === 'verdict'));
    await box.tasks('stop');
    await running.ended;
    expect(viewsByName(box)).toMatchObject({
      read: { state: 'waiting', completed: 2, failures: 0, notes: [{ text: 'Only temples', is_read: true }] },
      busy: { state: 'partial', cause: 'stopped' },
      late: { state: 'blocked', problem: 'It timed out after 0.5 s.' },
    });
  });

  it('a second run reuses its units, and write_to writes on the board', async () => {
    const model = await modelServer(({ text }) => `- ${text}`);
    const box = await boardFor(
      [
        { name: 'read', skill: 'echo', sources: ['a.md', 'b.md'] },
        { name: 'copy', skill: 'harvest', input: 'a', sources: ['a.md'], write_to: 'out/copy.md' },
      ],
      { files: { ...ECHO, ...sourcesNamed(...'ab') }, env: model.env },
    );
    expect(states(await box.run())).toEqual({ read: 'done', copy: 'done' });
    expect(existsSync(box.path('out/copy.md'))).toBe(true);
    expect(box.journal('copy').some(({ type }) => type === 'hop_queued')).toBe(false);
    box.write('b.md', 'changed');
    expect(counts(await box.run())).toEqual({ a: 2, changed: 1 });
    expect(model.requests.map(({ text }) => text)).toEqual(['a', 'b', 'changed']);
  });
});
