import { expect, test } from 'vitest';
import { openRunLog } from '../../src/engine/run-log.js';
import { Journal } from '../../src/journal/journal.js';
import { sandbox } from '../support/sandbox.js';

test('a run log stamps its records, and its history holds those of its own run, old and new', () => {
  const journal = new Journal(sandbox().workspace, 'session');
  openRunLog(journal, 'mine', []).append({ type: 'step_begun', step: 'old' });
  openRunLog(journal, 'theirs', []).append({ type: 'step_begun', step: 'other' });
  const log = openRunLog(journal, 'mine', journal.readNew());
  log.append({ type: 'step_begun', step: 'new' });
  expect(log.history.map((record) => record.step)).toEqual(['old', 'new']);
  expect([...journal.readNew()]).toMatchObject([{ step: 'new', run: 'mine' }]);
});
