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

/** Undefined if it passes. `output` is the end of what it printed. */
export async function failureIn(
  { worktree }: Placement,
  { argv, folder, env, timeoutMs }: RepoCommand,
  signal?: AbortSignal,
): Promise<{ problem: string; output: string } | undefined> {
  const { problem, stdout, stderr } = await runProgram({
    argv,
    cwd: join(worktree, folder),
    env: { ...withoutGitRedirects(process.env), ...env },
    timeoutMs,
    signal,
  });
  return problem ? { problem, output: redact(`${stdout}\n${stderr}`).trim().slice(-OUTPUT_KEPT) } : undefined;
}
