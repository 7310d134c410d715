import { projectNames } from '../board/project.js';
import { followUp } from '../operations/tasks/followup.js';
import { query as queryResults } from '../operations/tasks/query.js';
import { InputError } from '../system/errors.js';
import { type Invocation, notify, type Output } from './action.js';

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

export async function followup({ workspace, args: [first = '', second] }: Invocation<object>): Promise<Output> {
  if (second === undefined && projectNames(workspace).includes(first))
    throw new InputError(`Give a question after ${first}, in quotes.`);
  const [project, question] = second === undefined ? [undefined, first] : [first, second];
  const { report, ...json } = await followUp(workspace, { project, question, onNotice: notify });
  return { json, text: report };
}
