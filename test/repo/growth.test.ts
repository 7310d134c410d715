import { expect, test } from 'vitest';
import { shell } from '../support/project.js';
import { repository } from './rig.js';

test('a family fixes its repository round by round, and its dependant and the merge get all of it', async () => {
  const box = repository({ a: '1\n', b: '1\n2\n' });
  const list = shell('for f in a b; do [ -s $f ] && data "- $f"; done; tag done');
  const fix = [...shell('tail -n +2 "$1" > rest; mv rest "$1"; tag done'), 'sh', '{{ file }}'];
  const repeat = { until: { command: ['sh', '-c', '[ ! -s a ] && [ ! -s b ]'] }, max: 3 };
  const subtasks = [
    { name: 'list', goal: 'List', command: list },
    { name: 'fix', goal: 'Fix {{ file }}', for_each: { file: { from: 'list' } }, command: fix, repeat, resources: [] },
    { name: 'after', goal: 'Count', command: shell('cat a b | wc -l > left; tag done'), depends_on: ['fix'] },
  ];
  box.write('plan.yaml', { project: 'job', goal: 'Empty the files', repo: 'app', subtasks });
  const before = box.snapshot();
  const run = await box.cli(['tasks', 'run', '--file', 'plan.yaml', '--yes', '--json']);
  expect(run.json.subtasks.map(({ name, state }) => `${name} ${state}`)).toEqual(
    ['list', 'fix-a', 'fix-b', 'list-round-2', 'fix-b-round-2', 'list-round-3', 'fix', 'after'].map(
      (name) => `${name} done`,
    ),
  );
  const { branch } = (await box.cli(['tasks', 'merge', '--json'])).json;
  expect(['a', 'b', 'left'].map((file) => box.git('show', `${branch}:${file}`).trim())).toEqual(['', '', '0']);
  expect(box.snapshot()).toEqual(before);
});
