import { expect, test, vi } from 'vitest';
import { describeSpent } from '../../src/board/amounts.js';
import { PROBLEM_WITH, tokensIn } from '../../src/cli/init-answers.js';
import { inFewWords } from '../../src/planner/few-words.js';
import { needsMending } from '../../src/planner/needs-mending.js';
import { inLanguage, t } from '../../src/system/language.js';
import { fillTemplate } from '../../src/workspace/templates.js';
import { board, runCommandsWith } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { modelServer } from '../support/model-server.js';
import { sandbox } from '../support/sandbox.js';
import { ticketsJob } from '../support/tickets.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

const FILTERED = { status: 400, body: { error: { code: 'content_filter', message: 'The prompt was filtered.' } } };
const textOf = async (box, ...args) => {
  const { stdout, stderr } = await cliHere(box, ['tasks', ...args]);
  return stderr + stdout;
};

test('a sample reads as a pause, and the log of its project gives rows', async () => {
  const job = await ticketsJob(7);
  const sampled = await textOf(job, 'run', '--file', 'plan.yaml', '--yes', '--sample', '1');
  expect(sampled).toContain('[Sample finished, the rest is paused]');
  expect(sampled).toContain('⏸️ Paused: tickets');
  expect(sampled).not.toMatch(/Partial|incomplete|Unfinished/);
  expect(job.statusText('tickets')).toContain('⚠️ Partial');
  const queried = await textOf(job, 'query', 'job', 'SELECT 1');
  expect(queried).toContain('results of a sample');
  expect(queried).not.toContain('Gaps');

  await job.run();
  const log = await textOf(job, 'logs', 'job', '--follow');
  expect(log).toMatch(/\[tickets\] +\[tickets.csv, rows 7–8\]/);
  expect(log).not.toMatch(/from character|7\/7 finished. Next/);
});

test('an export names the earlier output that it leaves out of date, and only then', async () => {
  const job = await ticketsJob(7);
  await textOf(job, 'run', '--file', 'plan.yaml', '--yes', '--sample', '1');
  await textOf(job, 'spawn', 'job', '--yes');
  const exported = await textOf(job, 'aggregate', 'job', '--out', job.path('all.csv'));
  const [, report] = /job\.md still has the earlier results.* aggregate job --out (\S+)/.exec(exported);
  expect(job.read(report)).toContain('A sample');

  expect(await textOf(job, 'aggregate', 'job', '--out', report)).not.toContain('earlier results');
  expect(job.read(report)).not.toContain('A sample');
});

test('one bad row is skipped by a command that names its table, and the rest is said to stay', async () => {
  const job = await ticketsJob(3, (_, tickets) => (tickets.includes(2) ? FILTERED : undefined));
  await job.run();
  expect(await textOf(job, 'status')).toMatch(/without the rows that failed: .* skip \S+ \S+\/tickets.csv\n/);
  await job.tasks('skip', 'tickets', job.path('tickets.csv'));
  await job.run();
  const status = await textOf(job, 'status');
  expect(status).toContain('Skipped in part: tickets.csv (row 3 had failed)');
  expect(status).not.toContain('Skipped sources');
  expect(await textOf(job, 'query', 'job', 'SELECT 1')).toContain('skipped in part');
});

test('the log tells namesakes apart, and refuses a Chinese name in Chinese', async () => {
  const subtasks = [{ name: 'a', goal: 'Do a', command: ['true'] }];
  const box = board(subtasks, { files: { 'zh.yaml': { project: '工单', goal: '分类', language: 'zh', subtasks } } });
  for (const file of ['plan.yaml', 'zh.yaml']) {
    const { json } = await box.tasks('plan', '--file', file);
    await box.tasks('close', json.subtasks[0].id);
  }
  expect(await textOf(box, 'logs')).toMatch(/\[job\/a\] Closed.*\[工单\/a\] 已关闭/s);
  expect(await textOf(box, 'logs', '工单')).not.toContain('Closed');
  expect(await textOf(box, 'logs', '没有')).toContain('没有子任务“没有”');
});

test('init reads a window as people write it, and asks again for what it cannot use', async () => {
  expect(['8192', '8,192', '8k', '32 K', '1.5k'].map(tokensIn)).toEqual([8192, 8192, 8000, 32000, 1500]);
  for (const answer of ['', 'big', '8', '8,19', '8.192']) expect(PROBLEM_WITH.window(answer)).toContain('8192 or 8k');
  for (const answer of ['host', 'http://me:pw@host/v1']) expect(PROBLEM_WITH.address(answer)).toBeDefined();
  expect(PROBLEM_WITH.variable('sk-123')).toBeDefined();
  expect([PROBLEM_WITH.window('8k'), PROBLEM_WITH.address('http://host/v1')]).toEqual([undefined, undefined]);

  const server = await modelServer(() => ({ status: 401, body: { error: { message: 'No.' } } }));
  const { stderr } = await cliHere(sandbox({}), ['init', '--base-url', server.url, '--model', 'm']);
  expect(stderr).toContain('--key-variable NAME');
});

test('files are named by their folder or a glob only where that means the same files', () => {
  const box = sandbox({ 'a/1.md': 'x', 'a/2.md': 'x', 'b/1.md': 'x', 'b/2.md': 'x', 'b/3.txt': 'x' });
  const few = (...files) => inFewWords(files.map((file) => box.path(file)));
  expect(few('a/1.md', 'a/2.md', 'b/1.md', 'b/2.md')).toEqual([box.path('a'), box.path('b/*.md')]);
  expect(few('b/1.md', 'b/3.txt')).toEqual([box.path('b/1.md'), box.path('b/3.txt')]);
});

test('brackets and spaces suit their language', () => {
  const spent = { calls: 1, tokens: 6383, cost: 0, estimated_token_calls: 1, cache_reads: 4000 };
  expect(describeSpent(spent)).toBe('1 model call, ~6,383 tokens (estimate; 4,000 from a cache)');
  expect(describeSpent(spent, 'zh')).toContain('（估算；其中 4,000 来自缓存）');
  expect(inLanguage('zh', () => needsMending(t`The request`))).toBe('请求需要修改');
  const criteria = [{ outcome: 'unmet', criterion: '三条', reason: '只有两条' }];
  expect(fillTemplate('zh/criteria.md', { criteria, inert: String })).toContain('三条（只有两条）');
});
