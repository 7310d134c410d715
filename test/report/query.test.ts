import { expect, test } from 'vitest';
import { query } from '../../src/operations/tasks/query.js';
import { withTickets } from './records.js';

async function asker(options) {
  const box = await withTickets(options);
  return (sql, limits) => query(box.workspace, { sql, ...limits });
}

test('the command counts with no model, with or without the project, and lists the tables', async () => {
  const box = await withTickets({ others: [{ name: 'blog', data: '- Gion: at dusk\n- Gion' }] });
  const sql = 'SELECT category, count(*) AS n FROM tickets GROUP BY 1 ORDER BY n DESC; -- by size';
  const { code, json } = await box.cli(['tasks', 'query', 'job', sql, '--json']);
  expect([code, json.complete, json.notes]).toEqual([0, true, []]);
  expect(json.rows).toEqual([
    { category: 'bug', n: 2 },
    { category: 'billing', n: 1 },
  ]);
  expect((await box.cli(['tasks', 'query', 'select name, count, notes from items'])).stdout).toContain(
    '| Gion | 2     | at dusk |',
  );
  expect((await box.cli(['tasks', 'query', 'job'])).stdout).toContain(
    "tickets (3 rows): id integer, zip text, amount number, fee text, category 'bug' | 'billing' | 'other', urgent boolean, _source text, _row integer\nitems (1 row)",
  );
  expect((await box.cli(['tasks', 'query', 'job', 'DROP TABLE tickets'])).code).toBe(2);
});

test('an input column comes out as written, and one of numbers compares, sorts and adds as numbers', async () => {
  const ask = await asker();
  expect((await ask('SELECT id, zip, amount, urgent, _row FROM tickets WHERE amount > 100')).rows).toEqual([
    { id: '2', zip: '10001', amount: '1000.50', urgent: false, _row: 3 },
  ]);
  expect((await ask('SELECT zip FROM tickets ORDER BY id DESC LIMIT 1')).rows).toEqual([{ zip: '02134' }]);
  expect((await ask(`SELECT sum(amount) amount, count(amount) n, 0.1 + 0.2 x FROM tickets`)).rows).toEqual([
    { amount: 1099.5, n: 2, x: 0.3 },
  ]);
  expect((await ask(`SELECT id FROM tickets WHERE zip LIKE '005%' AND category = "bug" AND urgent`)).rows).toEqual([
    { id: '1' },
  ]);
});

test('versions and long codes stay text', async () => {
  const records = [
    { v: '3.1', card: '12345678901234567', category: 'bug' },
    { v: '3.10', card: '12345678901234568', category: 'bug' },
  ];
  const ask = await asker({ records });
  expect((await ask('SELECT count(DISTINCT v) v, count(DISTINCT card) c FROM tickets')).rows).toEqual([{ v: 2, c: 2 }]);
});

test.each([
  ['SELECT sum(fee) FROM tickets', 'fee is text, because it holds "1,200"'],
  ['SELECT * FROM tickets t WHERE t."Fee" >= 10', 'write number(fee)'],
  ['SELECT * FROM tickets WHERE 10 < zip', 'write number(zip)'],
  [`SELECT * FROM tickets WHERE urgent = 'true'`, 'urgent is a boolean'],
  ['SELECT * FROM ticket', 'no such table: ticket. The tables are: tickets, items, gaps.'],
  ['SELECT "kind" FROM tickets', 'no such column: kind. tickets has: id, zip, amount, fee, category'],
  ['SELECT 1; DELETE FROM tickets', 'one SELECT'],
  ['PRAGMA query_only = OFF', 'one SELECT'],
  ['WITH a AS (SELECT 1) DELETE FROM tickets', 'syntax error'],
  ['SELECT length(randomblob(900000000))', 'more than 256 MB'],
  ['WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT count(*) FROM n', 'stopped after 1 s'],
])('%s is refused', async (sql, message) => {
  await expect((await asker())(sql, { seconds: 1 })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
});

test.each([
  ['SELECT sum(number(fee)) FROM tickets', 'no plain number, such as "1,200"'],
  ['SELECT id FROM tickets ORDER BY fee', 'sorts as text'],
  ['SELECT max(fee) FROM tickets', 'sorts as text'],
  ['SELECT id FROM tickets WHERE zip = 00501', 'zip is text'],
  ['SELECT sum(urgent) / count(*) FROM tickets', 'drops the remainder'],
  [`SELECT sum(number(replace(fee, ',', ''))) FROM tickets WHERE zip <> 'a;b -- c'`, undefined],
  [`SELECT id FROM tickets WHERE category = 'Billing'`, `'Billing' is not a choice of category`],
  [`SELECT id FROM tickets WHERE category NOT IN ('bug', 'bugs')`, `'bugs' is not a choice`],
  [`SELECT id FROM tickets WHERE category IN ('bug', 'other') OR category = lower('BUG')`, undefined],
  ['SELECT zip, fee FROM tickets', undefined],
])('%s is told where it may mislead', async (sql, note) => {
  expect((await (await asker())(sql)).notes).toEqual(note ? [expect.stringContaining(note)] : []);
});

test('rows beyond the limit are counted, and what the results lack stands beside them', async () => {
  const ask = await asker({ others: [{ name: 'late', sources: ['tickets.csv'], state: 'waiting' }] });
  const { rows, more, complete, report } = await ask('SELECT id FROM tickets', { rows: 1 });
  expect([rows.length, more, complete]).toEqual([1, 2, false]);
  expect(report).toContain(
    'Rows left out: 2\n\n⚠️ The results are incomplete. Unfinished subtasks: 1. Sources still to be read: 1.',
  );
  expect((await ask('SELECT subtask FROM gaps')).rows).toEqual([{ subtask: 'late' }]);
});

test('any name can be a table or a column', async () => {
  const records = [{ Name: 'a', name: 'b', 'order "no"': '7', 金额: '5', tags: ['x'], category: 'bug' }];
  const ask = await asker({ records, subtask: { name: 'items' } });
  const sql = `SELECT name, name_2, "order ""no""" AS o, 金额 + 1 AS m, tags ->> 0 AS t FROM items`;
  expect((await ask(sql)).rows).toEqual([{ Name: 'a', name_2: 'b', o: '7', m: 6, t: 'x' }]);
  expect((await ask()).report).toContain('\nitems_2 (0 rows)');
});
