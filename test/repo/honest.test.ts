import { expect, test, vi } from 'vitest';
import { recordEvent } from '../../src/board/events.js';
import { findSubtask } from '../../src/board/lookup.js';
import { openBoard } from '../../src/index.js';
import { cleanup } from '../../src/operations/housekeeping/cleanup.js';
import { aggregate } from '../../src/operations/tasks/aggregate.js';
import { diff } from '../../src/operations/tasks/diff.js';
import { answer, close } from '../../src/operations/tasks/intervene.js';
import { redo } from '../../src/operations/tasks/redo.js';
import { doing, passes, planned, repository } from './rig.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const TEST = "test('adds', () => expect(add(1, 2)).toBe(3));\n";
const saying = (words) => `echo '${words}' >> "$OPENCLAW_DATA_FILE"`;
const states = (views) => views.map(({ state, hop }) => `${state} ${hop}`);

function shop() {
  const box = repository({ 'a.js': 'old\n', 'a.test.js': TEST, '.gitignore': '.env\ndist\n' });
  box.write('workspace/orchestrator.yaml', { breaker: { limit: 2 } });
  return box;
}

test('an empty diff is not done, and flagged work waits for a person', async () => {
  const box = shop();
  const job = await planned(box, {
    subtasks: [
      doing('idle', saying('I could not make the change'), { goal: 'Fix add' }),
      doing('accepted', "echo '// gone' > a.test.js", { acceptance: passes('true') }),
      doing(
        'refused',
        "if grep -q 'The user says: Keep it'; then git checkout -q HEAD a.test.js; else rm a.test.js; fi; echo new > a.js",
      ),
      doing('asked', 'rm a.test.js', { tests: 'may_change' }),
    ],
  });
  const views = await job.spawn();
  expect(job.outline).toContain('may change the tests and the check');
  expect(states(views)).toEqual(['blocked 2', 'need_user 1', 'need_user 1', 'done 1']);
  expect(views[0].problem).toContain('no file has changed. The subagent said: "I could not make the change"');
  expect(views[1].problem).toContain('🚩 a.test.js: tests deleted: "adds"');
  expect(box.git('diff', 'main', job.repoOf('accepted').branch)).toBe('');
  const waiting = await aggregate(box.workspace, {});
  expect(waiting.report).toContain(`To accept it: openclaw-tasks tasks answer ${views[1].id} yes`);
  expect(waiting.report).toContain('tests deleted, as the goal asks');
  expect(await diff(box.workspace, { id: 'accepted' })).toMatchObject({
    is_committed: false,
    patch: expect.stringContaining('+// gone'),
    flags: [{ kind: 'tests_deleted' }],
  });

  await answer(box.workspace, 'accepted', 'yes');
  await answer(box.workspace, 'refused', 'Keep it');
  expect(states(await job.spawn())).toEqual(['blocked 2', 'done 1', 'done 2', 'done 1']);
  const { coding } = await aggregate(box.workspace, {});
  expect(coding.subtasks.map(({ outcome, flags }) => [outcome, ...flags.map((flag) => flag.allowed_by)])).toEqual([
    ['unfinished'],
    ['changed', 'person'],
    ['changed'],
    ['changed', 'goal'],
  ]);
});

test('a redo goes on the same branch and into the next merge, and the report and diff outlive the worktrees', async () => {
  const box = shop();
  const first = `case $(cat) in *Louder*) echo NEW > a.js;; *Sneak*) touch x; git add x; git -c user.name=a -c user.email=a commit -qm x; exit 1;; esac`;
  const job = await planned(box, {
    repo: { path: 'app', merge: true, check: ['true'] },
    subtasks: [
      doing('a', `${first}; grep -q NEW a.js || echo new > a.js; ${saying('- a.js: renewed')}`),
      doing('b', "printf '\\033[2Jb\\n' > b.js; mkdir -p dist; touch .env dist/own.js dist/built.js", {
        depends_on: ['a'],
      }),
    ],
  });
  const { branch } = job.project.repo;
  recordEvent(findSubtask(box.workspace, 'b'), {
    type: 'activity',
    hop: 0,
    text: 'Write dist/own.js',
    agent: 'claude',
  });
  await job.spawn();
  for (const [request, problem] of [
    ['Nicer', 'A change was requested, and no file has changed'],
    ['Sneak', 'exited'],
  ]) {
    await redo(box.workspace, 'a', request);
    expect((await job.spawn())[0]).toMatchObject({ state: 'blocked', problem: expect.stringContaining(problem) });
    await close(box.workspace, 'a');
  }
  await redo(box.workspace, 'a', 'Louder');
  expect((await aggregate(box.workspace, {})).complete).toBe(false);
  await job.spawn();
  expect(box.git('show', `${branch}:a.js`)).toBe('NEW');
  expect(box.git('log', '--format=%s', `main..${job.repoOf('a').branch}`)).toBe('a: Louder\na: Tidy a');

  const { report, output } = await aggregate(box.workspace, {});
  expect(report).toContain(`[Task complete]
✅ Done: a, 1 file, +1 −1
  Branch: ${job.repoOf('a').branch}
  Files: a.js +1 −1
  Checks: true passed
  It says: a.js: renewed
✅ Done: b, 1 file, +1 −0`);
  expect(report).toContain('Not on the branch: .env (git ignores it), dist/own.js (git ignores it)\n');
  expect(report).toContain(`To take it: git -C ${box.root} merge ${branch}`);
  expect(report + box.read(output)).not.toMatch(/Results:|Top:|Rank|To merge/);
  expect(box.read(output)).toContain("The subagent's own account:\n\n- a.js: renewed");

  const { trashed, kept } = await cleanup(box.workspace, { recent: true, approval: true });
  expect([trashed.includes(job.repoOf('a').worktree), kept.includes(job.repoOf('b').worktree)]).toEqual([true, true]);
  const board = openBoard({ workspace: box.workspace.root });
  expect((await board.diff({ id: 'a' })).patch).toContain('-old\n+NEW');
  const { stdout } = await box.cli(['tasks', 'diff', 'tidy', 'b.js']);
  expect([stdout.includes('+^[[2Jb'), stdout.includes('a.js')]).toEqual([true, false]);
});

test('a project that only reads its repository keeps its items', async () => {
  const box = shop();
  const job = await planned(box, { subtasks: [doing('review', saying('- add: is slow'), { goal: 'Review add' })] });
  await job.spawn();
  const { report, complete } = await aggregate(box.workspace, {});
  expect(complete).toBe(true);
  expect(report).toMatch(/Done: review, changed nothing\n.*\n📋 Results: 1 item from 1 mention/);
});
