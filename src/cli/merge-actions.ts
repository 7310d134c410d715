import { merge as mergeBranches } from '../operations/tasks/merge.js';
import { EXIT, type Invocation, notify, type Output } from './action.js';

export async function merge({ workspace, args, options }: Invocation<{ waive?: boolean }>): Promise<Output> {
  const { report, ...json } = await mergeBranches(workspace, {
    project: args[0],
    waive: options.waive,
    onProgress: notify,
  });
  return { json, text: report, exit: json.state === 'done' ? EXIT.done : EXIT.waiting };
}
