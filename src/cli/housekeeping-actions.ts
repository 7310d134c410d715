import { cleanup as cleanUpBoard } from '../operations/housekeeping/cleanup.js';
import { cleanUpSessions as cleanUpStores } from '../operations/housekeeping/sessions.js';
import { t } from '../system/language.js';
import type { Language } from '../system/text.js';
import { EXIT, type Invocation, notify, type Output } from './action.js';
import { confirm } from './confirm.js';

interface ApprovalFlags {
  approve?: string;
  yes?: boolean;
  json?: boolean;
}

export function cleanup(
  invocation: Invocation<ApprovalFlags & { recent?: boolean; handWritten?: boolean }>,
): Promise<Output> {
  const { workspace, args, options } = invocation;
  return onceApproved(invocation, (approval) => cleanUpBoard(workspace, { ...options, project: args[0], approval }));
}

export function cleanUpSessions(
  invocation: Invocation<ApprovalFlags & { dir?: string; language?: Language }>,
): Promise<Output> {
  const { workspace, options } = invocation;
  return onceApproved(invocation, (approval) => cleanUpStores(workspace, { ...options, approval }));
}

/** At a terminal, shows the list and asks. An `--approve` reply overrides `--yes`, even if it is a refusal. */
async function onceApproved(
  { options, canPrompt }: Invocation<ApprovalFlags>,
  operate: (
    approval?: string | true,
  ) => Promise<{ approved: boolean; candidates: string[]; failure?: string; report: string }>,
): Promise<Output> {
  const given = options.approve ?? (options.yes || undefined);
  let result = await operate(given);
  if (given === undefined && canPrompt && !options.json && result.candidates.length > 0) {
    notify(result.report);
    if (!(await confirm(t`Move these files to the trash?`))) return { json: {}, text: '', exit: EXIT.waiting };
    result = await operate(true);
  }
  const { report, ...json } = result;
  return { json, text: report, exit: result.failure ? EXIT.failed : result.approved ? EXIT.done : EXIT.waiting };
}
