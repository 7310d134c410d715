import type { Planned } from '../board/subtask.js';
import { needsOfStep, usesModel } from '../engine/needs.js';
import { estimateTokens } from '../models/tokens.js';
import { isUrl } from '../sources/source.js';
import { partTokens } from '../subagent/units/parts.js';
import { sizeOf } from '../system/read.js';
import type { Installed } from './check-plan.js';

const BYTES_PER_TOKEN = 3.5;
const TOKENS_PER_PAGE = 5000;
/** Instructions, tool schemas and a reply. */
const TOKENS_PER_CALL = 1000;

export interface Estimate {
  calls: number;
  tokens: number;
}

/** From the sources' sizes, at one call for each model step. An agent that uses tools makes more. */
export function estimateUse(subtasks: Planned[], { catalog, settings }: Installed): Estimate {
  const total = { calls: 0, tokens: 0 };
  for (const task of subtasks) {
    const skill = task.skill === undefined ? undefined : catalog.find(task.skill)?.skill;
    const reviews = Number(task.acceptance.some((criterion) => typeof criterion === 'string'));
    // A step with a condition may not run, and the estimate is a floor.
    const steps =
      skill && usesModel(skill, catalog)
        ? skill.steps.filter((step) => !step.when && needsOfStep(step, skill, catalog).model).length || 1
        : 0;
    const sizes = task.sources.map(({ location }) =>
      isUrl(location) ? TOKENS_PER_PAGE : sizeOf(location) / BYTES_PER_TOKEN,
    );
    const parts = sizes.reduce(
      (sum, size) => sum + Math.max(1, Math.ceil(size / partTokens(settings.model.context_tokens))),
      0,
    );
    const calls = steps * Math.max(1, parts) + reviews;
    total.calls += calls;
    total.tokens += calls * (TOKENS_PER_CALL + estimateTokens(task.input ?? task.goal));
    if (steps > 0) total.tokens += sizes.reduce((sum, size) => sum + size, 0);
  }
  return { calls: total.calls, tokens: Number(total.tokens.toPrecision(2)) };
}
