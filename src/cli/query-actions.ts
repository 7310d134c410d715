import { query as queryResults } from '../operations/tasks/query.js';
import type { Invocation, Output } from './action.js';

export async function query({
  workspace,
  args: [first, second],
  options,
}: Invocation<{ limit?: number; timeout?: number }>): Promise<Output> {
  // A project's name has no space in it.
  const [project, sql] = second === undefined && /[\s*(]/.test(first ?? '') ? [undefined, first] : [first, second];
  const { report, ...json } = await queryResults(workspace, {
    project,
    sql,
    rows: options.limit,
    seconds: options.timeout,
  });
  return { json, text: report };
}
