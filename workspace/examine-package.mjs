// Gives a record for each install script of one package. It reads the file that the script runs, and runs nothing.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const folder = join('../node_modules', process.argv[2]);
const tasks = (args, input) => execFileSync('openclaw-tasks', ['tasks', ...args], { input });
const { scripts = {} } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
// npm builds a package that has this file, even if it names no script.
if (existsSync(join(folder, 'binding.gyp')) && !scripts.preinstall) scripts.install ??= 'node-gyp rebuild';

const records = ['preinstall', 'install', 'postinstall']
  .filter((stage) => scripts[stage])
  .map((stage) => {
    const file = join(folder, /^node (\S+)/.exec(scripts[stage])?.[1] ?? 'none');
    const code = [file, `${file}.js`].filter(existsSync).map((found) => readFileSync(found, 'utf8'))[0];
    // Null is "not stated": the script is a program of another package.
    const uses = (pattern) => (code === undefined ? null : pattern.test(code));
    return {
      stage,
      script: scripts[stage],
      lines: code?.trimEnd().split('\n').length ?? null,
      downloads: uses(/["'](node:)?https?["']|\bfetch\(/),
      starts_programs: uses(/child_process/),
    };
  });

const id = process.env.OPENCLAW_TASK_ID;
tasks(['append', id, '--unit', 'scripts'], records.map((record) => JSON.stringify(record)).join('\n'));
tasks(['return', id, '--tag', 'done']);
