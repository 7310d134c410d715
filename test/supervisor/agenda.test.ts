import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NOTHING_SPENT } from '../../src/board/budget.js';
import { newProgress } from '../../src/board/progress.js';
import { Agenda } from '../../src/supervisor/agenda.js';
import { decide } from '../../src/supervisor/decide.js';

const SIZE = 12;
const index = fc.nat(SIZE - 1);
const plan = fc.record({
  after: fc.array(index, { maxLength: 2 }),
  resources: fc.constantFrom(undefined, [], [], ['x'], ['y'], ['x', 'y']),
});
const change = fc.record({
  index,
  state: fc.constantFrom('waiting', 'running', 'done', 'done', 'blocked', 'need_user'),
  wakeAt: fc.constantFrom(undefined, undefined, undefined, 500, 5000),
  isBroken: fc.constantFrom(false, false, false, true),
  hops: fc.nat(3),
});

test('the subtasks that it picks lead to the same starts and waits as all would, whenever each was added', () => {
  const history = fc.record({
    plans: fc.array(plan, { minLength: SIZE, maxLength: SIZE }),
    changes: fc.array(change, { minLength: 20, maxLength: 40 }),
    concurrency: fc.integer({ min: 1, max: 4 }),
    budget: fc.constantFrom({}, { hops: 12 }),
  });
  let leftOut = 0;
  const property = fc.property(history, ({ plans, changes, concurrency, budget }) => {
    const subtasks = plans.map(({ after, resources }, at) => {
      const depends_on = after.filter((other) => other < at).map(String);
      return {
        plan: { id: String(at), depends_on, resources, timeout_seconds: 60, budget: {} },
        progress: newProgress(),
      };
    });
    const agenda = new Agenda();
    const tell = (one) => agenda.update(one.plan.id, { ...one, isActive: Boolean(one.isLive) });
    const joined = [];
    for (const { index, state, wakeAt, isBroken, hops } of changes) {
      for (const one of subtasks.slice(joined.length, index + 1)) {
        joined.push(one);
        agenda.add(one.plan);
        tell(one);
      }
      const isLive = state === 'running';
      const progress = { ...newProgress(), state, wakeAt, spent: { ...NOTHING_SPENT, hops } };
      tell(
        Object.assign(subtasks[index], {
          progress: { ...progress, open: isLive ? { startedAt: 0 } : undefined },
          isLive,
          isBroken,
        }),
      );
      const { ids, others } = agenda.pick(concurrency);
      leftOut += joined.length - ids.length;
      // Subtasks that a spent budget pauses are paused a few in each round.
      const gist = ({ actions, ...rest }) => ({ ...rest, actions: actions.filter(({ kind }) => kind !== 'pause') });
      const facts = { budget, concurrency, now: 1000 };
      const picked = decide({ ...facts, subtasks: ids.map((id) => subtasks[id]), others });
      expect(gist(picked)).toEqual(gist(decide({ ...facts, subtasks: joined })));
    }
  });
  fc.assert(property, { seed: 9, numRuns: 200 });
  expect(leftOut).toBeGreaterThan(10_000);
});
