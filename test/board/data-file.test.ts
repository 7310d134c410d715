import { appendFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { appendUnit, dataProblem, MAX_UNIT_BYTES, readData, sealData } from '../../src/board/data-file.js';
import { declareEncoding } from '../../src/board/data-lines.js';
import { parseResult } from '../../src/results/items.js';
import { UnitLedger } from '../../src/subagent/units/unit-ledger.js';
import { addSecret } from '../../src/system/secrets.js';
import { sandbox } from '../support/sandbox.js';

const FUZZ = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 200) };
const newFile = () => sandbox().write('data.md', '');
const textsIn = (file) => [...readData(file)].map(({ text }) => text);
const add = (file, key, text, header) => appendUnit(file, { key, attempt: 1, ...header }, text);

test('a unit cut at any byte counts whole or not at all, and never takes the next with it', () => {
  const file = newFile();
  add(file, 'a', '- first');
  const start = readFileSync(file).length;
  add(file, 'b', '- 清\n<!-- /unit -->');
  const bytes = readFileSync(file);
  for (let length = start; length <= bytes.length; length++) {
    const kept = length >= bytes.length - 1 ? ['- first', '- 清\n<!-- /unit -->'] : ['- first'];
    writeFileSync(file, bytes.subarray(0, length));
    expect(textsIn(file)).toEqual(kept);
    sealData(file);
    appendFileSync(file, '- by hand\n');
    expect(textsIn(file)).toEqual([...kept, '- by hand']);
    // A writer that found the last line whole a moment before the cut.
    writeFileSync(file, bytes.subarray(0, length));
    appendFileSync(file, bytes.toString('utf8', 0, start).replace('"a"', '"c"'));
    expect(textsIn(file)).toEqual([...kept, '- first']);
  }
});

test('a line that a program left unended does not join the next', () => {
  const file = newFile();
  writeFileSync(file, '- one');
  sealData(file);
  appendFileSync(file, '- two\n');
  expect(textsIn(file)).toEqual(['- one\n- two']);
});

test('a key counts once, and a later attempt replaces all the parts of an earlier one', () => {
  const file = newFile();
  add(file, 'a#1', 'old part', { part_of: 'a' });
  add(file, 'a', 'old');
  add(file, 'b', 'kept');
  add(file, 'b', 'repeated');
  add(file, 'a', 'new', { attempt: 2 });
  expect(textsIn(file)).toEqual(['kept', 'new']);
});

const marks = ['<!-- unit {"key":"x","attempt":9} -->', '<!-- /unit -->', '<!-- /unit void -->', '\\', '\n', '\r', ' '];
const tricky = fc
  .array(fc.oneof(fc.constantFrom(...marks, '\ufeff'), fc.string({ unit: 'grapheme', maxLength: 2 })))
  .map((pieces) => pieces.join(''));

test('no text or key can forge a boundary', () => {
  const file = newFile();
  const bare = (text) => text.replace(/\r\n?/g, '\n').replaceAll('\ufeff', '').trim();
  fc.assert(
    fc.property(tricky, tricky, (key, text) => {
      writeFileSync(file, '');
      add(file, key, text);
      expect([...readData(file)].map((unit) => [unit.header?.key, bare(unit.text)])).toEqual([[key, bare(text)]]);
    }),
    { ...FUZZ, examples: [['', `\ufeff\\${marks[0]}`]] },
  );
});

test('a unit counts whatever lies before it', () => {
  const file = newFile();
  fc.assert(
    fc.property(fc.oneof(tricky, fc.uint8Array()), (before) => {
      writeFileSync(file, before);
      add(file, 'key', 'text');
      expect(textsIn(file).at(-1)).toBe('text');
    }),
    FUZZ,
  );
});

test.each(['\r\n', '\r'])('a file that an editor saved with %j reads as the clean one does', (lineEnd) => {
  const file = newFile();
  add(file, 'a', '- one\n- two');
  writeFileSync(file, `\ufeff${readFileSync(file, 'utf8').trim().replaceAll('-->', '--> ').replaceAll('\n', lineEnd)}`);
  expect([...readData(file)]).toEqual([{ header: { key: 'a', attempt: 1 }, text: '- one\n- two' }]);
});

test('text in another encoding is left out and marked, until its encoding is declared', () => {
  const file = newFile();
  writeFileSync(file, '- \ufffd is a character too\n');
  expect(textsIn(file)).toHaveLength(1);
  writeFileSync(file, Buffer.from('- café\n', 'latin1'));
  add(file, 'a', '- thé');
  expect([...readData(file)]).toMatchObject([{ text: '', isGarbled: true }, { text: '- thé' }]);
  declareEncoding(file, 'windows-1252');
  expect([...readData(file)]).toEqual([{ text: '- café' }, { header: { key: 'a', attempt: 1 }, text: '- thé' }]);
});

test('UTF-16 is read by its BOM, and is marked without one', () => {
  const file = newFile();
  writeFileSync(file, Buffer.from('\ufeff- 清水寺\r\n- 上野\r\n', 'utf16le'));
  expect([...readData(file)]).toEqual([{ text: '- 清水寺\n- 上野' }]);
  writeFileSync(file, Buffer.from('- plain', 'utf16le'));
  expect([...readData(file)]).toEqual([{ text: '', isGarbled: true }]);
});

test('a unit or a file past its limit is refused without being read', () => {
  const file = newFile();
  expect(() => add(file, 'a', 'x'.repeat(MAX_UNIT_BYTES + 1))).toThrow(`the limit is ${MAX_UNIT_BYTES}`);
  truncateSync(file, 2 ** 32);
  expect(() => add(file, 'a', 'x')).toThrow('would pass the limit');
  expect([textsIn(file), dataProblem(file)]).toEqual([[], expect.stringContaining('the limit is 268435456')]);
});

test('a source whose URL holds a key is known as finished by the next hop', () => {
  const file = newFile();
  addSecret('sk-in-the-url-123');
  const key = 'https://example.com/?key=sk-in-the-url-123';
  new UnitLedger(file, 1).finish({ whole: { key }, from: 0, to: 0 }, 'text', { digest: '' });
  expect([new UnitLedger(file, 1).isFinished(key), readFileSync(file, 'utf8').includes('sk-')]).toEqual([true, false]);
});

test('a later attempt is seen wherever in the file it lies', () => {
  const file = newFile();
  add(file, 'a', 'old');
  const first = readFileSync(file, 'utf8');
  for (let gap = 256 * 1024 - 110; gap < 256 * 1024 - 60; gap++) {
    writeFileSync(file, `${first}${' '.repeat(gap)}\n${first.replace(':1', ':12').replace('old', 'new')}`);
    expect(textsIn(file)).toEqual(['new']);
  }
});

test('text appended by hand comes in pieces that split no item, and code stays code', () => {
  const file = newFile();
  const item = `- name: ${'x'.repeat(100)}\n  and more\n`;
  writeFileSync(file, `${item.repeat(10_000)}\`\`\`diff\n${`- ${'y'.repeat(100)}\n`.repeat(30_000)}\`\`\`\n- last\n`);
  const texts = textsIn(file);
  expect(Math.max(...texts.map(({ length }) => length))).toBeLessThan(1_100_000);
  const notes = texts.flatMap((text) => parseResult(text).items.map(({ note }) => note));
  expect(notes).toEqual([...Array(10_000).fill(`${'x'.repeat(100)} and more`), '']);
  expect(texts.join('\n').match(/^- y/gm)).toHaveLength(30_000);
});
