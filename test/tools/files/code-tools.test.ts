import { expect, test } from 'vitest';
import { estimateTokens } from '../../../src/models/tokens.js';
import { excerptOf } from '../../../src/repo/excerpt.js';
import { pageOfLines } from '../../../src/tools/files/lines.js';
import { replaceText } from '../../../src/tools/files/replace-text.js';

const edit = (text, old, fresh, all?) => replaceText(Buffer.from(text), { path: 'f', old, fresh, all });
const CODE = 'function total() {\n\treturn price * 2;\n}\nconst other = price;\n';

test.each([
  ['a\r\nb\r\nc\r\n', 'a\nb', 'x\n$&\ny', 'x\r\n$&\r\ny\r\nc\r\n'],
  ['a\r\nb\r\n', 'b', 'b\nc', 'a\r\nb\r\nc\r\n'],
  ['a\r\nb\r\n', '\nb\n', '\n', 'a\r\n'],
  ['a\r\nb\nc\n', 'b', 'b\nx', 'a\r\nb\nx\nc\n'],
  ['a\r\nb\nc\n', 'a\nb\nc', 'x', 'x\n'],
  ['\ufeff价格\r\n元', '格\r\n元', '值\n円', '\ufeff价值\r\n円'],
  ['a\nb\n', 'a', 'a\n', 'a\n\nb\n'],
])('in %j, %j becomes %j', (text, old, fresh, result) => {
  expect(edit(text, old, fresh).content.toString()).toBe(result);
});

test.each([
  ['price', 'cost', 'holds that text 2 times, at lines 2, 4.'],
  ['2|\treturn price', 'x', 'Leave the line numbers'],
  ['{\n  return price * 2;', 'x', 'only in spaces or tabs. Copy from them exactly:\n1|function total() {\n2|\treturn'],
  ['function total() {\n\treturn cost;', 'x', 'The nearest lines are these. Copy from them exactly:\n1|function'],
  ['price * 3', 'price * 2', 'It holds the new text at line 2'],
  ['function total() {', 'function total() {\n\treturn price * 2;', 'holds the new text there already'],
  ['other', 'other', 'old and new are the same'],
  ['nowhere', 'x', 'Read the file, and copy the text exactly.'],
])('an edit of %j to %j is refused with the reason', (old, fresh, message) => {
  expect(() => edit(CODE, old, fresh)).toThrow(message);
});

test.each([
  [{}, 100, '1|one\n2|two\n3|three'],
  [{ from: 2, to: 2 }, 100, '2|two\n[Lines 2-2 of 3.]'],
  [{ from: 0, to: -1 }, 8, '1|one\n2|two\n[Lines 1-2 of 3. Read on with start_line=3.]'],
  [{ from: 3 }, 1, '3|thre\n[Line 3 of 3 is cut. For the rest of it, give offset=12.]'],
  [{ from: 4 }, 100, '[Nothing at line 4: the file has 3 lines.]'],
])('the lines %j in %d tokens', (range, tokens, page) => {
  expect(pageOfLines('one\ntwo\nthree\n', range, tokens)).toBe(page);
});

test('long output keeps its start, its failures and its end', () => {
  const lines = Array.from({ length: 5000 }, (_, index) => `ok ${index} - passes`);
  lines.splice(2500, 0, '\x1b[31mnot ok 9 - adds\x1b[0m', '  expected: 3');
  const excerpt = excerptOf(['> npm test', 'x'.repeat(1e5), ...lines, '# fail 1'].join('\n'), 1000);
  expect(excerpt).toMatch(/^> npm test\n.*-2502 are left out …]\nnot ok 9 - adds\n {2}expected: 3\n.*# fail 1$/s);
  expect(estimateTokens(excerpt)).toBeLessThanOrEqual(1000);
});
