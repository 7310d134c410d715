import { VERIFY_SKILL } from '../results/claims.js';
import { t } from '../system/language.js';
import type { PlanSubtask } from './plan-file.js';
import { isFindings } from './rules/written-rule.js';

/** A verifier's work, sources and data are fixed, so these are all that a plan can say of it. */
const KEYS: (keyof PlanSubtask)[] = [
  ...(['name', 'goal', 'verify', 'model', 'for_each', 'depends_on'] as const),
  ...(['resources', 'parallel', 'timeout_seconds', 'budget'] as const),
];

/** A subtask with `verify` as it runs: after those that it checks, on the bundled skill, and in no worktree. */
export function asVerifier(subtask: PlanSubtask, report: (problem: string) => void): PlanSubtask {
  const { verify, for_each: variables = {}, depends_on = [], resources = [] } = subtask;
  if (!verify) return subtask;
  if (verify.length === 0) report(t`verify: is empty. Name the subtask whose results are to be checked.`);
  for (const [key, value] of Object.entries(subtask))
    if (value !== undefined && value !== null && !KEYS.includes(key as keyof PlanSubtask))
      report(t`${key}: cannot go with \`verify\`, which checks claims against their own sources. Remove it.`);
  if (Object.values(variables).some(isFindings))
    report(t`for_each: cannot take \`from\` with \`verify\`, which checks a whole family by itself. Remove it.`);
  return { ...subtask, skill: VERIFY_SKILL, repo: null, resources, depends_on: [...verify, ...depends_on] };
}
