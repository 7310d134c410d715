import { describe, expect, test } from 'vitest';
import { identify } from '../../src/system/processes.js';
import { board, counts, script, states } from '../support/board.js';
import { until } from '../support/sandbox.js';

const brief = script(`log('start ' + name); tasks('checkpoint', ['--next', 'x']); log('end ' + name); tag('done')`);
const gated = script(
  `log('start ' + hop + ' ' + process.pid + ' ' + process.ppid); await gate('go'); data('- found'); tag('done')`,
);
const pidsOf = (event) => event.split(' ').slice(2).map(Number);
const inTurn = (...names) => names.flatMap((name) => [`start ${name}`, `end ${name}`]);

describe('who runs when', () => {
  test('subtasks that declare nothing run one at a time, in plan order but for their dependencies', async () => {
    const box = board([
      { name: 'c', command: brief, depends_on: ['a'] },
      { name: 'b', command: brief },
      { name: 'a', command: brief },
    ]);
    await box.run();
    expect(box.events()).toEqual(inTurn('b', 'a', 'c'));
  });

  test('independent subtasks run together, up to the limit', async () => {
    const waits = script(`log('start ' + name); await gate('go'); log('end ' + name); tag('done')`);
    const box = board(['a', 'b', 'c'].map((name) => ({ name, resources: [], command: waits })));
    const running = box.startRun('--concurrency', '2');
    await Promise.all([box.event('start a'), box.event('start b')]);
    expect(states(await box.tasks('status'))).toEqual({ a: 'running', b: 'running', c: 'waiting' });
    box.write('go', '');
    expect((await running.ended).code).toBe(0);
  });

  test('a shared resource never overlaps, across projects and supervisors too', async () => {
    const subtasks = (names) =>
      names.map((name) => ({
        name,
        goal: name,
        command: brief,
        resources: name === 'a' ? ['db', 'Browser'] : ['browser'],
      }));
    const box = board(subtasks(['a', 'b', 'c']), {
      files: { 'other.yaml': { goal: 'other', subtasks: subtasks(['x', 'y', 'z']) } },
    });
    const results = await Promise.all([box.run(), box.tasks('run', '--file', 'other.yaml', '--yes')]);
    expect(results.map(({ code }) => code)).toEqual([0, 0]);
    const started = box
      .events()
      .filter((event) => event.startsWith('start'))
      .map((event) => event.slice(6));
    expect(started).toHaveLength(6);
    expect(box.events()).toEqual(inTurn(...started));
  });
});

describe('stopping and resuming', () => {
  test('Ctrl-C ends the subagents, counts no failure, and the same command goes on', async () => {
    const box = board([{ name: 'a', command: gated }]);
    const running = box.startRun();
    const pids = pidsOf(await box.event('start 1'));
    running.child.kill('SIGINT');
    const stopped = await running.ended;
    expect([stopped.code, ...pids.map(identify)]).toEqual([130, undefined, undefined]);
    expect(stopped.json.subtasks[0]).toMatchObject({ state: 'waiting', failures: 0 });
    box.write('go', '');
    expect((await box.run()).json).toMatchObject({ project: 'job', complete: true });
  });

  test('--detach returns at once, and stop ends the supervisor and its subagents', async () => {
    const box = board([{ name: 'a', command: gated }]);
    await box.plan();
    expect((await box.tasks('spawn', '--yes', '--detach')).code).toBe(0);
    const pids = pidsOf(await box.event('start 1'));
    expect((await box.tasks('stop')).json).toEqual({ stopped: ['job'] });
    expect(pids.map(identify)).toEqual([undefined, undefined]);
    expect(states(await box.tasks('status'))).toEqual({ a: 'waiting' });

    await box.tasks('spawn', '--detach');
    await box.event('start 2');
    const watching = box.start(['tasks', 'status', '--watch', '--json']);
    box.write('go', '');
    expect(states(await watching.ended)).toEqual({ a: 'done' });
  });

  test('a second spawn starts nothing twice, and ends when the first does', async () => {
    const box = board([{ name: 'a', command: gated }]);
    const first = box.startRun();
    await box.event('start 1');
    const second = box.start(['tasks', 'spawn', '--json']);
    await until(() => second.output.stderr.includes('job is already running'));
    box.write('go', '');
    expect([(await first.ended).code, states(await second.ended)]).toEqual([0, { a: 'done' }]);
    expect(box.events()).toHaveLength(1);
  });

  test("a killed supervisor's subagent is adopted", async () => {
    const box = board([{ name: 'a', command: gated }]);
    const first = box.startRun();
    await box.event('start 1');
    first.child.kill('SIGKILL');
    await first.ended;
    const second = box.startRun();
    await until(() => second.output.stderr.includes('is adopted'));
    box.write('go', '');
    expect(counts(await second.ended)).toEqual({ found: 1 });
    expect(box.events()).toHaveLength(1);
  });

  test('a hop lost with its supervisor is not counted, and its program is ended before the next starts', async () => {
    const box = board([{ name: 'a', command: gated }]);
    const first = box.startRun();
    const [program, subagent] = pidsOf(await box.event('start 1'));
    first.child.kill('SIGKILL');
    await first.ended;
    process.kill(subagent, 'SIGKILL');
    await until(() => !identify(subagent));
    expect(states(await box.tasks('status'))).toEqual({ a: 'waiting' });
    const second = box.startRun();
    await box.event('start 2');
    expect(identify(program)).toBeUndefined();
    box.write('go', '');
    expect(counts(await second.ended)).toEqual({ found: 1 });
    expect(
      box
        .journal('a')
        .filter(({ type }) => type === 'verdict')
        .map(({ failures }) => failures),
    ).toEqual([0, 0]);
  });

  test('a subagent whose hop is over can report nothing', async () => {
    const box = board([{ name: 'a', command: script(`tag('blocked')`) }]);
    const [{ id }] = (await box.run()).json.subtasks;
    const late = await box.cli(['tasks', 'append', id], {
      stdin: '- late',
      env: { OPENCLAW_TASK_ID: id, OPENCLAW_HOP: '1' },
    });
    expect([late.code, box.dataText('a')]).toEqual([2, '']);
    expect(late.stderr).toContain(`Hop 1 of ${id} is over`);
  });
});
