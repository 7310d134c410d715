import { appendFileSync, copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openBoard } from '../../src/index.js';
import { resume } from '../../src/operations/hosts/resume.js';
import { aggregate } from '../../src/operations/tasks/aggregate.js';
import { close, retry } from '../../src/operations/tasks/intervene.js';
import { LiveBoard } from '../../src/views/live-board.js';
import { boardPage } from '../../src/views/pages.js';
import { renderStatus, status } from '../../src/views/status.js';
import { modelServer } from '../support/model-server.js';
import { doing, passes, planned, repository } from './rig.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const outcomes = ({ subtasks }) => subtasks.map(({ outcome }) => outcome);
const statusText = ({ workspace }) => renderStatus(workspace, status(workspace).groups[0]);
const reasonOf = ({ files }, path) => files.find((file) => file.path === path).reason;

test('a conflict, and then a test that only the two together break, each wait for a person', async () => {
  const box = repository({ '名字.txt': 'old\n', 'gone.txt': 'old\n' });
  const job = await planned(box, {
    subtasks: [
      doing('甲..lock', 'echo one > 名字.txt; rm gone.txt', { acceptance: passes('touch ran; test ! -e b') }),
      doing('b', 'echo two > 名字.txt; echo new > gone.txt; touch b'),
      doing('idle', 'true'),
    ],
  });
  await job.spawn();
  const { worktree, branch } = job.project.repo;
  const live = new LiveBoard(box.workspace);
  const onThePage = () => {
    live.sweep();
    return boardPage(live).projects[0];
  };
  expect(onThePage().stoppedMerge).toBeUndefined();
  const stopped = await box.cli(['tasks', 'merge']);
  expect(stopped.code).toBe(3);
  expect(stopped.stdout).toContain(
    'need_user: b conflicts with what was merged before it, in:\n  - gone.txt\n  - 名字.txt',
  );
  expect(stopped.stdout).toContain(`Edit those files in ${worktree} `);
  for (const text of [statusText(box), resume(box.workspace).brief]) {
    expect(text).toContain(`The merge needs you: conflict in gone.txt, 名字.txt. Mend the files in ${worktree}\n`);
    expect(text).toContain('Next: openclaw-tasks tasks merge tidy');
  }

  expect(onThePage()).toMatchObject({ phase: 'person', stoppedMerge: { conflict: 'gone.txt, 名字.txt', worktree } });

  // Staging a file with its markers mends nothing.
  box.gitIn(worktree, 'add', '名字.txt');
  const again = await job.merge();
  expect([again.stop.files, outcomes(again)]).toEqual([
    ['gone.txt', '名字.txt'],
    ['merged', 'stopped', 'pending'],
  ]);
  const listed = await job.list();
  expect(
    [worktree, job.repoOf('甲..lock').worktree, job.repoOf('b').worktree].map((path) => reasonOf(listed, path)),
  ).toEqual(['uncommitted', 'merged', 'unmerged']);
  await expect(job.merge({ waive: true })).rejects.toThrow('no acceptance command has stopped this merge');

  writeFileSync(join(worktree, '名字.txt'), 'both\n');
  box.gitIn(worktree, 'add', 'gone.txt');
  const failed = await job.merge();
  expect(failed).toMatchObject({ state: 'need_user', stop: { why: 'check', problem: 'exited with status 1' } });
  expect(outcomes(failed)).toEqual(['merged', 'stopped', 'pending']);

  box.gitIn(worktree, 'mv', 'b', 'c');
  box.gitIn(worktree, 'add', '--all');
  expect(outcomes(await job.merge())).toEqual(['merged', 'merged', 'unchanged']);
  expect(onThePage().stoppedMerge).toBeUndefined();
  expect(box.filesIn(branch)).toEqual(['c', 'gone.txt', '名字.txt']);
  expect(box.git('show', `${branch}:名字.txt`)).toBe('both');

  appendFileSync(join(job.repoOf('b').worktree, 'b'), 'an afterthought');
  const offered = await job.list();
  expect(reasonOf(offered, job.repoOf('b').worktree)).toBe('uncommitted');
  expect(offered.candidates.filter((path) => path.includes('/worktrees/'))).toEqual([
    job.repoOf('甲..lock').worktree,
    job.repoOf('idle').worktree,
    worktree,
    `${worktree}.aside`,
  ]);
});

test("a dependant waits while its dependencies conflict, and the plan's own command waits for the last branch", async () => {
  const box = repository({ 'x.txt': 'old\n' });
  const job = await planned(box, {
    acceptance: passes('echo no way; false'),
    subtasks: [
      doing('last', 'cp x.txt seen.txt', { depends_on: ['a', 'between'] }),
      doing('a', 'echo a > x.txt'),
      doing('b', 'echo b > x.txt'),
      doing('between', 'test -e plan.yaml', { repo: false, depends_on: ['b'] }),
    ],
  });
  const { worktree, branch } = job.repoOf('last');
  expect((await job.spawn())[0]).toMatchObject({
    state: 'need_user',
    problem: `The branches that it depends on conflict in x.txt. Mend that in ${worktree}, then retry.`,
  });
  writeFileSync(join(worktree, 'x.txt'), 'ab\n');
  await retry(box.workspace, 'last');
  await job.spawn();
  expect(box.git('show', `${branch}:seen.txt`)).toBe('ab');

  // The conflict that was mended for the dependant is not put to the person again.
  const failed = await job.merge();
  expect(outcomes(failed)).toEqual(['merged', 'merged', 'merged']);
  expect(failed.report).toContain(
    "with every branch merged, `sh -ec 'echo no way; false'` exited with status 1.\n  | no way",
  );
  await aggregate(box.workspace, {});
  await planned(box, { project: 'later', subtasks: [doing('c', '')] });
  expect(resume(box.workspace).brief).toContain('Also unfinished: tidy');
  expect(statusText(box)).toContain("The merge needs you: `sh -ec 'echo no way; false'` failed");
  const waived = await job.merge({ project: 'tidy', waive: true });
  expect(waived).toMatchObject({ state: 'done', waived: ["sh -ec 'echo no way; false'"] });
  expect(statusText(box)).toContain(`The merged code is on the branch ${waived.branch}\nNext: nothing`);
});

test('what a person saves while the checks run is never lost, and never passes for the branch', async () => {
  const box = repository({ 'x.txt': 'old\n' });
  // To the merge, what this command writes once cannot be told from what a person saves meanwhile.
  const saving = `if rm ${box.write('saving', '')}; then echo mine | tee x.txt new.txt; fi`;
  const job = await planned(box, { acceptance: passes(`${saving}; grep mine x.txt`), subtasks: [doing('a', '')] });
  await job.spawn();
  await aggregate(box.workspace, {});
  expect(resume(box.workspace).next).toBe('openclaw-tasks tasks merge tidy');
  const { state, report, aside, worktree, branch } = await job.merge();
  expect(state).toBe('need_user');
  expect(report).toContain('Written while the commands ran, so not committed: x.txt, new.txt\n');
  expect(report).toContain(aside);
  expect([box.read(`${aside}/1/x.txt`), box.read(`${aside}/1/new.txt`)]).toEqual(['mine\n', 'mine\n']);

  copyFileSync(`${aside}/1/x.txt`, join(worktree, 'x.txt'));
  expect(await job.merge()).toMatchObject({ state: 'done', uncommitted: [] });
  expect(box.git('show', `${branch}:x.txt`)).toBe('mine');
});

test('work that fails its checks, or has left its branch, is not committed, merged or cleaned up', async () => {
  const box = repository({ 'lib/x.txt': 'old\n', 'lib/lock.txt': 'old\n' });
  box.git('branch', 'mine');
  box.write('workspace/orchestrator.yaml', { breaker: { limit: 2 } });
  const before = box.snapshot();
  const job = await planned(box, {
    repo: { path: 'app/lib', setup: ['sh', '-c', 'echo once >> lock.txt'] },
    subtasks: [
      doing('second-try', 'echo $OPENCLAW_HOP >> x.txt', { acceptance: passes('touch report-$$; grep 2 x.txt') }),
      doing('hopeless', 'echo bad > x.txt', { acceptance: passes('false') }),
      doing('wanderer', 'git switch -q mine; touch y'),
      doing('unready', 'true', { repo: { setup: ['sh', '-c', 'echo offline >&2; exit 7'] } }),
    ],
  });
  const views = await job.spawn();
  expect(views.map(({ state }) => state)).toEqual(['done', 'blocked', 'blocked', 'blocked']);
  expect(views[2].problem).toContain('has been taken off its branch');
  expect(views[3].problem).toMatch(/^Its setup, .* exited with status 7: offline$/);
  const { worktree, branch } = job.repoOf('second-try');
  expect(readFileSync(join(worktree, 'lib/lock.txt'), 'utf8')).toBe('old\nonce\n');
  expect(box.git('diff', '--name-only', 'main', branch)).toBe('lib/x.txt');
  expect(box.git('rev-parse', job.repoOf('hopeless').branch)).toBe(box.git('rev-parse', 'main'));
  expect((await job.merge()).state).toBe('waiting');

  for (const { id } of views.slice(1)) await close(box.workspace, id);
  expect(outcomes(await job.merge())).toEqual(['merged', 'closed', 'closed', 'closed']);
  expect(reasonOf(await job.list(), job.repoOf('hopeless').worktree)).toBe('uncommitted');
  expect(box.snapshot()).toEqual(before);
});

test('another agent program works in the worktree, the reviewer sees its diff, and the library merges it', async () => {
  const server = await modelServer([JSON.stringify({ score: 95, reason: 'It is new.' })]);
  const box = repository({ 'x.txt': 'old\n' }, server.env);
  const command = ['sh', '-c', 'grep -qF "You work in $PWD," && echo new > x.txt && echo "- x: renewed"'];
  box.write('workspace/orchestrator.yaml', { agents: { editor: { command } } });
  const job = await planned(box, {
    subtasks: [{ name: 'a', goal: 'Renew x', agent: 'editor', acceptance: 'x is new' }],
  });
  await job.spawn();
  expect(server.requests[0].text).toContain('-old\n+new');
  const { state, branch } = await openBoard({ workspace: box.workspace.root }).merge();
  expect([state, box.git('show', `${branch}:x.txt`), box.read('app/x.txt')]).toEqual(['done', 'new', 'old\n']);
});
