import { expect, test } from 'vitest';
import { openRunLog } from '../../src/engine/run-log.js';
import { Journal } from '../../src/journal/journal.js';
import { sandbox } from '../support/sandbox.js';

test('a run log stamps its records, and its history holds those of its own run, old and new', () => {
  const journal = new Journal(sandbox().workspace, 'session');
  openRunLog(journal, 'mine', []).append({ type: 'old' });
  openRunLog(journal, 'theirs', []).append({ type: 'other' });
  const log = openRunLog(journal, 'mine', journal.readNew());
  log.append({ type: 'new' });
  expect(log.history.map((record) => record.type)).toEqual(['old', 'new']);
  expect([...journal.readNew()]).toMatchObject([{ type: 'new', run: 'mine' }]);
});
