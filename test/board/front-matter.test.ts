import { chmodSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dataText } from '../../src/board/data-file.js';
import { writeCheckpoint } from '../../src/board/report-back.js';
import { readStatus } from '../../src/board/status-reader.js';
import { readTaskFile } from '../../src/board/task-file.js';
import { project } from '../support/project.js';
import { sandbox } from '../support/sandbox.js';

const HEAD = '---\n# mine\nstatus: ✅ Done\nprogress: 9/9\ntags:\n- urgent\n---\n';

test.each([
  ['plain', HEAD],
  ['with a BOM and CRLF', `\ufeff${HEAD}\n`.replaceAll('\n', '\r\n')],
  ['longer than a status', `---\nnote: ${'x'.repeat(900)}\n...\n`],
  ['TOML', '+++\nowner = "Li"\n+++\n'],
])('front matter on a status file, %s, is kept and not read', async (_, head) => {
  const box = await project([{ name: 'a' }]);
  const subtask = box.subtask('a');
  writeFileSync(subtask.files.status, head + box.statusText('a'));
  await writeCheckpoint(subtask, { completed: 1, total: 3, next: 'page 2' });
  expect(readStatus(subtask.files.status)).toMatchObject({ state: 'running', completed: 1, total: 3 });
  const tracked = box.track('a');
  await tracked.judge(() => ({ state: 'blocked', failures: 1, refusals: 0, reason: 'No key.' }));
  expect(box.statusText('a').slice(0, head.length + 3)).toBe(`${head}# a`);
  expect(tracked.status.return.tag).toBe('blocked');
});

test('Markdown between two rules is not front matter', () => {
  const box = sandbox({ status: '---\n## Subagent Return\ntag: done\n---\n', data: '---\n- Uji: tea\n---\n' });
  expect(readStatus(box.path('status')).return.tag).toBe('done');
  expect(dataText(box.path('data'), 100)).toContain('- Uji: tea');
});

test('front matter on a data file is not data', () => {
  expect(dataText(sandbox().write('data', `${HEAD}- Uji: tea\n`), 100)).toBe('- Uji: tea');
});

test('a task file may be given keys and comments, but no other task', async () => {
  const box = await project([{ name: 'a' }]);
  const subtask = box.subtask('a');
  const [text, { body }] = [box.read(subtask.files.task), readTaskFile(subtask)];
  const read = (edited) => {
    chmodSync(subtask.files.task, 0o644);
    writeFileSync(subtask.files.task, edited);
    return readTaskFile(subtask).body;
  };
  expect(read(text.replace('---\n', '---\n# mine\nowner: Li\n'))).toBe(body);
  expect(read(HEAD + text)).toBe(body);
  expect(() => read(text.replace('goal: Do a', 'goal: Do b'))).toThrow('changed after it was planned');
  expect(() => read(text.replace('Goal: Do a', 'Goal: Do b'))).toThrow('changed after it was planned');
});
