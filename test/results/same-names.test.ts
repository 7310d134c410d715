import fc from 'fast-check';
import { expect, test } from 'vitest';
import { likelyMatches } from '../../src/results/likely-matches.js';
import { itemKey } from '../../src/results/names.js';
import { acceptedMerges } from '../../src/results/same-names.js';

const fresh = (names) => names.map((name) => ({ name, count: 1, isNew: true }));
const pairsOf = (groups) => groups.flatMap(([first, ...others]) => others.map((other) => [first, other]));
const mergesOf = (...groups) => acceptedMerges(fresh([...new Set(groups.flat())]), pairsOf(groups));

test.each([
  ['Node.js support', 'Node.js version support'],
  ['Apache 2.0', 'Apache License, Version 2'],
  ['World War 2', 'World War II'],
  ['清水寺', 'Kiyomizu-dera'],
  ['C++', 'C++ language'],
  ['lost card', 'I lost my card'],
])('%s may take in %s', (name, other) => {
  expect(mergesOf([other, name])).toEqual({ [name]: [other] });
});

test.each([
  [['C', 'C++', 'C#']],
  [['c', 'c++', 'C＃', 'Java', 'Rust']],
  [['Node 18', 'Node 20', 'Node']],
  [['Python 3.1', 'Python 3.10']],
  [['World War I', 'World War II']],
  [['phase one', 'phase two']],
  [['第一章', '第二章']],
  [['Vitamin C', 'Vitamin D']],
  [['5 degrees', '-5 degrees']],
  [['https://a.example/x', 'https://a.example/y']],
  [['apple', 'pear', 'plum', 'fig', 'cherry', 'melon']],
])('%j stay apart, whatever a model says', (group) => {
  expect(mergesOf(group)).toEqual({});
});

test('a doubtful group keeps the names that are spelt alike', () => {
  expect(mergesOf(['Node 18', 'Node.js 18', 'Node 20', 'Deno', 'Bun'])).toEqual({ 'Node 18': ['Node.js 18'] });
});

test('three names merge round one of them, but not along a chain, and an invented name is ignored', () => {
  expect(mergesOf(['auto', 'car'], ['automobile', 'car'])).toEqual({ car: ['auto', 'automobile'] });
  expect(mergesOf(['car', 'vehicle'], ['vehicle', 'bicycle'])).toEqual({});
  expect(acceptedMerges(fresh(['car', 'bus']), [['car', 'motor car']])).toEqual({});
});

test('whatever a model replies, a name moves once at most, only if it is new, and never across a number', () => {
  const words = fc.constantFrom('node', 'Node.js', 'support', 'version', 'card', 'lost', '18', '20', '清水寺');
  const name = fc.array(words, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(' '));
  const names = fc.uniqueArray(fc.record({ name, count: fc.nat(3), isNew: fc.boolean() }), {
    selector: (one) => itemKey(one.name),
    size: 'medium',
  });
  const replies = fc.array(fc.array(fc.nat(20), { maxLength: 8 }));
  fc.assert(
    fc.property(names, replies, (all, reply) => {
      const batches = likelyMatches(all, () => 1 / 16);
      const sent = batches.flat();
      expect(new Set(sent).size).toBe(sent.length);
      expect(sent).toEqual(expect.arrayContaining(all.filter(({ isNew }) => isNew)));
      expect(batches.length).toBeLessThanOrEqual(Math.ceil(all.length / 8));
      for (const batch of batches) {
        expect(batch.length).toBeLessThanOrEqual(16);
        const pairs = pairsOf(reply.map((group) => group.map((index) => batch[index]?.name ?? 'invented')));
        const merges = acceptedMerges(batch, pairs);
        expect(acceptedMerges(batch.toReversed(), pairs.toReversed())).toEqual(merges);
        const involved = Object.entries(merges).flat(2);
        expect(new Set(involved).size).toBe(involved.length);
        expect(involved).not.toContain('invented');
        for (const [into, others] of Object.entries(merges))
          for (const other of others) {
            expect(batch.find((one) => one.name === other).isNew).toBe(true);
            expect(other.match(/\d+/g)).toEqual(into.match(/\d+/g));
          }
      }
    }),
    { seed: 4, numRuns: 300 },
  );
});
