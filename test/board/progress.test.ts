import { expect, test } from 'vitest';
import { advance } from '../../src/board/advance.js';
import { newProgress } from '../../src/board/progress.js';
import { checkpointOf, claimOf } from '../../src/board/standing.js';

const at = (seconds) => new Date(seconds * 1000).toISOString();
function lineOf(...events) {
  const progress = newProgress();
  for (const event of events) advance(progress, { at: at(0), ...event });
  return progress;
}
const point = { completed: 0, total: 1, next: '' };
const start = (fields) => ({ type: 'hop_start', hop: 1, pid: 1, data_bytes: 0, ...point, ...fields });
const verdict = (state, fields) => ({ type: 'verdict', state, failures: 0, refusals: 0, ...fields });
const claim = (tag, fields) => ({ tag, files: [], ...point, ...fields });
const closed = { type: 'closed', reason: 'By the user.' };
const retried = { type: 'retried' };

test('a decision is void if a person acted between its making and its record', () => {
  expect(lineOf(closed, start({ revision: 0 }))).toMatchObject({ state: 'closed', hop: 0 });
  const late = lineOf(start({ revision: 0 }), retried, verdict('blocked', { revision: 1, failures: 5 }));
  expect(late).toMatchObject({ state: 'running', failures: 0 });
  const returned = lineOf({ type: 'return', ...claim('done') }, start({ revision: 0 }));
  expect([returned.hop, returned.claim.tag]).toEqual([0, 'done']);
});

test('a record that has gone missing voids none of those after it', () => {
  expect(lineOf(start({ revision: 3 }), verdict('done', { revision: 4 })).state).toBe('done');
});

test('a retry or a close that comes just after `done` changes nothing', () => {
  expect(lineOf(start(), verdict('done'), retried, closed).state).toBe('done');
});

test('a subagent that has been replaced is not heard', () => {
  const late = [
    { type: 'return', hop: 1, ...claim('done') },
    { type: 'hop_end', hop: 1 },
  ];
  const progress = lineOf(start(), verdict('waiting'), start({ hop: 2 }), ...late);
  expect([progress.claim, progress.open.ending]).toEqual([undefined, undefined]);
});

test("a hop's time runs to its last sign of life, less the time that the machine slept", () => {
  const slept = { type: 'hop_slept', hop: 1, ms: 1_000_000, at: at(1010) };
  const progress = lineOf(
    start(),
    slept,
    { type: 'step_finished', at: at(1030) },
    verdict('waiting', { at: at(9000) }),
  );
  expect(progress.spent.seconds).toBe(30);
});

test('a status file that has been judged is no claim, until someone writes it anew', () => {
  const status = { ...point, return: claim('done'), digest: 'judged' };
  const progress = lineOf(start(), verdict('need_user', { claim: claim('done'), status_digest: 'judged' }));
  expect(claimOf(progress, status)).toBeUndefined();
  expect(claimOf(progress, { ...status, return: claim('need_user'), digest: 'shown' })).toBeUndefined();
  expect(claimOf(progress, { ...status, digest: 'edited' })).toEqual(claim('done'));
});

test('a claim that could not be checked stands after a retry, but not over a newer one', () => {
  const kept = verdict('blocked', { claim: claim('done', { proof: 'old' }), keeps_claim: true });
  const newer = claim('done', { proof: 'new' });
  expect(claimOf(lineOf(kept, retried), point).proof).toBe('old');
  expect(claimOf(lineOf(kept, { type: 'return', ...newer }, retried), point).proof).toBe('new');
  expect(claimOf(lineOf(kept, retried), { ...point, return: newer }).proof).toBe('new');
});

test('the checkpoint outlives a status file that a kill left empty or behind', () => {
  const far = { completed: 7, total: 9, next: 'page 8' };
  expect(checkpointOf(lineOf(start(far)), { completed: 0, total: 0, next: '', flaw: 'empty' })).toEqual(far);
  const progress = lineOf(start(), verdict('waiting', { claim: claim('autopilot', far), status_digest: 'old' }));
  expect(checkpointOf(progress, { ...point, digest: 'old' })).toEqual(far);
});

test('a done that has yet to reach the status file shows its own count', () => {
  const finished = { completed: 1, total: 1, next: '' };
  const done = claim('done', finished);
  const returned = [start(), { type: 'return', hop: 1, ...done }];
  for (const events of [returned, [...returned, verdict('done', { claim: done })]])
    expect(checkpointOf(lineOf(...events), { ...point, digest: 'running' })).toEqual(finished);
});
