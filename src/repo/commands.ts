import { join } from 'node:path';
import { type ProgramCall, runProgram } from '../system/programs.js';
import { redact } from '../system/secrets.js';
import { withoutGitRedirects } from './environment.js';
import type { Placement } from './placement.js';

const OUTPUT_KEPT = 2000;

/** A `setup` or an acceptance command. `folder` is below the worktree's top. */
export interface RepoCommand extends Pick<ProgramCall, 'argv' | 'timeoutMs'> {
  folder: string;
  env?: NodeJS.ProcessEnv;
}

export interface CommandFailure {
  problem: string;
  /** The end of what it printed. */
  output: string;
}

/** Undefined if it passes. */
export async function failureIn(
  placement: Placement,
  command: RepoCommand,
  signal?: AbortSignal,
): Promise<CommandFailure | undefined> {
  return (await runInWorktree(placement, command, signal)).failure;
}

export async function runInWorktree(
  { worktree }: Placement,
  { argv, folder, env, timeoutMs }: RepoCommand,
  signal?: AbortSignal,
): Promise<{ printed: string; failure?: CommandFailure }> {
  const { problem, stdout, stderr } = await runProgram({
    argv,
    cwd: join(worktree, folder),
    env: { ...withoutGitRedirects(process.env), ...env },
    timeoutMs,
    signal,
  });
  const printed = redact(`${stdout}\n${stderr}`).trim();
  return { printed, failure: problem ? { problem, output: printed.slice(-OUTPUT_KEPT) } : undefined };
}
