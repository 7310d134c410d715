import type { ProgramCall, ProgramResult } from '../system/programs.js';
import type { Confinement, Extras } from './confinement.js';

/**
 * Runs a program in the sandbox or, with no confinement, as it is. What the sandbox refused is told in `problem` or,
 * if it succeeded, in `stderr`. Throws `NoSandbox` if the sandbox cannot start.
 */
export async function runConfined(
  call: ProgramCall,
  confinement: Confinement | undefined,
  extras: Extras = {},
): Promise<ProgramResult> {
  if (!confinement) return (await import('../system/programs.js')).runProgram(call);
  return (await import('./run-inside.js')).runInside(call, confinement, extras);
}
