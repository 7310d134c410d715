import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { identify } from '../../system/processes.js';
import { PACKAGE_ROOT } from '../../workspace/paths.js';
import type { SubagentProcess } from './launcher.js';

/** A fresh process. It leads its own group and shares no pipe with us, so it outlives our death. */
export async function launchProcess(entry = 'dist/subagent/main.js'): Promise<SubagentProcess> {
  const child = fork(join(PACKAGE_ROOT, entry), {
    detached: true,
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  let endHop: (ending: { isClean: boolean }) => void = () => {};
  let hasExited = false;
  const exited = new Promise((resolve) => child.once('exit', resolve)).then(() => {
    hasExited = true;
    endHop({ isClean: false });
  });
  child.on('message', () => endHop({ isClean: true }));
  await once(child, 'spawn');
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
