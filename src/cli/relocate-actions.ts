import { type RelocateOptions, relocateAsTold } from '../operations/tasks/relocate.js';
import { t } from '../system/language.js';
import type { Invocation, Output } from './action.js';

export async function relocate({ workspace, options }: Invocation<RelocateOptions>): Promise<Output> {
  const moves = relocateAsTold(workspace, options);
  const lines = moves.map(({ from, to }) => t`What was in ${from} is now looked for in ${to}.`);
  return { json: { moves }, text: lines.join('\n') || t`The workspace has not moved.` };
}
