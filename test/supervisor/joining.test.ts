import { expect, test } from 'vitest';
import { ProjectWatch } from '../../src/supervisor/project-watch.js';
import { addSubtask, project, shell } from '../support/project.js';

test('subtasks that join a running project are run, each after what it depends on', async () => {
  const box = await project([
    { name: 'first', command: shell('log first; gate go; log first-ends; tag done'), resources: [] },
  ]);
  const add = async (name, changes) => {
    const command = shell(`log ${name}; tag done`);
    await (await addSubtask(box.workspace, 'job', name, { command, ...changes }))();
  };
  const supervised = box.supervise();
  await box.event('first');
  await add('later', { depends_on: [box.subtask('first').id] });
  await add('beside');
  await box.event('beside');
  box.write('go', '');
  expect(await supervised).toMatchObject(['first', 'later', 'beside'].map((name) => ({ name, state: 'done', hop: 1 })));
  expect(box.events()).toEqual(['first', 'beside', 'first-ends', 'later']);
});

test('a subtask joins only once its task file is written, so it is not taken for one that was removed', async () => {
  const box = await project([{ name: 'first' }]);
  const seen = [];
  const watch = new ProjectWatch(box.workspace, 'job', ({ name }) => seen.push(name));
  watch.alarm.close();
  const writeFiles = await addSubtask(box.workspace, 'job', 'second');
  watch.sweep();
  expect(seen).toEqual(['first']);
  await writeFiles();
  expect(watch.sweep()).toBe(true);
  expect(seen).toEqual(['first', 'second']);
});
