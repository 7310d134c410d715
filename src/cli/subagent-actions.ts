import * as reportBack from '../operations/tasks/report-back.js';
import { InputError } from '../system/errors.js';
import { EXIT, type Invocation, type Output } from './action.js';
import { readStdin } from './stdin.js';

const caller = reportBack.thisCaller();

export async function append({
  workspace,
  args: [id = ''],
  options,
}: Invocation<{ unit?: string; source?: string }>): Promise<Output> {
  if (process.stdin.isTTY) throw new InputError('The text comes on stdin. Pipe it in, or add < FILE.');
  const text = await readStdin();
  const appended = await reportBack.append(workspace, { id, caller, text, unit: options.unit, source: options.source });
  return { json: { appended }, text: appended ? 'Appended.' : `The unit ${options.unit} is there already.` };
}

export async function checkpoint({
  workspace,
  args: [id = ''],
  options,
}: Invocation<{ completed?: string; next?: string }>): Promise<Output> {
  const { view, told } = await reportBack.checkpoint(workspace, { ...options, id, caller });
  return { json: view, text: `Recorded ${view.completed}/${view.total}.\n${told}`.trimEnd() };
}

export async function returnTag({
  workspace,
  args: [id = ''],
  options,
}: Invocation<{
  tag: string;
  next?: string;
  completed?: string;
  proof?: string;
  lesson?: string;
  wrote?: string[];
}>): Promise<Output> {
  const { view, isRefused } = await reportBack.returnTag(workspace, {
    ...options,
    id,
    caller,
    files: options.wrote,
  });
  return isRefused
    ? { json: view, text: view.problem ?? '', exit: EXIT.failed }
    : { json: view, text: `Returned ${options.tag}.` };
}
