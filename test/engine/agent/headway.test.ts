import { expect, test } from 'vitest';
import { Headway, steadyOutput } from '../../../src/engine/agent/headway.js';

const fails = (resultKey, wrote?) => ({ outcome: 'failed', callKey: 'test', resultKey, wrote });
const edits = (wrote, callKey = `edit to ${wrote}`) => ({ outcome: 'ok', callKey, resultKey: callKey, wrote });

/** The round in which the agent is stopped, if it is within a hundred. */
function stoppedIn(round) {
  const headway = new Headway();
  for (let number = 1; number <= 100; number++)
    for (const result of round(number)) {
      headway.add(result);
      if (headway.excess(result.callKey, 5)) return number;
    }
  return undefined;
}

test.each([
  ['the same failure', () => [fails('same')], 5],
  ['the same failure, which writes a log', (n) => [fails('same', `log ${n}`)], 5],
  ['the same failure after the same write', () => [edits('a'), fails('same')], 5],
  ['edits that each change the failure', (n) => [edits(n), fails(n)], undefined],
  ['edits that never change the failure', (n) => [edits(n), fails('same')], 25],
  ['a failure that differs by itself', (n) => [fails(n)], 25],
  ['edits back and forth, with tests', (n) => [edits(n % 2 ? 'a' : 'b'), fails(n % 2)], 6],
  ['edits back and forth, without', (n) => [edits(n % 2 ? 'a' : 'b')], 11],
])('%s', (_, round, stop) => {
  expect(stoppedIn(round)).toBe(stop);
});

test.each([
  ['✖ adds (1.52ms)\nℹ duration_ms 80.1', '✖ adds (12.3ms)\nℹ duration_ms 102.55'],
  ['  duration_ms: 0.5\n(node:12) Warning', '  duration_ms: 11.25\n(node:3456) Warning'],
  ['Start at 18:07:07\nDuration 9.31s (tests 600ms)', 'Start at 18:07:19\nDuration 10.2s (tests 1.1s)'],
  ['=== 2 failed in 0.12s === <A at 0x7f3a2b1c>', '== 2 failed in 10.31s == <A at 0x7f99aa00>'],
  ['✓ a\n✓ b (53ms)\nin /tmp/x-Ab3/f', '✓ b\n✓ a\nin /tmp/x-9zQ/f'],
  ['real 0m1.204s', 'real 1m10.9s'],
])('%j and %j are the same result', (one, other) => {
  expect(steadyOutput(one)).toBe(steadyOutput(other));
});

test.each(['# fail 6', '6 specs, 6 failures', 'expected 6 to be 7', 'at a.js:6:1', '6 tests missing'])(
  '%j is not',
  (text) => {
    expect(steadyOutput(text)).not.toBe(steadyOutput(text.replace('6', '5')));
  },
);
