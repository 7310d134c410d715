import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Journal } from '../../src/journal/journal.js';
import { sandbox } from '../support/sandbox.js';

function journalWith(...texts) {
  const { workspace } = sandbox();
  const open = () => new Journal(workspace, 'key');
  for (const text of texts) open().append({ type: 'note', text });
  return { open, file: open().file, bytes: readFileSync(open().file) };
}
const textsOf = (journal) => [...journal.readNew()].map(({ text }) => text);

test('cut at any byte, it keeps every whole record and takes the next', () => {
  const texts = ['清水寺', '{"at":"x"}\n'];
  const { open, file, bytes } = journalWith(...texts);
  const ends = [...bytes.keys()].filter((at) => bytes[at] === 10).slice(1);
  for (let length = 0; length <= bytes.length; length++) {
    const kept = texts.filter((_, index) => ends[index] <= length);
    writeFileSync(file, bytes.subarray(0, length));
    const follower = open();
    expect(textsOf(follower)).toEqual(kept);
    open().append({ type: 'note', text: 'next' }, { sync: false });
    expect([textsOf(follower), textsOf(open())]).toEqual([['next'], [...kept, 'next']]);
    expect(readFileSync(file).subarray(0, length)).toEqual(bytes.subarray(0, length));
  }
});

test('a record that lands right behind a torn one is not lost with it', () => {
  const { open, file, bytes } = journalWith('torn', 'whole');
  const [, torn, whole] = bytes.toString().split('\n');
  for (let length = 1; length <= torn.length; length++) {
    writeFileSync(file, `${torn.slice(0, length)}${whole}\n`);
    expect(textsOf(open())).toEqual(length < torn.length ? ['whole'] : ['torn', 'whole']);
  }
});

test('a record that is still being written is read once it is whole', () => {
  const { open, file, bytes } = journalWith('slow');
  const follower = open();
  writeFileSync(file, bytes.subarray(0, -9));
  expect(textsOf(follower)).toEqual([]);
  appendFileSync(file, bytes.subarray(-9));
  expect([textsOf(follower), textsOf(follower)]).toEqual([['slow'], []]);
});

test('any text comes back as it was, whatever rubbish lies before it', () => {
  const { open, file } = journalWith('');
  const rubbish = fc.oneof(fc.uint8Array(), fc.json());
  fc.assert(
    fc.property(rubbish, fc.string({ unit: 'binary' }), (before, text) => {
      writeFileSync(file, before);
      open().append({ type: 'note', text }, { sync: false });
      expect(textsOf(open())).toEqual([text]);
    }),
    { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 200) },
  );
});

test('a newer format is refused by name', () => {
  const { open, file, bytes } = journalWith('x');
  writeFileSync(file, bytes.toString().replace('"version":1', '"version":2'));
  expect(() => textsOf(open())).toThrow(`${file}: was written by a newer release`);
});

test('a record of an unknown type or with a wrong field is skipped, and an unknown field is kept', () => {
  const { open, file } = journalWith('first');
  const at = '2026-01-01T00:00:00.000Z';
  const later = { at, type: 'note', text: 'last', author: { name: 'Ann' } };
  const skipped = [
    { at, type: 'invented' },
    { at, type: 'constructor' },
    { at, type: 'note', text: 1 },
    { ...later, at: 'noon' },
  ];
  appendFileSync(file, [...skipped, later].map((record) => `${JSON.stringify(record)}\n`).join(''));
  expect([...open().readNew()]).toEqual([expect.objectContaining({ text: 'first' }), later]);
});
