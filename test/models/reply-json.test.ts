import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonIn } from '../../src/models/reply-json.js';

const fenced = (text, tag = 'json') => `\`\`\`${tag}\n${text}\n\`\`\``;

test.each([
  ['bare', '\ufeff {"a":1} ', { a: 1 }],
  ['a fenced number', fenced('4'), 4],
  ['fenced, with CRLF', `Here:\r\n\`\`\`JSON\r\n{"a":1}\r\n\`\`\`\r\nBye`, { a: 1 }],
  ['amid prose with brackets', 'As [1] and {this} say [sic, the plan is {"a":"}"}. Fine :]', { a: '}' }],
  ['a list', '结果如下：[{"a":1},{"a":2}]。', [{ a: 1 }, { a: 2 }]],
  ['fenced, after a longer example', `The form is {"a":"your long answer"}:\n${fenced('{"a":1}')}`, { a: 1 }],
  ['after a fence of code', `${fenced('f({ a: 1, long: "enough to win" })', 'js')}\n{"a":1}`, { a: 1 }],
  [
    'after a longer sketch of its shape',
    'You asked for {score: number, reasons: string[]}. Here: {"score":9}',
    { score: 9 },
  ],
  [
    'after a decoy in a think block',
    `<think>${fenced('{"plan":"a much longer decoy than the real one"}')}</think>\n${fenced('{"plan":"<think>x</think>"}')}`,
    { plan: '<think>x</think>' },
  ],
  ['with a fence in a string', `So:\n${fenced(JSON.stringify({ a: fenced('[1]') }))}`, { a: fenced('[1]') }],
  ['none', 'I cannot say.', undefined],
  ['cut off', 'See [1]: {"steps":[{"a":1},{"a":', undefined],
  ['broken', '{"steps":[{"a":1}],}', undefined],
  ['with bare keys', '{steps:[{"a":1}]}', undefined],
  ['only in thoughts that never end', '<think>{"a":1}', undefined],
])('%s', (_name, reply, value) => {
  expect(jsonIn(reply)).toEqual(value);
});

test('any object is found again, however it is laid out and wrapped', () => {
  const property = fc.property(
    fc.dictionary(fc.string(), fc.jsonValue()),
    fc.nat(2),
    fc.boolean(),
    (value, indent, isFenced) => {
      const json = JSON.stringify(value, null, indent);
      expect(jsonIn(`It's "done":\n${isFenced ? fenced(json) : json}\nAnything else?`)).toEqual(JSON.parse(json));
    },
  );
  fc.assert(property, { seed: 1 });
});

test.each(['{', '[', '{"', '[1', '{a:}', '` '])('a megabyte of %s is no JSON, and is read to its end', (piece) => {
  expect(jsonIn(piece.repeat(1_000_000 / piece.length))).toBeUndefined();
});
