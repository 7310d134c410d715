import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { identify, type ProcessId } from '../system/processes.js';

// It reports SIGTERM in place of dying. If its relay dies, it stays until the worker must
// have noticed, so that the hop's resources are not given to another meanwhile.
const SCRIPT = 'trap echo TERM; read -r _ || read -r _ || sleep "$1"';

/**
 * A shell that does nothing but hold a remote hop's leases. Stopping, time-outs and adoption all work on the process that a
 * lease names, and so need not know where the hop runs.
 */
export interface StandIn {
  process: ProcessId;
  /** Someone has wanted its hop stopped, or it has died, so it can serve no other. */
  isSpent: boolean;
  onTold(): void;
  onEnded(): void;
  end(): Promise<void>;
}

export async function startStandIn(lingerMs: number): Promise<StandIn> {
  const child = spawn('/bin/sh', ['-c', SCRIPT, 'openclaw-remote-hop', String(Math.ceil(lingerMs / 1000))], {
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  await once(child, 'spawn');
  const pid = child.pid as number;
  const standIn: StandIn = {
    process: identify(pid) ?? { pid, started: 'dead' },
    isSpent: false,
    onTold() {},
    onEnded() {},
    end() {
      child.kill('SIGKILL');
      return ended;
    },
  };
  const spend = (event: 'onTold' | 'onEnded'): void => {
    standIn.isSpent = true;
    standIn[event]();
  };
  const ended = once(child, 'exit').then(() => spend('onEnded'));
  child.stdout.once('data', () => spend('onTold'));
  return standIn;
}
