// Installs the real agent programs, and runs their tests where there is no network but loopback.
//
//   node test/agents/run.mjs [VITEST ARGUMENTS]
//   node test/agents/run.mjs --play CONVERSATIONS.json COMMAND…     (see play.ts)
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { buildSync } from 'esbuild';

const PROGRAMS = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@google/gemini-cli': '0.72.0',
  '@mariozechner/pi-coding-agent': '0.73.1',
  '@openai/codex': '0.177.4',
  openclaw: '2026.9.6',
  // OpenClaw needs it.
  node: '24.24.0',
};
const root = join(import.meta.dirname, '../..');
const cache = join(root, '.cache/agents');

function run([program, ...args], options) {
  const { status, error } = spawnSync(program, args, { stdio: 'inherit', ...options });
  if (error) console.error(`${program} could not be started: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

const manifest = JSON.stringify({ private: true, dependencies: PROGRAMS });
const installed = join(cache, 'installed');
if (!existsSync(installed) || readFileSync(installed, 'utf8') !== manifest) {
  mkdirSync(cache, { recursive: true });
  writeFileSync(join(cache, 'package.json'), manifest);
  run(['npm', 'install', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'], { cwd: cache });
  // These two only put their binary in place.
  run(['npm', 'rebuild', 'node', '@anthropic-ai/claude-code'], { cwd: cache });
  writeFileSync(installed, manifest);
}

const args = process.argv.slice(2);
const isPlay = args[0] === '--play';
const player = join(cache, 'play.mjs');
if (isPlay)
  buildSync({
    entryPoints: [join(root, 'test/agents/play.ts')],
    outfile: player,
    bundle: true,
    format: 'esm',
    platform: 'node',
  });
const command = isPlay
  ? [player, ...args.slice(1)]
  : [join(root, 'node_modules/vitest/vitest.mjs'), 'run', '--root', root, '--project', 'agents', ...args];
const namespace = ['unshare', '--net', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
run([...namespace, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', process.execPath, ...command], {
  // Codex lets every command write to /tmp, so a refusal could not be seen there.
  env: { ...process.env, TMPDIR: '/var/tmp', PATH: join(cache, 'node_modules/.bin') + delimiter + process.env.PATH },
});
