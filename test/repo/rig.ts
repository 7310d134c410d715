import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { cleanup } from '../../src/operations/housekeeping/cleanup.js';
import { merge } from '../../src/operations/tasks/merge.js';
import { plan } from '../../src/operations/tasks/plan.js';
import { spawn } from '../../src/operations/tasks/spawn.js';
import { sandbox } from '../support/sandbox.js';

/** A sandbox with a real repository in `app`, which has these files in one commit. Its user has no git identity. */
export function repository(files, env = {}) {
  const box = sandbox({}, env);
  const root = box.path('app');
  for (const folder of [root, box.env.HOME]) mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) {
    const file = box.write(`app/${name}`, content);
    if (name.endsWith('.sh')) chmodSync(file, 0o755);
  }
  const gitIn = (folder, ...args) =>
    execFileSync('git', ['-C', folder, '-c', 'core.quotePath=false', '--no-optional-locks', ...args], {
      env: { PATH: process.env.PATH, HOME: box.env.HOME, GIT_CONFIG_NOSYSTEM: '1' },
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
  const git = (...args) => gitIn(root, ...args);
  const commit = (message) => {
    git('add', '--all');
    git('-c', 'user.name=Owner', '-c', 'user.email=owner@example.com', 'commit', '-qm', message);
  };
  git('init', '-qb', 'main');
  commit('Start');
  return {
    ...box,
    root,
    git,
    gitIn,
    commit,
    filesIn: (branch) => git('ls-tree', '-r', '--name-only', branch).split('\n'),
    /** All that is the user's own. */
    snapshot: () => ({
      index: readFileSync(join(root, '.git/index'), 'hex'),
      config: readFileSync(join(root, '.git/config'), 'utf8'),
      head: git('symbolic-ref', 'HEAD'),
      refs: git('for-each-ref')
        .replace(/^.*refs\/heads\/openclaw-tasks\/.*\n?/gm, '')
        .trim(),
      status: git('status', '--porcelain', '--ignored'),
      diff: git('diff', 'HEAD'),
    }),
  };
}

/** Plans in this process, with the sandbox's home in place of the developer's. */
export async function planned(box, fields, file = 'plan.yaml') {
  const { workspace } = box;
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  box.write(file, { project: 'tidy', goal: 'Tidy the code', repo: 'app', ...fields });
  const { project, outline } = await plan(workspace, { file: box.path(file) });
  return {
    project,
    outline,
    repoOf: (name) => project.subtasks.find((task) => task.name === name).repo,
    spawn: async () => (await spawn(workspace, { approve: () => true })).views,
    merge: (options) => merge(workspace, { ...options }),
    list: () => cleanup(workspace, { recent: true }),
  };
}

/** A subtask that runs this shell script and says that it is done. */
export const doing = (name, script, fields = {}) => ({
  name,
  goal: `Tidy ${name}`,
  command: ['sh', '-ec', `${script}\nprintf '## Subagent Return\\ntag: done\\n' > "$OPENCLAW_STATUS_FILE"`],
  resources: [],
  ...fields,
});

export const passes = (script) => [{ command: ['sh', '-ec', script] }];
