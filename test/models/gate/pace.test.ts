import { expect, test } from 'vitest';
import { bucket, fixedWindow, slidingWindow } from '../../../bench/support/limiters.mjs';
import { newPace, noteRefused, noteSent } from '../../../src/models/gate/pace.js';
import { seeded } from '../../support/random.js';

const NAMINGS = {
  seconds: (ms) => Math.ceil(ms / 1000) * 1000,
  milliseconds: (ms) => Math.ceil(ms),
  none: () => undefined,
};

/** Sends `calls` through the pace in simulated time, the first alone and then 16 at once. */
function simulate(limiter, { calls, naming = NAMINGS.seconds, seed = 1 }) {
  const random = seeded(seed);
  const pace = newPace();
  const flying = [];
  let [now, answered, refused] = [1, 0, 0];
  while (answered < calls) {
    const mayGo = flying.length < Math.min(answered === 0 ? 1 : 16, calls - answered);
    if (mayGo && pace.nextAt <= now) {
      noteSent(pace, now);
      const wait = limiter(now);
      flying.push({ sentAt: now, wait, endsAt: now + (wait ? 20 : 900 + random.below(answered === 0 ? 4000 : 200)) });
      flying.sort((a, b) => a.endsAt - b.endsAt);
    } else if (mayGo && pace.nextAt < (flying[0]?.endsAt ?? Infinity)) now = pace.nextAt;
    else {
      const { sentAt, wait, endsAt } = flying.shift();
      now = endsAt;
      if (wait) noteRefused(pace, { sentAt, waitMs: naming(wait) }, now);
      if (wait) refused++;
      else answered++;
    }
  }
  return { perMinute: (calls / now) * 60_000, refusedShare: refused / (calls + refused) };
}

const LIMITERS = {
  'a fixed window': (calls) => fixedWindow(calls, 60_000),
  'a sliding window': (calls) => slidingWindow(calls, 60_000),
  'a bucket of a minute': (calls) => bucket(calls, 60_000, calls),
  'a bucket of ten': (calls) => bucket(calls, 60_000, 10),
};
const CASES = Object.keys(LIMITERS).flatMap((kind) => [30, 120, 600].map((perMinute) => ({ kind, perMinute })));

test.each(CASES)(
  'under $kind of $perMinute a minute, it gets 90% of the rate with few refusals',
  ({ kind, perMinute }) => {
    for (let seed = 0; seed < 20; seed++) {
      const naming = seed % 2 ? NAMINGS.seconds : NAMINGS.milliseconds;
      const result = simulate(LIMITERS[kind](perMinute), { calls: Math.max(240, 6 * perMinute), naming, seed });
      expect(result.perMinute).toBeGreaterThan(0.9 * perMinute);
      // A wait that is rounded up to seconds leaves some slack, and an exact one leaves none.
      expect(result.refusedShare).toBeLessThan(seed % 2 ? 0.1 : 0.16);
    }
  },
);

test.each(CASES)('under $kind of $perMinute a minute that names no wait, it gets 80%', ({ kind, perMinute }) => {
  const result = simulate(LIMITERS[kind](perMinute), { calls: 20 * perMinute, naming: NAMINGS.none });
  expect(result.perMinute).toBeGreaterThan(0.8 * perMinute);
  expect(result.refusedShare).toBeLessThan(0.25);
});

test('it speeds up again when the limit is lifted', () => {
  const limiter = bucket(60, 60_000, 5);
  expect(simulate((now) => (now < 30_000 ? limiter(now) : 0), { calls: 3000 }).perMinute).toBeGreaterThan(700);
});

test('it slows down when the limit is lowered', () => {
  const [before, after] = [bucket(300, 60_000, 10), bucket(60, 60_000, 10)];
  const result = simulate((now) => (now < 60_000 ? before : after)(now), { calls: 1200 });
  expect(result.perMinute).toBeGreaterThan(0.9 * 75);
  expect(result.refusedShare).toBeLessThan(0.1);
});

test('a server that refuses every fifth call, at any pace, does not slow it to a halt', () => {
  let count = 0;
  // Four calls in each second of waiting would be 240 a minute.
  expect(simulate(() => (++count % 5 ? 0 : 1000), { calls: 3000 }).perMinute).toBeGreaterThan(150);
});

test('one refusal costs only its wait', () => {
  let count = 0;
  // Without it, 160 calls take up to 15 s.
  expect(simulate(() => (++count === 3 ? 8000 : 0), { calls: 160 }).perMinute).toBeGreaterThan((160 / 25) * 60);
});
