import { expect, onTestFinished, test, vi } from 'vitest';
import { RunState } from '../../src/engine/run-state.js';
import { readClocks, timeLeft } from '../../src/system/clock.js';
import { project, shell } from '../support/project.js';
import { until } from '../support/sandbox.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const HOURS = 7_200_000;

/** Sets this process's wall clock, and leaves its timers and the monotonic clock alone. */
function setClock(byMs) {
  const Real = Date;
  class Shifted extends Real {
    constructor(...args) {
      super(...(args.length > 0 ? args : [Shifted.now()]));
    }
    static now = () => Real.now() + byMs;
  }
  vi.stubGlobal('Date', Shifted);
  onTestFinished(() => void vi.unstubAllGlobals());
}

test.each([
  ['set back', { wall: 2000 - HOURS, steady: 2000, boot: 'a' }, 3000],
  ['set forward', { wall: 2000 + HOURS, steady: 2000, boot: 'a' }, 3000],
  ['left alone, after a reboot', { wall: 4000, steady: 10, boot: 'b' }, 1000],
  ['set back, after a reboot', { wall: -HOURS, steady: 10, boot: 'b' }, 5000],
])('what is left of five seconds with the clock %s', (_, now, left) => {
  expect(timeLeft({ from: 0, until: 5000, clocks: { wall: 0, steady: 0, boot: 'a' } }, now)).toBe(left);
});

test('a supervisor that starts after the clock was set back does not wait for it to catch up', async () => {
  const box = await project([{ name: 'a', command: shell('data "- x"; tag done') }]);
  box.track('a').recordVerdict({ state: 'waiting', failures: 1, refusals: 0, wake_at: Date.now() + 100 });
  setClock(-HOURS);
  expect(await box.supervise()).toMatchObject([{ state: 'done' }]);
});

test.each([HOURS, -HOURS])('a hop is charged its own time when the clock moves by %i ms under it', async (ms) => {
  const box = await project([{ name: 'a', command: shell('log began; gate go; data "- x"; tag done') }]);
  const supervising = box.supervise();
  await until(() => box.events().length > 0);
  setClock(ms);
  box.write('go', '');
  const [{ state, hop, spent }] = await supervising;
  expect([state, hop, spent.seconds > 0 && spent.seconds < 1800]).toEqual(['done', 1, true]);
});

test("a question's deadline moves with the clock", () => {
  const [clocks, deadline] = [readClocks(), Date.now() + 60_000];
  setClock(HOURS);
  const state = RunState.of([
    { type: 'run_paused', step: 'ask', question: '?', deadline: new Date(deadline).toISOString(), clocks },
  ]);
  expect(Math.round((Date.parse(state.of('ask').deadline) - deadline) / 1000)).toBe(HOURS / 1000);
});
