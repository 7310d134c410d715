import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { runHop } from '../../src/subagent/hop.js';
import { identify } from '../../src/system/processes.js';

/**
 * Runs each hop in the test's own process, which spares a start of Node. It is for tests that kill nothing. The leases
 * need a process to name, and get a `cat`. To use it:
 *
 *     vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
 */
export async function launchProcess() {
  const child = spawn('/bin/cat', { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  const exited = once(child, 'exit');
  await once(child, 'spawn');
  const dismiss = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  async function run(brief) {
    const isClean = await runHop(JSON.parse(JSON.stringify(brief)));
    if (!isClean) await dismiss();
    return { isClean };
  }
  return { process: identify(child.pid), run, dismiss };
}

export function startAhead() {}
