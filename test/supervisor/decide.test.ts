import { expect, test } from 'vitest';
import { newProgress } from '../../src/board/progress.js';
import { decide, GRACE_MS } from '../../src/supervisor/decide.js';

const one = (id, { plan, progress, ...facts } = {}) => ({
  plan: { id, depends_on: [], resources: [], timeout_seconds: 60, budget: {}, ...plan },
  progress: { ...newProgress(), ...progress },
  ...facts,
});
const open = { state: 'running', open: { startedAt: 0 } };
const live = (id, facts) => one(id, { progress: open, isLive: true, ...facts });
const decision = (subtasks, facts) => decide({ subtasks, budget: {}, concurrency: 4, now: 1000, ...facts });
const actions = (...args) => decision(...args).actions.map(({ kind, id, why }) => `${why ?? kind} ${id}`);
const serial = { resources: undefined };
const after = (id) => ({ plan: { depends_on: [id] } });

test('it starts what is ready, within the limit and the resources', () => {
  const using = (...resources) => ({ plan: { resources } });
  const subtasks = [live('a', using('x')), one('b', using('x', 'y')), one('c', using('y')), one('d'), one('e')];
  expect(actions(subtasks, { concurrency: 3 })).toEqual(['start c', 'start d']);
});

test('a serial subtask keeps its turn while it waits out a network fault', () => {
  const subtasks = [one('a', { plan: serial, progress: { wakeAt: 5000 } }), one('b', { plan: serial })];
  expect(decision(subtasks)).toEqual({ actions: [], wakeAt: 5000, isFinished: false });
  expect(actions(subtasks, { now: 5000 })).toEqual(['start a']);
});

test('a subtask whose label no worker has gives up its turn, and a hop that it has in the queue', () => {
  const pair = (facts) => [one('a', { plan: serial, heldUntil: 2000, ...facts }), one('b', { plan: serial })];
  expect(actions(pair({}))).toEqual([]);
  expect(actions(pair({ hasNoWorker: true }))).toEqual(['start b']);
  const queued = { state: 'running', open: { startedAt: 0, isQueued: true } };
  expect(actions([live('a', { progress: queued, hasNoWorker: true })])).toEqual(['no_worker a']);
  expect(actions([live('a', { progress: queued }), live('b', { hasNoWorker: true })])).toEqual([]);
});

test('a dependant waits for a `done` that has been judged and can be read', () => {
  const progress = { state: 'done' };
  expect(actions([one('a', { progress }), one('b', after('a'))])).toEqual(['start b']);
  expect(actions([one('a', { claimedAt: 0 }), one('b', after('a'))])).toEqual(['judge a']);
  for (const first of [
    { progress, isBroken: true },
    { progress: { state: 'blocked' } },
    { progress: open, isBroken: true },
  ]) {
    expect(decision([one('a', first), one('b', after('a'))])).toMatchObject({ actions: [], isFinished: true });
  }
});

test.each([
  [{}, { now: 59_999 }, []],
  [{}, { now: 60_000 }, ['timeout a']],
  [{ isBroken: true }, { now: 60_000 }, ['timeout a']],
  [{ sleptMs: 3_600_000 }, { now: 3_601_000 }, ['extend a']],
  [{ sleptMs: 3_600_000, isBroken: true }, { now: 3_601_000, budget: { seconds: 9 } }, []],
  [{ claimedAt: 1000 }, { now: 999 + GRACE_MS }, []],
  [{ claimedAt: 1000 }, { now: 1000 + GRACE_MS }, ['lingering a']],
  [{}, { budget: { seconds: 1 } }, ['budget a']],
  [{}, { isStopping: true }, ['person a']],
  [{ isBusy: true }, { isStopping: true }, []],
  [{ isLive: false }, {}, ['judge a']],
  [{ isLive: false, claimedAt: 0 }, { isStopping: true }, []],
])('a running hop with %j and %j gets %j', (own, facts, expected) => {
  expect(actions([live('a', own)], facts)).toEqual(expected);
});

test("starts in one round do not pass the project's cap on hops", () => {
  expect(actions([one('a'), one('b')], { budget: { hops: 1 } })).toEqual(['start a', 'pause b']);
});
