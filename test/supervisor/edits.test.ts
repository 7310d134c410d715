import { appendFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { board, counts, runCommandsWith, states } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { modelServer } from '../support/model-server.js';
import { shell } from '../support/project.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

const HARVEST = { skill: 'harvest', input: 'Risk: (\\w+)' };
const itemsOf = ({ text }) => [...text.matchAll(/Risk: (\w+)/g)].map(([, name]) => `- ${name}`).join('\n');

describe('a source that is edited after it was read', () => {
  const files = { 'a.md': 'Risk: old', 'b.md': 'Risk: kept', 'c.md': 'Risk: last' };
  const read = { name: 'read', sources: Object.keys(files) };

  test('is read again with the rest of a sample, and no other is', async () => {
    const model = await modelServer(itemsOf);
    const job = board([{ ...read, skill: 'extract' }], { files, env: model.env });
    await job.run('--sample', '2');
    job.write('a.md', 'Risk: new');
    job.write('b.md', files['b.md']);
    const result = await job.run();
    expect([result.json.complete, counts(result)]).toEqual([true, { new: 1, kept: 1, last: 1 }]);
    expect(model.requests.map(itemsOf)).toEqual(['- old', '- kept', '- new', '- last']);
  });

  test('is a gap until a spawn has read it again, with what was built on it', async () => {
    const built = { name: 'built', skill: 'harvest', input: '^- (\\w+)', depends_on: ['read'] };
    const job = board([{ ...read, ...HARVEST }, built], { files });
    await job.plan();
    await job.tasks('spawn', '--yes');
    job.write('a.md', 'Risk: new');
    const stale = await job.cli(['tasks', 'aggregate', '--json']);
    expect([stale.code, stale.json.gaps]).toMatchObject([3, [{ source: job.path('a.md'), state: 'edited' }]]);
    const result = await job.run();
    expect([result.json.project, result.json.complete, counts(result)]).toEqual([
      'job',
      true,
      { new: 2, kept: 2, last: 2 },
    ]);
  });

  test('is read again though its subtask waits on another gap', async () => {
    const job = board([{ name: 'read', sources: ['a.md', 'b.docx'], ...HARVEST }], {
      files: { ...files, 'b.docx': '?' },
    });
    await job.run();
    job.write('a.md', 'Risk: new');
    expect(counts(await job.run())).toEqual({ new: 1 });
  });

  test('pays for its changed part alone, and for no dependant whose input is the same', async () => {
    const model = await modelServer(({ text }) => (text.includes('Risk: first') ? '- first' : 'NONE'));
    const long = (word) => `Risk: first\n\n${`${'filler '.repeat(40)}\n\n`.repeat(40)}The ${word}.`;
    const built = { name: 'built', skill: 'extract', depends_on: ['read'] };
    const job = board([{ name: 'read', skill: 'extract', sources: ['a.md'] }, built], {
      files: { 'a.md': long('end') },
      settings: { model: { context_tokens: 3000 } },
      env: model.env,
    });
    await job.plan();
    await job.tasks('spawn', '--yes');
    expect(model.requests.splice(0).length).toBeGreaterThan(3);
    job.write('a.md', long('close'));
    expect(counts(await job.run())).toEqual({ first: 1 });
    expect(model.requests.map(({ text }) => text.includes('The close.'))).toEqual([true]);
  });

  test('has a program that built on it wait for a retry, which replaces its results', async () => {
    const post = {
      name: 'post',
      depends_on: ['read'],
      command: shell('data "- hop$OPENCLAW_HOP"; tag done'),
    };
    const job = board([{ ...read, ...HARVEST }, post], { files });
    await job.plan();
    await job.tasks('spawn', '--yes');
    job.write('a.md', 'Risk: new');
    expect(states(await job.run())).toEqual({ read: 'done', post: 'need_user' });
    await job.tasks('retry', 'post');
    expect(counts(await job.run())).toEqual({ new: 1, kept: 1, last: 1, hop2: 1 });
  });

  test('by a subtask of the project is left as it was read', async () => {
    const fix = {
      name: 'fix',
      depends_on: ['read'],
      command: shell('sleep 0.05; echo "Risk: mended" > a.md; tag done'),
    };
    const result = await board([{ ...read, ...HARVEST }, fix], { files }).run();
    expect([result.json.complete, counts(result)]).toEqual([true, { old: 1, kept: 1, last: 1 }]);
  });

  test('again and again is read three times, and is then named in the report', async () => {
    const model = await modelServer((request) => {
      appendFileSync(job.path('a.md'), '\nmore');
      return itemsOf(request);
    });
    const job = board([{ name: 'read', skill: 'extract', sources: ['a.md'] }], { files, env: model.env });
    const { json } = await job.run();
    expect([json.complete, model.requests.length]).toEqual([true, 3]);
    expect(job.read(json.output)).toContain('a.md: It kept changing');
  });

  test('has the doubts of its new text in the report', async () => {
    const job = board([{ name: 'days', sources: ['a.csv'], each: 'row', fields: {} }], {
      files: { 'a.csv': 'id,day\n1,2024-02-01\n' },
    });
    await job.plan();
    await job.tasks('spawn', '--yes');
    job.write('a.csv', 'id,day\n1,01/02/2024\n');
    const { json } = await job.run();
    expect([json.tables.days, json.notices]).toMatchObject([
      [{ day: '01/02/2024' }],
      [{ reason: expect.stringContaining('day or the month') }],
    ]);
  });
});
