import type { Planned, Source } from '../board/subtask.js';
import { needsOfStep, usesModel } from '../engine/needs.js';
import { estimateTokens, IMAGE_TOKENS } from '../models/tokens.js';
import { isUrl } from '../sources/source.js';
import { batchOf, partTokens, TOKENS_PER_VALUE } from '../subagent/units/parts.js';
import { sizeOf } from '../system/read.js';
import type { Installed } from './check-plan.js';

const BYTES_PER_TOKEN = 3.5;
const TOKENS_PER_PAGE = 5000;
/** The text of a scanned page. */
const TOKENS_PER_PICTURE = 500;
/** Instructions, tool schemas and a reply. */
const TOKENS_PER_CALL = 1000;
/** The instructions of a request for records. */
const TOKENS_PER_FORM = 200;

/** `share` is how much of a table is left to read. */
export type ToPay = Omit<Planned, 'sources'> & { sources: (Source & { share?: number })[] };

export interface Estimate {
  calls: number;
  tokens: number;
}

/** From the sources' sizes, at one call for each model step. An agent that uses tools makes more. */
export function estimateUse(subtasks: ToPay[], { catalog, settings }: Installed): Estimate {
  const total = { calls: 0, tokens: 0 };
  for (const task of subtasks) {
    const skill = task.skill === undefined ? undefined : catalog.find(task.skill)?.skill;
    const reviews = Number(task.acceptance.some((criterion) => typeof criterion === 'string'));
    // A step with a condition may not run, and the estimate is a floor.
    const steps =
      skill && usesModel(skill, catalog)
        ? skill.steps.filter((step) => !step.when && needsOfStep(step, skill, catalog).model).length || 1
        : 0;
    if (task.fields && Object.keys(task.fields).length === 0) continue;
    let parts = 0;
    for (const { location, tokens, pictures = 0, rows = 0, share = 1 } of task.sources) {
      // It cannot be read.
      if (tokens === 0 && pictures === 0) continue;
      if (settings.model.vision) {
        total.calls += pictures;
        total.tokens += pictures * (IMAGE_TOKENS + TOKENS_PER_PICTURE);
      }
      const written = tokens ?? (isUrl(location) ? TOKENS_PER_PAGE : sizeOf(location) / BYTES_PER_TOKEN);
      const size = share * (written + pictures * TOKENS_PER_PICTURE);
      const bySize = size / partTokens(settings.model.context_tokens);
      parts += Math.max(1, Math.ceil(bySize), Math.ceil(Math.round(share * rows) / batchOf(task)));
      if (steps > 0) total.tokens += size + share * rows * TOKENS_PER_VALUE * Object.keys(task.fields ?? {}).length;
    }
    const calls = steps * (task.sources.length > 0 ? parts : 1) + reviews;
    total.calls += calls;
    total.tokens +=
      calls * ((task.fields ? TOKENS_PER_FORM : TOKENS_PER_CALL) + estimateTokens(task.input ?? task.goal));
  }
  return { calls: total.calls, tokens: Number(total.tokens.toPrecision(2)) };
}
