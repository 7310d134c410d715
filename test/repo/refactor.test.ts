import { chmodSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive } from '../../src/system/processes.js';
import { connect } from '../mcp/client.js';
import { hang, modelServer } from '../support/model-server.js';
import { isLinux, processesOf, send } from '../support/processes.js';
import { until } from '../support/sandbox.js';
import { repository } from './rig.js';

const PLAN = `
project: logging
goal: Move every module from old_log to log
repo: { path: .., setup: [npm, ci], check: [npm, test] }
acceptance:
  - command: [sh, -c, "! git grep old_log src"]
subtasks:
  - name: cart
    goal: In src/cart, call log wherever old_log is called
    resources: []
  - name: prices
    goal: In src/prices, call log wherever old_log is called
    resources: []
  - name: remove
    goal: Delete src/old-log, which nothing calls any more
    depends_on: [cart, prices]
`;

/** It stands in for npm, which is slow to start. It can be made to hang, and both of its commands leave files behind. */
const NPM = `#!/bin/sh
[ "$1" = ci ] && mkdir -p node_modules && exec touch node_modules/left-pad.js
echo run >> "$HOME/../test-runs"; touch coverage.txt
[ -e "$HOME/../hang" ] && touch "$HOME/../hanging" && exec sleep 600
test -e node_modules/left-pad.js && . ./src/cart.sh && . ./src/价格.sh && [ "$(total)" = 6 ]
`;

const call = (name, args) => ({ calls: [{ name, args }] });
const REPLIES = {
  'src/cart': [call('edit_file', { path: 'src/cart.sh', old: 'old_log', new: 'log', all: true }), '- cart: uses log'],
  'src/prices': [
    call('edit_file', { path: 'src/价格.sh', old: 'old_log', new: 'log' }),
    call('write_file', { path: 'src/NOTES.md', content: 'Prices use log.\n' }),
    '- prices: uses log',
  ],
  Delete: [
    call('search_files', { pattern: 'old_log', path: 'src' }),
    call('delete_file', { path: 'src/old-log.sh' }),
    '- old-log: deleted',
  ],
};

async function killEverything(box) {
  const running = processesOf(box);
  for (const one of running) send(one, 'SIGSTOP');
  for (const one of processesOf(box)) send(one, 'SIGKILL');
  await until(() => !running.some(isAlive));
}

test.runIf(isLinux)('a plan, killed in its work and in its merge, ends in merged code', async () => {
  let isHanging = false;
  const server = await modelServer(({ messages, text }) => {
    const job = Object.keys(REPLIES).find((key) => text.includes(key === 'Delete' ? 'Delete src' : `In ${key}`));
    const turn = messages.filter(({ role }) => role === 'assistant').length;
    if (job !== 'src/prices' || turn !== 1 || isHanging) return REPLIES[job][turn];
    isHanging = true;
    return hang();
  });
  const box = repository(
    {
      'src/cart.sh': 'total() { : old_log; : old_log; echo $((2 * $(price))); }\n',
      'src/价格.sh': 'price() { : old_log; echo 3; }\n',
      'src/old-log.sh': 'old_log() { :; }\n',
      'README.md': 'A shop.\n',
      // The plan has no `merge: true`, so that the merge can be killed on its own.
      'plans/logging.yaml': PLAN,
    },
    server.env,
  );
  chmodSync(box.write('bin/npm', NPM), 0o755);
  box.write('app/README.md', 'Staged.\n');
  box.git('add', 'README.md');
  box.write('app/src/cart.sh', 'half typed');
  for (const hook of ['pre-commit', 'post-commit', 'post-checkout', 'post-merge', 'reference-transaction'])
    chmodSync(box.write(`app/.git/hooks/${hook}`, `#!/bin/sh\ntouch ${box.path('hook-ran')}; exit 1\n`), 0o755);
  box.write('home/.gitconfig', '[commit]\ngpgSign = true\n[gpg]\nprogram = false\n[merge]\nff = only\n');
  // As when it is started from a git hook.
  const hookEnv = {
    GIT_DIR: join(box.root, '.git'),
    GIT_INDEX_FILE: join(box.root, '.git/index'),
    GIT_WORK_TREE: box.root,
  };
  Object.assign(box.env, hookEnv, { PATH: `${box.path('bin')}:${box.env.PATH}` });
  const before = box.snapshot();

  const run = ['tasks', 'run', '--file', 'app/plans/logging.yaml', '--yes'];
  const first = box.start(run);
  await until(() => isHanging && /cart.*✅|✅.*cart/.test(first.output.stderr));
  await killEverything(box);
  expect(first.output.stderr).toContain('in its own worktree, set up by npm ci, checked by npm test');
  expect(first.output.stderr).toContain('Your uncommitted changes to 2 files will not be in the worktrees');
  const { repo, subtasks } = JSON.parse(box.read('workspace/projects/logging.json'));
  writeFileSync(join(box.root, '.git/worktrees', subtasks[1].id, 'index.lock'), '');

  const second = await box.cli(run);
  expect(second).toMatchObject({ code: 0, stdout: expect.stringContaining('openclaw-tasks tasks merge logging') });
  // Only the call that was in flight is made again.
  expect(server.requests).toHaveLength(Object.values(REPLIES).flat().length + 1);
  const found = server.requests.at(-1).messages.find(({ role }) => role === 'tool').content;
  expect(found.match(/[\w价格-]+\.sh/g)).toEqual(['old-log.sh']);

  box.write('hang', '');
  box.start(['tasks', 'merge']);
  await until(() => existsSync(box.path('hanging')));
  await killEverything(box);
  rmSync(box.path('hang'));
  const merged = await box.cli(['tasks', 'merge', '--json']);
  expect(merged).toMatchObject({ code: 0, json: { state: 'done', branch: repo.branch } });
  expect(merged.json.subtasks.map(({ outcome }) => outcome)).toEqual(['merged', 'merged', 'merged']);
  expect(box.git('diff', '--name-status', 'main', repo.branch).split('\n')).toEqual([
    'A\tsrc/NOTES.md',
    'M\tsrc/cart.sh',
    'D\tsrc/old-log.sh',
    'M\tsrc/价格.sh',
  ]);
  expect(box.git('show', `${repo.branch}:src/cart.sh`)).toBe('total() { : log; : log; echo $((2 * $(price))); }');
  expect(box.git('ls-tree', repo.branch, 'src/cart.sh')).toMatch(/^100755/);
  expect(box.git('log', '--first-parent', '--reverse', '--format=%an: %s', `main..${repo.branch}`).split('\n')).toEqual(
    subtasks.map((task) => `openclaw-tasks: Merge ${task.repo.branch}`),
  );
  // Once on the base, once for each subtask, once after each merge, and the one that was killed.
  expect(box.read('test-runs')).toBe('run\n'.repeat(8));

  const cleaned = await box.cli(['tasks', 'cleanup', '--recent', '--yes', '--json']);
  expect(cleaned.json.trashed).toEqual(
    expect.arrayContaining([repo.worktree, ...subtasks.map((task) => task.repo.worktree)]),
  );
  expect(box.git('worktree', 'list').split('\n')).toHaveLength(1);
  const { call: ask } = await connect(box);
  expect(await ask('tasks_resume', { project: 'logging' })).toContain('tasks_merge {"project":"logging"}');
  expect(await ask('tasks_merge', { project: 'logging' })).toContain(`git -C ${box.root} merge ${repo.branch}`);
  expect(existsSync(repo.worktree)).toBe(false);
  expect(box.snapshot()).toEqual(before);
  expect(existsSync(box.path('hook-ran'))).toBe(false);
});
