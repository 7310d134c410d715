import { expect, test } from 'vitest';
import { modelServer } from '../support/model-server.js';
import { shell } from '../support/project.js';
import { sandbox } from '../support/sandbox.js';

test('an agent can query the subtasks that it depends on, and no others', async () => {
  const calls = ['SELECT sum(cost) AS total FROM bills', 'SELECT name, count FROM items', 'SELECT * FROM other'].map(
    (sql) => ({ name: 'query_results', args: { sql } }),
  );
  const model = await modelServer([{ calls }, 'The total is 12.']);
  const writes = (name, lines, rest) => ({
    name,
    goal: 'Write',
    command: shell(`${lines.map((line) => `data '- ${line}'`).join('; ')}; tag done`),
    ...rest,
  });
  const table = { fields: { cost: 'number' }, records: 'many' };
  const subtasks = [
    writes('bills', ['{"cost": 5}', '{"cost": 7}'], table),
    writes('other', ['{"cost": 100}'], table),
    writes('birds', ['Heron', 'heron']),
    { name: 'sum', goal: 'Add up the bills', depends_on: ['bills', 'birds'] },
  ];
  const box = sandbox({ 'plan.yaml': { project: 'job', goal: 'Add up', subtasks } }, model.env);
  expect((await box.cli(['tasks', 'run', '--file', 'plan.yaml', '--yes'])).code).toBe(0);
  const offer = model.requests[0].tools.find((tool) => tool.function.name === 'query_results');
  expect(offer.function.description).toContain('bills (2 rows): cost number');
  expect(model.requests[1].messages.slice(-3).map(({ content }) => content)).toEqual([
    'total\n12',
    'name | count\nHeron | 2',
    expect.stringContaining('The tables are: bills, items.'),
  ]);
});
