import { checkOf } from '../board/repo-check.js';
import { fewNames } from '../repo/check.js';
import { whyNoTestRan } from '../repo/failures.js';
import type { Worktree } from '../repo/worktree.js';
import { oneLine } from '../system/text.js';
import { shellWords } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import type { Assignment } from './assignment.js';

const OUTPUT_SHOWN = 300;

/** Runs `repo.check` before any work. If it cannot run at all, gives a question, so that no subagent is paid to fail. */
export async function checkBase({ subtask, brief }: Assignment, tree: Worktree): Promise<string | undefined> {
  // A mender starts from what is broken.
  if (tree.placement.mends) return undefined;
  const broken = await checkOf(subtask)?.runOnBase(subtask.workspace, tree);
  if (!broken || brief.progress.answers.length > 0) return undefined;
  const { output: printed = '', failures } = broken;
  const output = oneLine((failures && whyNoTestRan(printed, failures)) ?? printed).slice(-OUTPUT_SHOWN);
  return fillTemplate(`${subtask.language}/check-cannot-run.md`, { ...broken, output });
}

/** What a subagent is told of the check, and of the failures that are not its own. */
export function describeCheck({ subtask }: Assignment): string {
  const check = checkOf(subtask);
  if (!check) return '';
  const { problem, failures, output = '' } = check.onBase ?? {};
  return fillTemplate('prompts/check.md', {
    command: shellWords(check.command.argv),
    hasFailed: problem !== undefined,
    names: fewNames(failures?.names ?? []),
    output: oneLine(output).slice(-OUTPUT_SHOWN),
  });
}
