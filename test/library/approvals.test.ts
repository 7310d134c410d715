import { expect, test, vi } from 'vitest';
import { projectJournal } from '../../src/board/project.js';
import { openBoard } from '../../src/index.js';
import { renderStatus, status } from '../../src/views/status.js';
import { rig } from '../report/rig.js';

test('only true approves a spawn or a clean-up', async () => {
  const box = rig();
  await box.project([{ name: 'a', data: '- x' }]);
  const board = openBoard({ workspace: box.workspace.root });
  const approve = () => 'no';
  expect((await board.spawn({ project: 'job', approve })).outcome).toBe('unapproved');
  // A file that changes after the list is not approved either, so this test can never reach a real trash.
  const changing = () => {
    box.age(5);
    return approve();
  };
  expect((await board.cleanup({ recent: true, approve: changing })).report).toContain('--yes');
});

test('hand-written subtasks can be reached beside a project, whose report and status show the same spending', async () => {
  const box = rig();
  await box.project([{ name: 'a', data: '- x' }]);
  box.handWritten('mine_20260426', { data: '- y\n' });
  projectJournal(box.workspace, 'job').append({ type: 'model_call', model: 'm', input: 70, output: 7 });
  const board = openBoard({ workspace: box.workspace.root });
  expect((await board.aggregate({ handWritten: true })).items).toMatchObject([{ name: 'y' }]);
  const spent = 'Spent: 1 model call, 77 tokens, price unknown';
  expect((await board.aggregate({ project: 'job' })).report).toContain(spent);
  expect(renderStatus(box.workspace, status(box.workspace, 'job').groups[0])).toContain(spent);
});

test('a spawn that could start nothing is an error', async () => {
  const box = rig();
  await box.project([{ name: 'a', state: 'waiting', command: ['true'] }]);
  const board = openBoard({ workspace: box.workspace.root });
  const spawn = (options) => board.spawn({ project: 'job', approve: () => true, ...options });
  for (const concurrency of [0, 1.5, Number.NaN])
    await expect(spawn({ concurrency })).rejects.toThrow('Give a whole number');
  vi.stubEnv('NODE_OPTIONS', '--no-such-option');
  await expect(spawn({ detach: true })).rejects.toThrow('could not start');
  expect((await board.aggregate()).complete).toBe(false);
});
