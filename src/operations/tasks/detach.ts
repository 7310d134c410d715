import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { supervisorLease } from '../../supervisor/leases.js';
import { Fault } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { Lease } from '../../system/lease.js';
import { PASSWORD_VARIABLE, type RedisAddress } from '../../workers/address.js';
import { CLI_FILE, type Workspace } from '../../workspace/paths.js';
import type { SpawnOptions } from './spawn.js';

/** Returns once the supervisor holds its lease, so that an immediate `stop` or `status` finds it. */
export async function superviseInBackground(
  workspace: Workspace,
  name: string,
  {
    address,
    ...options
  }: Pick<SpawnOptions, 'concurrency' | 'parallel' | 'sample' | 'onNotice'> & { address?: RedisAddress },
): Promise<void> {
  const lease = supervisorLease(workspace, name);
  const other = lease.liveOwner();
  if (other) return options.onNotice?.(t`${name} is already running (process ${other.pid}).`);
  const logFile = join(workspace.run, `${name}.log`);
  const flags = (['concurrency', 'parallel', 'sample'] as const).flatMap((flag) =>
    options[flag] ? [`--${flag}`, String(options[flag])] : [],
  );
  if (address) flags.push('--redis', address.url);
  const env = { [PASSWORD_VARIABLE]: address?.password };
  const pid = await detach(workspace, ['spawn', name, ...flags], { logFile, leases: [lease], env });
  if (!pid) throw new Fault('other', t`The supervisor of ${name} could not start. Its log says why: ${logFile}`);
  options.onNotice?.(t`${name} runs in the background (process ${pid}). Its log is ${logFile}`);
}

/** Starts a `tasks` command that outlives this process, and waits until it holds a lease. Gives no pid if it failed. */
export async function detach(
  workspace: Workspace,
  args: string[],
  { logFile, leases, env }: { logFile: string; leases: Lease[]; env?: NodeJS.ProcessEnv },
): Promise<number | undefined> {
  mkdirSync(workspace.run, { recursive: true });
  const log = openSync(logFile, 'a');
  const child = spawn(process.execPath, [CLI_FILE, '--workspace', workspace.root, 'tasks', ...args], {
    detached: true,
    env: { ...process.env, ...env },
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  const isHeld = (): boolean => leases.some((lease) => lease.liveOwner());
  while (!isHeld() && child.exitCode === null && child.signalCode === null) await sleep(20);
  child.unref();
  // A short job may be over already, or wait on a person.
  return child.signalCode || ![null, 0, 3].includes(child.exitCode) ? undefined : child.pid;
}
