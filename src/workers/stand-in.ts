import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { identify, type ProcessId } from '../system/processes.js';

// On SIGTERM it prints a line and stays alive. If its relay dies, it sleeps until the worker must have given up, so
// that the hop's resources stay held.
const SCRIPT = 'trap echo TERM; read -r _ || read -r _ || sleep "$1"';

/**
 * A shell that does nothing but hold a remote hop's leases. Stopping, time-outs and adoption all work on the process that a
 * lease names, and so need not know where the hop runs.
 */
export interface StandIn {
  process: ProcessId;
  /** It got SIGTERM or has exited, so it cannot be reused. */
  isSpent: boolean;
  onSigterm(): void;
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
    onSigterm() {},
    onEnded() {},
    end() {
      child.kill('SIGKILL');
      return ended;
    },
  };
  const spend = (event: 'onSigterm' | 'onEnded'): void => {
    standIn.isSpent = true;
    standIn[event]();
  };
  const ended = once(child, 'exit').then(() => spend('onEnded'));
  child.stdout.once('data', () => spend('onSigterm'));
  return standIn;
}
