import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { answer } from '../../src/operations/tasks/intervene.js';
import { stopSubtask } from '../../src/operations/tasks/stop-subtask.js';
import { parseSettings } from '../../src/workspace/settings.js';
import { project, shell } from '../support/project.js';
import { until } from '../support/sandbox.js';

const QUESTION = '$(touch ../pwned) `touch ../pwned` {{ 1 + 1 }} {message}';

test('a person is told once of each need and of the end, while the work goes on, and text stays text', async () => {
  const ask = `printf '## Subagent Return\\ntag: need_user\\nnext: %s\\n' "$(cat question)" > "$OPENCLAW_STATUS_FILE"`;
  const record = 'printf %s "$1" > ../word; cat > ../stdin; echo "$OPENCLAW_EVENT $OPENCLAW_PROJECT" >> ../events';
  const box = await project(
    [
      { name: 'asks', resources: [], command: shell(`if [ $OPENCLAW_HOP = 3 ]; then tag done; else ${ask}; fi`) },
      { name: 'slow', resources: [], command: shell('gate go; tag done') },
      { name: 'held' },
    ],
    {
      settings: { notify: { command: ['sh', '-c', record, 'sh', '{message}'] } },
      files: { question: `\x1b[2J${QUESTION}` },
    },
  );
  await stopSubtask(box.workspace, 'held');
  const supervising = box.supervise();
  await box.event('needs_person');
  expect(box.read('word')).toMatch(/^❓ job: 1 subtask needs you\n.*tasks answer asks_/s);
  expect(box.read('word')).toContain(`Why: ${QUESTION}\n`);
  expect(box.read('stdin')).toBe(`${box.read('word')}\n`);
  await answer(box.workspace, 'asks', 'one');
  await until(() => box.events().length === 2);
  box.write('go', '');
  await supervising;
  expect(box.read('word')).toContain('job has ended: 1 of 3 done, 2 waiting for you');
  await box.supervise();
  expect(box.events()).toEqual(['needs_person job', 'needs_person job', 'project_ended job']);

  await answer(box.workspace, 'asks', 'two');
  await box.supervise();
  expect(box.events().slice(3)).toEqual(['project_ended job']);
  expect(existsSync(box.path('pwned'))).toBe(false);
});

test.each([
  [['sh', '-c', 'echo no route >&2; exit 7'], 10, 'sh exited with status 7. no route'],
  [['./no-such-program'], 10, './no-such-program could not be started (ENOENT).'],
  [['sleep', '600'], 0.1, 'sleep timed out after 0.1 s.'],
])('%j harms nothing, and is not run again on a resume', async (command, timeout_seconds, problem) => {
  const box = await project([{ name: 'a', command: shell('tag done') }], {
    settings: { notify: { command, timeout_seconds } },
  });
  const notices = [];
  for (const _ of [1, 2])
    expect(await box.supervise({ onNotice: (text) => notices.push(text) })).toMatchObject([{ state: 'done' }]);
  expect(notices).toEqual([`You were not notified: ${problem}`]);
});

test.each([
  ['notify-send hello', 'expected a list of words'],
  [['sh', '-c', 'echo {message}'], 'must be a word by itself'],
  [['say', { message: null }], 'in quotes'],
  [['{message}'], 'must start with a program'],
])('the command %j is refused', (command, why) => {
  expect(() => parseSettings({ notify: { command } }, 'settings')).toThrow(why);
});
