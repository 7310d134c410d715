import { readdirSync, readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parsePlan } from '../../src/planner/plan-file.js';
import { planJsonSchema } from '../../src/planner/plan-schema.js';

const fits = new Ajv({ validateFormats: false }).compile(planJsonSchema());
const withSubtask = (fields) => ({ goal: 'Do it', subtasks: [{ name: 'a', goal: 'Do a', ...fields }] });
const read = (plan) => parsePlan(plan, { folder: '.', label: 'plan' }, () => []);

test('every plan in the docs fits it', () => {
  const pages = readdirSync('docs', { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.md'));
  const blocks = pages.flatMap((name) => [...readFileSync(`docs/${name}`, 'utf8').matchAll(/```yaml\n(.*?)```/gs)]);
  const plans = [readFileSync('workspace/survey.yaml', 'utf8'), ...blocks.map(([, text]) => text)]
    .filter((text) => /^goal:/m.test(text) && /^subtasks:/m.test(text))
    .map((text) => parse(text));
  expect(plans.length).toBeGreaterThan(2);
  for (const plan of plans) expect(fits(plan) || fits.errors).toBe(true);
});

test.each([
  ['labels', 'tickets.yaml'],
  ['translation', 'manual/translate.yaml'],
])('the guide to %s shows examples/%s as it is', (page, plan) => {
  expect(readFileSync(`docs/guide/${page}.md`, 'utf8')).toContain(readFileSync(`examples/${plan}`, 'utf8'));
});

test.each([
  { sources: 'guides/*.md' },
  { sources: [{ source: 'a.md', mark: 'Kyoto' }, 'b.md'] },
  { name: 2024, depends_on: 'b', resources: [] },
  { repo: false },
  { fields: { topic: { choices: ['bug', 'billing'] } } },
  { repo: '..', command: ['sleep', 1, true] },
  { acceptance: { min_items: 3 }, for_each: { lang: 'ja' } },
  { for_each: { x: { from: 'b', max: 5, field: 'url', within: 'docs' } } },
  { sources_from: 'b', repeat: { until: 'nothing_new', max: 3 } },
  { sources_from: { from: 'b', max: 5 }, repeat: { until: { command: ['npm', 'test'] }, max: 3 } },
])('it takes %j, as the planner does', (fields) => {
  const plan = { $schema: 'plan.schema.json', ...withSubtask(fields) };
  expect(fits(plan) || fits.errors).toBe(true);
  expect(read(plan).plan.subtasks).toHaveLength(1);
});

test.each([
  { source: 'a.md' },
  { command: 'npm test' },
  { weight: -1 },
  { grants: ['root'] },
  { goal: undefined },
  { for_each: { x: { max: 5 } } },
  { repeat: { until: 'nothing_new' } },
])('it refuses %j, as the planner does', (fields) => {
  expect(fits(withSubtask(fields))).toBe(false);
  expect(() => read(withSubtask(fields))).toThrow('needs mending');
});
