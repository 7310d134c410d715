import { expect, test } from 'vitest';
import { newProgress } from '../../src/board/progress.js';
import { verdictOf } from '../../src/supervisor/verdict.js';

function judge({ tag, ownEnd, failure, stoppedFor, isQueued, delivery, failures = 2, refusals = 1, ...ending }) {
  const open = { stoppedFor, isQueued, ending: failure ? { failure: { message: 'It failed.', ...failure } } : ownEnd };
  const facts = {
    plan: { delivery, timeout_seconds: 60 },
    progress: { ...newProgress(), open, failures, refusals },
    claim: tag && { tag, completed: 1, total: 2, next: '', files: [] },
    wasSeenAlive: true,
    isOnBoard: true,
    ...ending,
  };
  return verdictOf(facts, { settings: { limit: 5, network_wait_seconds: 10 }, now: 0 });
}
const refused = { outcome: 'refused', reason: 'Too few.' };
const undecided = { outcome: 'undecided', failure: { kind: 'network', message: 'No reviewer.' } };
const disk = { kind: 'permanent', cause: 'disk' };

test.each([
  [
    { tag: 'done', check: { outcome: 'accepted' } },
    { state: 'done', failures: 0 },
  ],
  [
    { tag: 'done', check: refused, hasProgressed: true },
    { failures: 3, refusals: 2, new_attempt: true },
  ],
  [
    { tag: 'done', check: undecided },
    { state: 'blocked', failures: 2, keeps_claim: true },
  ],
  [
    { tag: 'autopilot', hasProgressed: true },
    { state: 'waiting', failures: 1 },
  ],
  [{ tag: 'autopilot' }, { state: 'waiting', failures: 3 }],
  [{ tag: 'autopilot', isOnBoard: false }, { state: 'closed' }],
  [
    { tag: 'partial', stoppedFor: 'timeout' },
    { state: 'partial', failures: 2 },
  ],
  [{}, { state: 'waiting', failures: 3 }],
  [{ failures: 4 }, { state: 'blocked', cause: 'breaker' }],
  [
    { failures: 4, refusals: 0, hasProgressed: true },
    { state: 'waiting', failures: 1 },
  ],
  [{ wasSeenAlive: false }, { state: 'waiting', failures: 2 }],
  [{ wasSeenAlive: false, stoppedFor: 'timeout' }, { failures: 3 }],
  [{ stoppedFor: 'person' }, { state: 'waiting', failures: 2 }],
  [{ stoppedFor: 'no_worker' }, { state: 'waiting', failures: 2 }],
  [
    { stoppedFor: 'person', isQueued: true, delivery: true },
    { state: 'waiting', failures: 2 },
  ],
  [
    { isQueued: true, delivery: true },
    { state: 'waiting', failures: 3 },
  ],
  [{ stoppedFor: 'person', ownEnd: {} }, { failures: 3 }],
  [{ failure: { kind: 'network' } }, { wake_at: 10_000 }],
  [{ failure: { kind: 'network', retry_after_ms: 1e12 } }, { wake_at: 3_600_000 }],
  [{ failure: disk }, { state: 'blocked', cause: 'disk' }],
])('%j gives %j', (ending, verdict) => {
  expect(judge(ending)).toMatchObject(verdict);
});

test.each([
  {},
  { wasSeenAlive: false },
  { stoppedFor: 'person' },
  { failure: { kind: 'network' } },
  { failure: disk },
  { tag: 'done', check: refused },
])('a delivery that ends with %j waits for a person', (ending) => {
  expect(judge({ ...ending, delivery: true })).toMatchObject({
    state: 'need_user',
    cause: 'proof',
    wake_at: undefined,
  });
});
