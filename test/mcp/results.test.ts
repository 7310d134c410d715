import { expect, test } from 'vitest';
import { withTickets } from '../report/records.js';
import { modelServer } from '../support/model-server.js';
import { connect } from './client.js';

test('a client gets the counts, the rows of a query and an answer, all of a bounded size', async () => {
  const records = Array.from({ length: 2000 }, (_, n) => ({ id: String(n), category: n < 500 ? 'bug' : 'billing' }));
  const { env } = await modelServer(['500 are bugs.']);
  const { call } = await connect(await withTickets({ records, env }));
  expect(await call('tasks_aggregate')).toMatch(/\| bug +\| 500 /);
  expect(await call('tasks_query')).toContain('tickets (2000 rows): id integer');
  expect(await call('tasks_query', { sql: 'SELECT id FROM tickets' })).toMatch(/\| 49 +\|\n\nRows left out: 1950$/);
  expect(await call('tasks_query', { sql: 'SELECT * FROM x' })).toMatch(/^ERROR.*The tables are: tickets/);
  expect(await call('tasks_followup', { question: 'How many bugs?' })).toMatch(/^500 are bugs\.\n\n🔎 SELECT category/);
});
