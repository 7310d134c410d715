import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { mayGrow, wantsVerifier } from '../../src/planner/growth-words.js';
import { cliHere } from '../support/command-line.js';
import { modelServer } from '../support/model-server.js';
import { sandbox } from '../support/sandbox.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const EACH = { find: 'List each package.', next: 'Research it.', kind: 'each', max: 0 };
const NOTES = 'We use zod and sharp. [A](a.md), ![logo](l.png), [top](#top), [B](b_(1).md "B").';
const READING = { answer: 'table', task: 'Find the name.', fields: [{ name: 'name' }] };

async function words(script) {
  const model = await modelServer(Array.isArray(script) ? script.map((reply) => JSON.stringify(reply)) : script);
  const box = sandbox({ 'notes.md': NOTES, 'a.md': 'Page A', 'b_(1).md': 'Page B' }, model.env);
  const tasks = (verb, goal, ...flags) => cliHere(box, ['tasks', verb, goal, '--source', 'notes.md', ...flags]);
  const draft = async (goal) => {
    const { stderr } = await tasks('plan', goal, '--draft', 'draft.yaml');
    return { ...parse(box.read('draft.yaml')), stderr };
  };
  return { tasks, draft, requests: model.requests };
}

test.each([
  ['Find the packages that these notes mention and then research each', true, false],
  ['Read the pages that this list links to', true, false],
  ['List the risks, and keep looking until nothing new turns up', true, false],
  ['找出笔记里提到的库，然后逐个调研', true, false],
  ['List the deadlines, with a second opinion', false, true],
  ['List the deadlines and double-check each', false, true],
  ['列出截止日期并核实', false, true],
  ["List the deadlines, and don't double-check", false, false],
  ['Count how many tickets are about each of: bug, billing', false, false],
  ['List the people in these notes and count how often each is named', false, false],
  ['Write a haiku about spring and make each line rhyme', false, false],
  ['How do these services verify a password?', false, false],
])('"%s" may grow: %s, is verified: %s', (goal, grows, isVerified) => {
  expect([mayGrow(goal), wantsVerifier(goal)]).toEqual([grows, isVerified]);
});

describe('a goal in words', () => {
  test('fans out over the findings that stand', async () => {
    const job = await words(({ text }) => {
      if (text.includes('Take this goal apart')) return JSON.stringify({ ...EACH, kind: 'open' });
      const claim = /One claim from their answer: (\w+)/.exec(text)?.[1];
      if (claim) return JSON.stringify({ reason: 'Read.', verdict: claim === 'pad' ? 'refuted' : 'supported' });
      return text.includes('We use zod') ? '- zod: checks\n- pad\n- sharp' : '- fine';
    });
    const { json } = await job.tasks(
      'run',
      'Find the packages, double-check them and research each',
      '--yes',
      '--json',
    );
    expect(json.subtasks.map(({ name }) => name)).toEqual(['find', 'verify', 'each-zod', 'each-sharp', 'each']);
    expect(
      job.requests.filter(({ text }) => text.includes('Research it. Your subject is only this one: "zod" (checks)')),
    ).toHaveLength(1);
  });

  test("gets bounds from code, and nothing else from the model's reply", async () => {
    const reply = { ...EACH, next: 'Read {{ 7*7 }}', kind: 'open', max: 9000, within: '/', command: ['rm'] };
    const job = await words([reply]);
    const { subtasks } = await job.draft(
      'Find the files and then read each, until nothing new turns up. Double-check.',
    );
    expect(subtasks).toMatchObject([
      { name: 'find', repeat: { until: 'nothing_new', max: 5 } },
      { name: 'read', goal: 'Read { { 7*7 }}', sources_from: [{ from: 'find', max: 50 }] },
      { verify: ['read'] },
    ]);
    expect(JSON.stringify(subtasks)).not.toMatch(/within|command/);
  });

  test('takes links from the text, and not from the model', async () => {
    const job = await words(({ text }) =>
      text.includes('Take this goal apart') ? JSON.stringify({ ...EACH, kind: 'open' }) : `- ${/Page \w/.exec(text)}`,
    );
    const { json } = await job.tasks('run', 'Read the pages that it links to', '--yes', '--json');
    expect(readFileSync(json.subtasks[0].files.data, 'utf8').match(/^- .*/gm)).toEqual(['- a.md', '- b_(1).md']);
    const { subtasks } = await job.draft('Read the pages that it links to');
    expect('See https://a.example/x.'.match(new RegExp(subtasks[0].input, 'gmu'))).toEqual(['https://a.example/x']);
    expect(job.requests.flatMap(({ text }) => text.match(/^Page \w/m) ?? [])).toEqual(['Page A', 'Page B']);
  });

  test('that only looks again gets no second step, whatever the model says', async () => {
    const job = await words([{ ...EACH, next: 'Keep looking.' }]);
    const { subtasks } = await job.draft('List the tools, and keep looking until nothing new turns up');
    expect(subtasks).toMatchObject([{ name: 'find', repeat: { until: 'nothing_new' } }]);
  });

  test('keeps its reading and its verifier when it does not grow, also in a later run', async () => {
    const job = await words([{ find: '', kind: 'none' }, READING]);
    const goal = 'List the names and review each, then double-check';
    await job.tasks('plan', goal);
    const { subtasks } = await job.draft(goal);
    expect(subtasks).toMatchObject([{ name: 'notes', fields: { name: {} } }, { verify: ['notes'] }]);
  });

  test('is planned as a reading, with a notice, when the steps are of no use', async () => {
    const job = await words([{ ...EACH, next: '' }, 'no', READING]);
    const { subtasks, stderr } = await job.draft('Find the packages and then research each');
    expect([subtasks.length, stderr]).toEqual([1, expect.stringContaining('this plan will not grow')]);
  });
});
