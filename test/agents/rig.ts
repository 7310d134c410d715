import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { board } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { conversing } from './conversation.js';
import { setUpFor } from './programs.js';

/** A board on which the real programs talk to a scripted model. `box.play` takes what `conversing` does. */
export async function agentBoard(subtasks, { files = {}, env = {}, ...options } = {}) {
  let script = null;
  const server = await modelServer((request) => script(request));
  const setUp = setUpFor(server.url);
  const home = Object.fromEntries(Object.entries(setUp.home).map(([name, text]) => [`home/${name}`, text]));
  const box = board(subtasks, { ...options, files: { ...home, ...files }, env: { ...setUp.env, ...env } });
  /** Every process of this board has its home folder in its environment. */
  const killAll = () => {
    for (const pid of readdirSync('/proc').filter(Number)) {
      try {
        if (readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`HOME=${box.env.HOME}`))
          process.kill(Number(pid), 'SIGKILL');
      } catch {
        // It has ended.
      }
    }
  };
  onTestFinished(killAll);
  return {
    ...box,
    server,
    killAll,
    play(conversations, usage?) {
      script = conversing(conversations, usage);
    },
    logs: async (name) => (await box.cli(['tasks', 'logs', name])).stdout,
    records: (name, type) => box.journal(name).filter((record) => record.type === type),
    git: (...args) => spawnSync('git', args, { cwd: box.path('repo'), env: box.env, encoding: 'utf8' }).stdout,
  };
}

/** A package with a test. */
export const REPO = {
  'repo/package.json': { name: 'sums', type: 'module', scripts: { test: 'node test.js' } },
  'repo/sum.js': 'export const sum = (a, b) => a + b;\n',
  'repo/test.js':
    "import assert from 'node:assert';\nimport { sum } from './sum.js';\nassert.equal(sum(1, 2), 3);\nconsole.log('all pass');\n",
  'home/.gitconfig': '[user]\nname = A\nemail = a@example.com\n',
};

export function commitAll({ git }) {
  git('init', '-b', 'main');
  git('add', '.');
  git('commit', '-m', 'Start');
}
