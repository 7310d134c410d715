import { expect, test } from 'vitest';
import { allowedAt, correctTokens, newAllowance, noteTold, spend, toldIn } from '../../../src/models/gate/allowance.js';

const CALL = { requests: 1, tokens: 100 };

test.each([
  [
    { 'x-ratelimit-remaining-requests': '3', 'x-ratelimit-reset-requests': '2.5s' },
    { requests: { left: 3, resetMs: 2500 } },
  ],
  [{ 'x-ratelimit-remaining-tokens': '0', 'x-ratelimit-reset-tokens': '120ms' }, { tokens: { left: 0, resetMs: 120 } }],
  [
    { 'x-ratelimit-remaining-requests': '9', 'x-ratelimit-reset-requests': '2h6m0s' },
    { requests: { left: 9, resetMs: 60_000 } },
  ],
  [{ 'ratelimit-remaining': '1', 'ratelimit-reset': '7' }, { requests: { left: 1, resetMs: 7000 } }],
  [{ 'x-ratelimit-remaining-tokens': '-1', 'x-ratelimit-reset-tokens': '0' }, undefined],
  [{ 'x-ratelimit-remaining-requests': '5' }, undefined],
  [{ 'x-ratelimit-remaining-requests': '5', 'x-ratelimit-reset-requests': 'soon' }, undefined],
])('reads the headers %j', (headers, told) => {
  expect(toldIn(new Headers(headers))).toEqual(told);
});

test.each([
  ['anthropic-ratelimit-requests-remaining', 'anthropic-ratelimit-requests-reset', (at) => new Date(at).toISOString()],
  ['x-ratelimit-remaining', 'x-ratelimit-reset', (at) => String(at)],
  ['x-ratelimit-remaining', 'x-ratelimit-reset', (at) => String(at / 1000)],
])('reads a time of day beside %s', (remaining, reset, spell) => {
  const { requests } = toldIn(new Headers({ [remaining]: '4', [reset]: spell(Date.now() + 50_000) }));
  expect(requests.resetMs).toBeGreaterThan(30_000);
  expect(requests.resetMs).toBeLessThanOrEqual(50_000);
});

test('what is left counts the calls that were sent after the one that was told', () => {
  const allowance = newAllowance();
  const first = spend(allowance, CALL, {}, 0);
  spend(allowance, CALL, {}, 0);
  noteTold(allowance, { requests: { left: 2, resetMs: 5000 } }, first, 10);
  expect(allowedAt(allowance, CALL)).toBe(0);
  spend(allowance, CALL, {}, 10);
  expect(allowedAt(allowance, CALL)).toBe(5010);
  // One call goes at the reset, and the others wait for its headers.
  const scout = spend(allowance, CALL, {}, 5010);
  expect(allowedAt(allowance, CALL)).toBe(6010);
  noteTold(allowance, { requests: { left: 2, resetMs: 5000 } }, scout, 5020);
  noteTold(allowance, { requests: { left: 0, resetMs: 5000 } }, first, 5030);
  expect(allowedAt(allowance, CALL)).toBe(5010);
});

test('stated rates space the calls, by the tokens that they really used', () => {
  const allowance = newAllowance();
  const stated = { requests_per_minute: 60, tokens_per_minute: 12_000 };
  spend(allowance, CALL, stated, 0);
  expect(allowedAt(allowance, CALL)).toBe(1010);
  correctTokens(allowance, 300, stated);
  expect(allowedAt(allowance, CALL)).toBe(2020);
});

test('headers that came only with a refusal are dropped at the first answer without them', () => {
  const allowance = newAllowance();
  noteTold(allowance, { requests: { left: 0, resetMs: 1000 } }, spend(allowance, CALL, {}, 0), 0);
  noteTold(allowance, {}, spend(allowance, CALL, {}, 1000), 1010);
  expect(allowedAt(allowance, CALL)).toBe(1000);
});
