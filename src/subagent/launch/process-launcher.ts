import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../system/package-root.js';
import { identify } from '../../system/processes.js';
import type { SubagentProcess } from './launcher.js';

const LOCAL_ENTRY = 'dist/subagent/main.js';
let spare: ChildProcess | undefined;

/** It leads its own group and shares no pipe with us, so it outlives our death. */
function start(entry: string, args: string[] = []): ChildProcess {
  return fork(join(PACKAGE_ROOT, entry), args, {
    detached: true,
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
}

/** Starts the first hop's process now, so that it loads its code while we plan. If it gets no hop, it ends with us. */
export function startAhead(): void {
  spare = start(LOCAL_ENTRY, ['--preload']).on('error', () => {});
  for (const handle of [spare, spare.channel]) handle?.unref();
}

/** A process that has run no hop. */
export async function launchProcess(entry = LOCAL_ENTRY): Promise<SubagentProcess> {
  const child = entry === LOCAL_ENTRY && spare?.connected ? spare : start(entry);
  if (child === spare) spare = undefined;
  for (const handle of [child, child.channel]) handle?.ref();
  let endHop: (ending: { isClean: boolean }) => void = () => {};
  let hasExited = false;
  const exited = new Promise((resolve) => child.once('exit', resolve)).then(() => {
    hasExited = true;
    endHop({ isClean: false });
  });
  child.on('message', () => endHop({ isClean: true }));
  if (child.pid === undefined) await once(child, 'spawn');
  const pid = child.pid as number;
  return {
    // One that was killed already fails its hop like any other.
    process: identify(pid) ?? { pid, started: 'dead' },
    run: (brief) =>
      new Promise((resolve) => {
        endHop = resolve;
        if (hasExited) resolve({ isClean: false });
        else child.send(brief, () => {});
      }),
    dismiss() {
      child.kill('SIGKILL');
      return exited;
    },
  };
}
