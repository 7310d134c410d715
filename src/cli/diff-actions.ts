import { diff as diffOf } from '../operations/tasks/diff.js';
import type { Invocation, Output } from './action.js';

export async function diff({ workspace, args, options }: Invocation<{ stat?: boolean }>): Promise<Output> {
  const [id, ...paths] = args;
  const { report, ...json } = await diffOf(workspace, { id, paths, stat: options.stat });
  return { json, text: report };
}
