import { writeFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { projectFile, updateProject } from '../../src/board/project.js';
import { writeReturn } from '../../src/board/report-back.js';
import { close, retry } from '../../src/operations/tasks/intervene.js';
import { stop } from '../../src/operations/tasks/stop.js';
import { judgeHop, startHop } from '../../src/supervisor/hops.js';
import { supervisorLease } from '../../src/supervisor/leases.js';
import { identify, isAlive } from '../../src/system/processes.js';
import { script } from '../support/board.js';
import { send, started } from '../support/processes.js';
import { project, shell } from '../support/project.js';
import { until } from '../support/sandbox.js';

// Every test here runs as on a network folder, where the watcher hears nothing.
vi.mock('node:fs', async (original) => {
  const watcher = { on: () => watcher, close: () => {} };
  return { ...(await original()), watch: () => watcher };
});

const DONE = { tag: 'done', completed: 1, total: 1, next: '', files: [] };
const gated = shell('log "start $OPENCLAW_HOP $PPID"; gate go; tag done');
const subagentOf = async (box) => identify(Number((await box.event('start 1')).split(' ')[2]));

function moveClock(ms) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

/** The time passes with the machine awake. */
function passTime(ms) {
  moveClock(ms);
  const steady = process.hrtime.bigint;
  const clock = vi.spyOn(process.hrtime, 'bigint').mockImplementation(() => steady() + BigInt(ms) * 1_000_000n);
  onTestFinished(() => clock.mockRestore());
}

test.each([
  ['a close', 'closed', (box) => close(box.workspace, 'a')],
  ['a Return', 'done', (box) => writeReturn(box.subtask('a'), DONE)],
  ['a Return by hand', 'done', (box) => writeFileSync(box.subtask('a').files.status, '## Subagent Return\ntag: done')],
])('%s that comes while a subagent is being launched wins, and no brief is sent', async (_, state, act) => {
  const box = await project([{ name: 'a' }]);
  async function launch() {
    await act(box);
    const { id, child } = started(['sleep', '600']);
    return { process: id, run: expect.unreachable, dismiss: () => child.kill() };
  }
  expect(await startHop(box.track('a'), { launcher: { launch } })).toBe('overtaken');
  expect(box.views()).toMatchObject([{ state, hop: 0 }]);
});

test('a Return that comes while an earlier one is being checked is the one that is judged', async () => {
  const box = await project([
    { name: 'a', acceptance: [{ command: shell('log checking; until [ -e go ]; do sleep 0.02; done') }] },
  ]);
  await writeReturn(box.subtask('a'), DONE);
  const judging = judgeHop(box.track('a'), box.scope);
  await box.event('checking');
  await writeReturn(box.subtask('a'), { ...DONE, tag: 'blocked', next: 'It was wrong.' });
  box.write('go', '');
  await judging;
  expect(await box.supervise()).toMatchObject([{ state: 'blocked', problem: 'It was wrong.' }]);
});

test("a retry leaves a running hop's hand-written Return alone", async () => {
  const box = await project([{ name: 'a', command: shell('tag done; log tagged; gate go') }]);
  const running = box.supervise();
  await box.event('tagged');
  await retry(box.workspace, 'a');
  box.write('go', '');
  expect(await running).toMatchObject([{ state: 'done', hop: 1 }]);
});

test('a proof can be written by hand after `done` was refused', async () => {
  const box = await project([{ name: 'a', delivery: true, command: shell('tag done') }]);
  expect(await box.supervise()).toMatchObject([{ state: 'need_user' }]);
  writeFileSync(
    box.subtask('a').files.status,
    '## Subagent Return\ntag: done\nproof: channel=c; message_id=1; location=l',
  );
  expect(await box.supervise()).toMatchObject([{ state: 'done', hop: 1 }]);
});

test('a new attempt counts from 0, also after the breaker and a retry', async () => {
  const command = shell(`log "$(grep -o '[0-9]/[0-9]' "$OPENCLAW_STATUS_FILE" | head -1)"
    tag done; echo 'completed: 3/3' >> "$OPENCLAW_STATUS_FILE"`);
  const box = await project([{ name: 'a', command, acceptance: [{ min_items: 1 }] }], {
    settings: { breaker: { limit: 1 } },
  });
  await box.supervise();
  await retry(box.workspace, 'a');
  await box.supervise();
  expect(box.events()).toEqual(['0/1', '0/3']);
});

test("a night's sleep is no time-out, and is not charged", async () => {
  const box = await project([{ name: 'a', command: gated, timeout_seconds: 600 }]);
  const running = box.supervise();
  await box.event('start 1');
  moveClock(8 * 3_600_000);
  await until(() => box.journal('a').some(({ type }) => type === 'hop_slept'));
  box.write('go', '');
  const [{ state, hop, spent }] = await running;
  expect([state, hop, spent.seconds < 600]).toEqual(['done', 1, true]);
});

test('a frozen subagent is shown as silent, and the time-out ends it', async () => {
  const box = await project([{ name: 'a', command: gated, timeout_seconds: 900 }], {
    settings: { breaker: { limit: 1 } },
  });
  const running = box.supervise();
  const subagent = await subagentOf(box);
  send(subagent, 'SIGSTOP');
  moveClock(1_000_000);
  expect(box.views()).toMatchObject([{ state: 'running', problem: null }]);
  const steady = process.hrtime.bigint;
  const clock = vi.spyOn(process.hrtime, 'bigint').mockImplementation(() => steady() + 10n ** 12n);
  onTestFinished(() => clock.mockRestore());
  expect(box.views()).toMatchObject([{ state: 'running', problem: 'No sign of life for 16 min.' }]);
  expect([await running, isAlive(subagent)]).toMatchObject([[{ problem: 'It timed out after 900 s.' }], false]);
});

test('a time-out is counted, and ends the whole process tree', async () => {
  const command = script(`
    const { spawn } = await import('node:child_process');
    log(spawn('sleep', ['600'], { detached: true }).pid);
    await gate('never');`);
  const box = await project([{ name: 'a', command, timeout_seconds: 900 }], { settings: { breaker: { limit: 1 } } });
  const running = box.supervise();
  const daemon = identify(Number(await box.event('')));
  passTime(1_000_000);
  expect(await running).toMatchObject([{ state: 'blocked', failures: 1, problem: 'It timed out after 900 s.' }]);
  expect(isAlive(daemon)).toBe(false);
});

test('a program that lingers after its tag is stopped, and the tag is honoured', async () => {
  const box = await project([{ name: 'a', command: shell('tag done; log tagged; gate never') }]);
  const running = box.supervise();
  await box.event('tagged');
  // The grace runs from when the supervisor sees the tag, so the clock is moved until it has.
  moveClock(0);
  await until(() => {
    vi.setSystemTime(Date.now() + 1000);
    return box.journal('a').some(({ type }) => type === 'hop_stop');
  });
  expect(await running).toMatchObject([{ state: 'done', hop: 1 }]);
  expect(box.journal('a').find(({ type }) => type === 'hop_stop')).toMatchObject({ why: 'lingering' });
});

test('a subagent that an earlier supervisor launched and never briefed is ended', async () => {
  const box = await project([{ name: 'a', command: shell('tag done') }]);
  const { id } = started(['sleep', '600']);
  box.track('a').lease.take(id);
  expect([await box.supervise(), isAlive(id)]).toMatchObject([[{ state: 'done' }], false]);
});

test('a project file that is broken for a while, or a stop from a clock set ahead, stops nothing', async () => {
  const box = await project([{ name: 'a', command: gated }]);
  await updateProject(box.workspace, 'job', (stored) => {
    stored.stop_requested_at = '2999-01-01T00:00:00.000Z';
  });
  const running = box.supervise();
  await box.event('start 1');
  writeFileSync(projectFile(box.workspace, 'job'), '{');
  box.write('go', '');
  expect(await running).toMatchObject([{ state: 'done' }]);
});

test('stop reaches a supervisor that takes over meanwhile, with broken settings too', async () => {
  const box = await project([{ name: 'a', command: gated }]);
  const first = started(['sleep', '600']);
  supervisorLease(box.workspace, 'job').take(first.id);
  box.write('workspace/orchestrator.yaml', 'concurrency: [');
  const stopping = stop(box.workspace);
  await until(() => box.read('workspace/projects/job.json').includes('stop_requested_at'));
  supervisorLease(box.workspace, 'job').release(first.id);
  const running = box.supervise();
  expect([await stopping, await running, isAlive(first.id)]).toMatchObject([['job'], [{ state: 'waiting' }], true]);
});

test('stop kills a supervisor that is frozen', async () => {
  const box = await project([{ name: 'a' }]);
  const frozen = started(['sleep', '600']);
  supervisorLease(box.workspace, 'job').take(frozen.id);
  const real = performance.now.bind(performance);
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => real() * 100);
  onTestFinished(() => clock.mockRestore());
  expect([await stop(box.workspace), isAlive(frozen.id)]).toEqual([['job'], false]);
});
