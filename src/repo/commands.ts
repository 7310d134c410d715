import { join } from 'node:path';
import { runConfined } from '../sandbox/confine.js';
import type { Confinement } from '../sandbox/confinement.js';
import type { ProgramCall } from '../system/programs.js';
import { redact } from '../system/secrets.js';
import { workspaceAt } from '../workspace/paths.js';
import { withoutGitRedirects } from './environment.js';
import { excerptOf } from './excerpt.js';
import type { Placement } from './placement.js';

/** Enough for a subagent to act on, and little enough for a small window. */
export const OUTPUT_TOKENS = 1800;

/** A `setup` or an acceptance command. `folder` is below the worktree's top. */
export interface RepoCommand extends Pick<ProgramCall, 'argv' | 'timeoutMs'> {
  folder: string;
  env?: NodeJS.ProcessEnv;
}

export interface CommandFailure {
  problem: string;
  /** What it printed or, of much, the start, the failures and the end. */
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
  placement: Placement,
  { argv, folder, env, timeoutMs }: RepoCommand,
  signal?: AbortSignal,
): Promise<{ printed: string; failure?: CommandFailure; wasRefused?: boolean }> {
  const cwd = join(placement.worktree, folder);
  const call = { argv, cwd, env: { ...withoutGitRedirects(process.env), ...env }, timeoutMs, signal };
  const { problem, stdout, stderr, wasRefused } = await runConfined(call, confinementIn(placement));
  const printed = redact(`${stdout}\n${stderr}`).trim();
  return { printed, wasRefused, failure: problem ? { problem, output: excerptOf(printed, OUTPUT_TOKENS) } : undefined };
}

/** A worktree lies at `worktrees/PROJECT/NAME` in its workspace. */
function confinementIn({ sandbox, worktree, root }: Placement): Confinement | undefined {
  const workspace = workspaceAt(join(worktree, '../../..'));
  return sandbox && { workspace, sandbox, folder: worktree, origin: root, inputs: [] };
}
