import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { aggregate } from '../../src/operations/tasks/aggregate.js';
import { redo } from '../../src/operations/tasks/redo.js';
import { failsAsBefore, failuresIn, newFailures, whyNoTestRan } from '../../src/repo/failures.js';
import { doing, planned, repository } from './rig.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

describe('the failures in what a command printed', () => {
  test.each([
    ['TAP', 'ok 1 - a\n    not ok 2 - adds up\nnot ok 3 - later # TODO\n# fail 1', ['adds up']],
    ['node:test', '✔ a (1.2ms)\n✖ adds up (0.61ms)\nℹ fail 1\n✖ failing tests:', ['adds up']],
    ['ava', '  ✘ [fail]: cart › adds up\n  1 test failed', ['cart › adds up']],
    ['jest', 'FAIL test/a.js (5.1 s)\n  ● cart › adds up\n  ● Console', ['test/a.js', 'cart › adds up']],
    ['vitest', '\u001b[31m FAIL \u001b[0m test/a.ts > adds up', ['test/a.ts > adds up']],
    ['mocha', '    ✔ a\r\n    1) adds up\r\n  1 failing', ['adds up']],
    ['pytest', 'FAILED t/a.py::test_sum[2] - assert 3 == 4\n1 failed in 0.1s', ['t/a.py::test_sum[2]']],
    ['unittest', 'ERROR: test_sum (t.A)\nFAILED (errors=1)', ['test_sum (t.A)']],
    ['go', '--- FAIL: TestSum (0.00s)\nFAIL\nFAIL\texample.com/a\t0.002s', ['TestSum', 'example.com/a']],
    ['cargo', 'test a::sum ... FAILED\ntest result: FAILED. 1 passed', ['a::sum']],
    ['gradle', 'CartTest > sum() FAILED\nBUILD FAILED in 2s', ['CartTest > sum()']],
    ['maven', '[ERROR] a.CartTest.sum -- Time elapsed: 0.01 s <<< FAILURE!', ['a.CartTest.sum']],
    ['tsc', '/w/src/a.ts(3,7): error TS2322: No.', ['./src/a.ts: error TS2322: No.']],
    ['eslint', '  3:7  error  No var  no-var\n✖ 1 problem (1 error, 0 warnings)', ['error No var no-var']],
  ])('%s', (_runner, output, names) => {
    expect(failuresIn(output, '/w').names).toEqual(names);
  });

  test.each([
    ['fewer, renumbered', 'not ok 1 - a\nnot ok 2 - b', 'not ok 7 - b', true],
    ['as many, but another', 'not ok 1 - case 1', 'not ok 1 - case 2', false],
    ['one more of the same name', 'not ok 1 - a', 'not ok 1 - a\nnot ok 2 - a', false],
    ['a crash before the tests', 'not ok 1 - a', 'SyntaxError: no', false],
    ['no names, and the same words', 'broken at /w/a:3 in 5 ms', 'broken at /w/a:9 in 7 ms', true],
    ['no names, and another time', 'see 2026-01-02T03_04_05_678Z.log', 'see 2026-01-02T03_04_09_001Z.log', true],
    ['no names, and other words', 'broken: a', 'broken: b', false],
  ])('as before? %s', (_case, before, now, expected) => {
    expect(failsAsBefore(failuresIn(now, '/w'), failuresIn(before, '/w'))).toBe(expected);
  });

  test.each([
    ['npm error Missing script: "tset"', true],
    ["Could not find '/w/tests/'", true],
    ['ERROR: file or directory not found: test/', true],
    ['ERROR t/a.py\n!!! Interrupted: 1 error during collection !!!', true],
    ['stat /w/nope: directory not found\nFAIL\t./nope [setup failed]', true],
    ["make: *** No rule to make target 'tset'.  Stop.", true],
    ["not ok 1 - loads\n  Error: Cannot find module './a'", false],
    ['2 files are badly formatted', false],
  ])('%j came to no test: %s', (output, expected) => {
    expect(whyNoTestRan(output, failuresIn(output, '/w')) !== undefined).toBe(expected);
  });

  test('the new ones are named once', () => {
    const [before, now] = ['✖ a', '✖ a\n✖ b\n✖ b'].map((output) => failuresIn(output, '/w'));
    expect(newFailures(now, before)).toEqual(['b']);
  });
});

describe('repo.check', () => {
  /** Each file in `bad` is a failing test. */
  const withCheck = () => {
    const box = repository({
      'bad/old': '',
      'check.sh': '#!/bin/sh\ngit status --porcelain | wc -l >> "$1"\n! ls bad | sed "s/^/not ok 1 - /" | grep .\n',
    });
    return { box, repo: { path: 'app', check: ['./check.sh', box.path('runs')] } };
  };

  test('runs once on the base, and only new failures are blamed, here and in the merge', async () => {
    const { box, repo } = withCheck();
    const second = 'if [ "$OPENCLAW_HOP" = 1 ]; then touch bad/new; else cat > brief.txt; rm bad/new; fi';
    const job = await planned(box, { repo, subtasks: [doing('a', 'touch a.txt'), doing('b', second)] });

    const views = await job.spawn();

    expect(views.map(({ state }) => state)).toEqual(['done', 'done']);
    const onCleanTree = readFileSync(box.path('runs'), 'utf8').match(/^ *0$/gm);
    expect(onCleanTree).toHaveLength(1);
    const brief = box.git('show', `${job.repoOf('b').branch}:brief.txt`);
    expect(brief).toContain('It failed before any change, in: old');
    expect(brief).toContain('these did not fail before: new');
    expect((await job.merge()).report).toMatch(
      /check.sh .* still fails, but only as it did.*The result is the branch/s,
    );
  });

  test("neither a dependency's failure nor a crash is old, and a refused redo does not make the check pass", async () => {
    const { box, repo } = withCheck();
    box.write('workspace/orchestrator.yaml', { breaker: { limit: 1 } });
    const crashing = ['sh', '-c', 'echo "not ok 1 - old"; [ ! -e crash ] || kill -9 $$; exit 1'];
    const job = await planned(box, {
      subtasks: [
        doing('a', 'touch bad/new'),
        doing('b', 'touch b', { depends_on: ['a'], repo }),
        doing('c', '[ ! -e c ] || touch crash; touch c', { repo: { check: crashing } }),
      ],
    });
    await job.spawn();
    await redo(box.workspace, 'c', 'More');

    expect((await job.spawn()).map(({ state }) => state)).toEqual(['done', 'blocked', 'blocked']);
    const { coding } = await aggregate(box.workspace, {});
    expect(coding.subtasks.at(-1).checks).toMatchObject([{ outcome: 'fails_as_before' }]);
  });

  test('as a criterion of the plan too, it must pass outright on the merged branch', async () => {
    const { box, repo } = withCheck();
    const job = await planned(box, { repo, acceptance: [{ command: repo.check }], subtasks: [doing('a', 'touch a')] });
    await job.spawn();

    expect(await job.merge()).toMatchObject({ state: 'need_user', stop: { why: 'check', output: 'not ok 1 - old' } });
  });

  test('one that cannot run is put to a person before any subagent starts', async () => {
    const box = repository({ 'a.txt': '' });
    const repo = { path: 'app', check: ['sh', '-c', 'no-such-runner'] };
    const job = await planned(box, { repo, subtasks: [doing('a', 'touch started')] });

    const [view] = await job.spawn();

    expect(view.state).toBe('need_user');
    expect(JSON.stringify(view)).toMatch(/The check cannot run: .*no-such-runner.*status 127/);
    expect(box.gitIn(job.repoOf('a').worktree, 'status', '--porcelain')).toBe('');
  });
});
