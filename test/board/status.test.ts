import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseStatus, readStatus } from '../../src/board/status-reader.js';
import { renderStatus } from '../../src/board/status-text.js';
import { TAGS } from '../../src/journal/subtask-records.js';
import { workspaceAt } from '../../src/workspace/paths.js';
import { sandbox } from '../support/sandbox.js';

const FUZZ = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 200) };
const BODY = '# 攻略 状态（20260426）\n## 当前状态\n- 状态：🔄 执行中\n- 完成进度：3/10\n';
const FIELDS = 'tag: need_user\ncompleted: 4/10\nfiles_written: [a.md, b.md]\nnext: Which one\nproof: null\n';
const CLEAN = `${BODY}## Subagent Return\n${FIELDS}`;
const withFields = (change) => CLEAN.replace(FIELDS, change(FIELDS));
const read = (text) => readStatus(sandbox().write('status.md', text));

test.each(
  Object.entries({
    clean: CLEAN,
    'CRLF and a BOM': `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
    'full-width marks': withFields((text) =>
      text.replaceAll(': ', '：').replace('4/10', '４／１０').replace(', ', '，'),
    ),
    'any case': CLEAN.replace(/^(## S.*|\w+:)|need_user/gm, (word) => word.toUpperCase()),
    'bold fields': withFields((text) => text.replace(/^(\w+):/gm, '**$1:**')),
    'bold names in bullets': withFields((text) => text.replace(/^(\w+):/gm, '- **$1**:')),
    'bold lines': withFields((text) => text.replace(/^.+$/gm, '**$&**')),
    'values in backticks': withFields((text) => text.replace(/: (.+)$/gm, ': `$1`')),
    'numbered fields': withFields((text) => text.replace(/^(?=.)/gm, '1. ')),
    'fenced fields': withFields((text) => `\`\`\`yaml\n${text}\`\`\`\n`),
    'a fenced block': `${BODY}\`\`\`\n## Subagent Return\n${FIELDS}\`\`\`\n`,
    'a quoted block': `${BODY}${`## Subagent Return\n${FIELDS}`.replace(/^/gm, '> ')}`,
    'files as a list': withFields((text) => text.replace(' [a.md, b.md]', '\n  - a.md\n  - b.md')),
    'blank lines and indents': CLEAN.replaceAll('\n', '  \n\n  '),
    'an earlier block': `## Subagent Return\ntag: done\nproof: x\n${CLEAN}`,
    'over 500 characters': `${'- [10:00] 做了一些事\n'.repeat(100)}${CLEAN}`,
  }),
)('a Return is read with %s', (_, text) => {
  const expected = { tag: 'need_user', completed: 4, total: 10, next: 'Which one', files: ['a.md', 'b.md'] };
  expect(read(text).return).toEqual(expected);
});

test.each([
  ['', 'has no state, progress or Return block'],
  ['## Subagent Return\ntag: finished', `the Return block's tag is "finished"`],
  [Buffer.from([0xc7, 0xe5, 0xcb, 0xae]), 'is not UTF-8 text'],
  ['x'.repeat(2 ** 20 + 1), 'is 1048577 bytes'],
])('a broken file is a flaw that names it (%#)', (text, flaw) => {
  expect(read(text)).toMatchObject({ flaw: expect.stringContaining(`status.md: ${flaw}`) });
});

test('a file that is read halfway through being rewritten never shows another tag', () => {
  for (let length = 0; length <= CLEAN.length; length++) {
    expect([undefined, 'need_user']).toContain(parseStatus(CLEAN.slice(0, length)).return?.tag);
  }
});

const tricky = fc
  .array(
    fc.oneof(
      fc.constantFrom('\n', '\r', '\u2028', '## Subagent Return', 'tag: done', '- ', '**', '：', 'x'.repeat(300)),
      fc.string({ unit: 'binary', maxLength: 4 }),
    ),
  )
  .map((pieces) => pieces.join(''));

test('what we write fits in 500 characters, and no text in it can forge or hide a tag', () => {
  const fields = fc.record({ name: tricky, next: tricky, problem: tricky, proof: tricky });
  const [tags, languages] = [fc.constantFrom(undefined, ...TAGS), fc.constantFrom('zh', 'en')];
  fc.assert(
    fc.property(fields, tags, languages, fc.nat(), ({ name, proof, ...texts }, tag, language, completed) => {
      const subtask = { workspace: workspaceAt('/w'), id: 'a_20260426', name, language };
      const written = tag && { tag, proof, files: [name] };
      const text = renderStatus(subtask, { ...texts, mark: '⏳', completed, total: completed, return: written });
      const status = parseStatus(text);
      expect([text.length <= 500, status.return?.tag, status.completed]).toEqual([true, tag, completed]);
    }),
    FUZZ,
  );
});

test('any text is read as a status or a flaw', () => {
  fc.assert(
    fc.property(tricky, (text) => {
      const { state, total, return: written, flaw } = parseStatus(text);
      expect(state ?? written ?? flaw ?? total).toBeTruthy();
    }),
    FUZZ,
  );
});

test('lines of a megabyte are read in time that grows with their length', () => {
  for (const field of ['', '#', 'tag: ', 'completed: ', 'files_written: ', 'next: ', 'status: ']) {
    for (const mark of ' (*1,`>') {
      const text = `## Subagent Return\n${field}a${mark.repeat(2 ** 20)}a\ntag: done`;
      expect(parseStatus(field === 'tag: ' ? text.slice(0, -10) : text)).toHaveProperty('total', 0);
    }
  }
});

test('a hand-written pause gives its own reason', () => {
  expect(parseStatus('- 状态：❌ 暂停：连续失败 5 次\n- 下一步：第3篇')).toMatchObject({
    state: 'blocked',
    problem: '连续失败 5 次',
  });
});

test('a done that gives no count finishes a subtask of one unit, and leaves a longer count as it was', () => {
  const completedOf = (progress) => parseStatus(`Progress: ${progress}\n## Subagent Return\ntag: done\n`).completed;
  expect([completedOf('0/1'), completedOf('2/5')]).toEqual([1, 2]);
});
