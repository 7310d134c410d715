import * as reportBack from '../operations/tasks/report-back.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { EXIT, type Invocation, type Output } from './action.js';
import { readStdin } from './stdin.js';

const caller = reportBack.thisCaller();

export async function append({
  workspace,
  args,
  options,
}: Invocation<{ unit?: string; source?: string }>): Promise<Output> {
  const [id = ''] = args;
  if (process.stdin.isTTY) throw new InputError('The text comes on stdin. Pipe it in, or add < FILE.');
  const text = await readStdin();
  const appended = await reportBack.append(workspace, { id, caller, text, unit: options.unit, source: options.source });
  return { json: { appended }, text: appended ? t`Appended.` : t`The unit ${options.unit ?? ''} is there already.` };
}

export async function checkpoint({
  workspace,
  args: [id = ''],
  options,
}: Invocation<{ completed?: string; next?: string }>): Promise<Output> {
  const { view, told } = await reportBack.checkpoint(workspace, { ...options, id, caller });
  return { json: view, text: t`Recorded ${view.completed}/${view.total}.\n${told}`.trimEnd() };
}

export async function returnTag(
  invocation: Invocation<reportBack.ReturnFields & { wrote?: string[] }>,
): Promise<Output> {
  const { workspace, args, options } = invocation;
  const call = { ...options, id: args[0] ?? '', caller, files: options.wrote };
  const { view, isRefused } = await reportBack.returnTag(workspace, call);
  return isRefused
    ? { json: view, text: view.problem ?? '', exit: EXIT.failed }
    : { json: view, text: t`Returned ${options.tag}.` };
}
