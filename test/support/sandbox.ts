import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { workspaceAt } from '../../src/workspace/paths.js';

export const CLI = join(PACKAGE_ROOT, 'dist/cli/main.js');

/** A folder with a home and a workspace of its own, and the built CLI pointed at them. It goes when the test ends. */
export function sandbox(files = {}, env = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'openclaw-tasks-')));
  const workspace = workspaceAt(join(dir, 'workspace'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));

  const box = {
    dir,
    workspace,
    // Built from nothing, so that a developer's own key or server is never used.
    env: { PATH: process.env.PATH, HOME: join(dir, 'home'), OPENCLAW_WORKSPACE_DIR: workspace.root, ...env },
    path: (name) => join(dir, name),
    read: (name) => readFileSync(name.startsWith('/') ? name : join(dir, name), 'utf8'),

    /** An object is written as JSON, which is YAML too. */
    write(name, content) {
      const file = join(dir, name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
      return file;
    },

    /** Starts the CLI. `ended` gives `{code, stdout, stderr, json}`, and `output` is what it has printed so far. */
    start(args, { stdin = '', env = {} } = {}) {
      const child = spawn(process.execPath, [CLI, ...args], { cwd: dir, env: { ...box.env, ...env } });
      onTestFinished(() => void child.kill('SIGKILL'));
      const output = { stdout: '', stderr: '' };
      for (const name of ['stdout', 'stderr']) {
        child[name].setEncoding('utf8').on('data', (text) => {
          output[name] += text;
        });
      }
      child.stdin.on('error', () => {}).end(stdin);
      const ended = new Promise((resolve) => child.on('close', resolve)).then((code) => ({
        code,
        ...output,
        json: args.includes('--json') && output.stdout ? JSON.parse(output.stdout) : undefined,
      }));
      return { child, output, ended };
    },

    cli: (args, options) => box.start(args, options).ended,
  };
  for (const [name, content] of Object.entries(files)) box.write(name, content);
  return box;
}

/** Waits for something that another process does. */
export const until = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 20 });

/** What to put before a command so that permissions bind it, even as root. Skips the test where that cannot be had. */
export function boundByPermissions(context) {
  const prefix = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];
  if (spawnSync('env', [...prefix, 'true']).status !== 0) context.skip('root cannot give up its rights here');
  return prefix;
}
