import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { identify, isAlive } from '../../src/system/processes.js';

export const isLinux = process.platform === 'linux';

/** Sends nothing to a process that has gone, or to whoever has its pid now. */
export function send(target, signal) {
  try {
    return isAlive(target) && process.kill(target.pid, signal);
  } catch {
    return false;
  }
}

/** Starts a program, which is killed when the test ends. `id` names it, and `ended` settles when it has gone. */
export function started(argv, options = {}) {
  const child = spawn(argv[0], argv.slice(1), options);
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, id: identify(child.pid), ended: once(child, 'exit') };
}

/** The live processes that descend from a sandbox, known by its HOME. Linux only. */
export function processesOf(box) {
  return readdirSync('/proc').flatMap((name) => {
    try {
      if (!readFileSync(`/proc/${name}/environ`, 'utf8').split('\0').includes(`HOME=${box.env.HOME}`)) return [];
      const command = readFileSync(`/proc/${name}/cmdline`, 'utf8').replaceAll('\0', ' ');
      const id = identify(Number(name));
      return id ? { ...id, command } : [];
    } catch {
      return [];
    }
  });
}

/** A command that runs this JavaScript, which may import from `./src/`. */
export function programFor(box, source) {
  const outfile = box.path('dist/programs/main.mjs');
  buildSync({
    stdin: { contents: source, resolveDir: PACKAGE_ROOT },
    outfile,
    bundle: true,
    external: ['@napi-rs/canvas', 'sharp'],
    format: 'esm',
    platform: 'node',
    define: { 'import.meta.url': JSON.stringify(`file://${join(PACKAGE_ROOT, 'dist/cli/main.js')}`) },
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
  return [process.execPath, outfile];
}
