import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { identify, type ProcessId } from '../../workspace/processes.js';

// It reports SIGTERM in place of dying. If its relay dies, it stays until the worker must
// have noticed, so that the hop's resources are not given to another meanwhile.
const SCRIPT = 'trap echo TERM; read -r _ || read -r _ || sleep "$1"';

/**
 * A shell that does nothing but hold a remote hop's leases. Stopping, time-outs and adoption all work on the process that a
 * lease names, and so need not know where the hop runs.
 */
export interface StandIn {
  process: ProcessId;
  /** Someone wants the hop stopped. */
  told: Promise<void>;
  ended: Promise<void>;
  end(): Promise<void>;
}

export async function startStandIn(lingerMs: number): Promise<StandIn> {
  const child = spawn('/bin/sh', ['-c', SCRIPT, 'openclaw-remote-hop', String(Math.ceil(lingerMs / 1000))], {
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const ended = new Promise<void>((resolve) => child.once('exit', () => resolve()));
  await once(child, 'spawn');
  const pid = child.pid as number;
  child.stdin.on('error', () => {});
  return {
    process: identify(pid) ?? { pid, started: 'dead' },
    told: new Promise((resolve) => child.stdout.once('data', () => resolve())),
    ended,
    end() {
      child.kill('SIGKILL');
      return ended;
    },
  };
}
