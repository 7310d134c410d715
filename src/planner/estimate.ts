import type { Planned, Source } from '../board/subtask.js';
import { needsOfStep, usesModel } from '../engine/needs.js';
import { costOf, servedAs } from '../models/prices.js';
import { estimateTokens, IMAGE_TOKENS } from '../models/tokens.js';
import { windowOf } from '../models/window.js';
import { isUrl } from '../sources/source.js';
import { batchOf, partTokens, TOKENS_PER_VALUE } from '../subagent/units/parts.js';
import { sizeOf } from '../system/read.js';
import { withModel } from '../workspace/model-settings.js';
import type { Settings } from '../workspace/settings.js';
import type { Installed } from './check-plan.js';

export const BYTES_PER_TOKEN = 3.5;
export const TOKENS_PER_PAGE = 5000;
/** The text of a scanned page. */
const TOKENS_PER_PICTURE = 500;
/** Instructions, tool schemas and a reply. */
const TOKENS_PER_CALL = 1000;
/** The reply's part of that. */
const TOKENS_PER_REPLY = 300;
/** The instructions of a request for records. */
const TOKENS_PER_FORM = 200;

/** The least that an agent takes to change code: it finds, reads, edits, tests and answers, and each call holds the last. */
const CODE_CHANGE = { calls: 5, tokens: 25_000, output: 1500 };

/** `share` is how much of a table is left to read. */
export type ToPay = Omit<Planned, 'sources'> & { sources: (Source & { share?: number })[] };

export interface Estimate {
  calls: number;
  tokens: number;
  cost: number;
  /** The calls that are missing from `cost`. */
  unpriced_calls: number;
}

/** From the sources' sizes, at one call for each model step. An agent that uses tools makes more. */
export function estimateUse(subtasks: ToPay[], installed: Installed): Estimate {
  const total = { calls: 0, tokens: 0, cost: 0, unpriced_calls: 0 };
  const add = (settings: Settings, { calls, tokens, output }: Use): void => {
    if (calls === 0) return;
    const served = servedAs(settings);
    const each = served && costOf(settings, served, { input: (tokens - output) / calls, output: output / calls });
    total.calls += calls;
    total.tokens += tokens;
    if (each) total.cost += calls * each.cost;
    else total.unpriced_calls += calls;
  };
  for (const task of subtasks) {
    if (task.fields && Object.keys(task.fields).length === 0) continue;
    const settings = withModel(installed.settings, task.model);
    add(settings, useOf(task.verify ? asClaims(task, subtasks) : task, { ...installed, settings }));
    if (task.acceptance.some((criterion) => typeof criterion === 'string')) {
      const review = { calls: 1, tokens: tokensPerCall(task), output: task.fields ? 0 : TOKENS_PER_REPLY };
      add(withModel(installed.settings, settings.roles.review), review);
    }
  }
  return { ...total, tokens: Number(total.tokens.toPrecision(2)), cost: Number(total.cost.toPrecision(2)) };
}

/** The claims are not known yet, so the floor is one for each source or row. Each call is shown that source again. */
function asClaims(verifier: ToPay, subtasks: ToPay[]): ToPay {
  const ids = new Set(verifier.verify);
  const checked = subtasks.filter(({ id, family }) => ids.has(id) || ids.has(family?.head ?? ''));
  return { ...verifier, batch: 1, sources: checked.flatMap(({ sources }) => sources) };
}

interface Use {
  calls: number;
  tokens: number;
  /** The part of `tokens` that the model writes. */
  output: number;
}

function tokensPerCall(task: ToPay): number {
  return (task.fields ? TOKENS_PER_FORM : TOKENS_PER_CALL) + estimateTokens(task.input ?? task.goal);
}

function useOf(task: ToPay, { catalog, settings }: Installed): Use {
  if (task.repo && task.skill === 'sub-agent' && task.sources.length === 0) return CODE_CHANGE;
  const use = { calls: 0, tokens: 0, output: 0 };
  const skill = task.skill === undefined ? undefined : catalog.find(task.skill)?.skill;
  // A step with a condition may not run, and the estimate is a floor.
  const steps =
    skill && usesModel(skill, catalog)
      ? skill.steps.filter((step) => !step.when && needsOfStep(step, skill, catalog).model).length || 1
      : 0;
  let parts = 0;
  for (const { location, tokens, pictures = 0, rows = 0, share = 1 } of task.sources) {
    // It cannot be read.
    if (tokens === 0 && pictures === 0) continue;
    if (settings.model.vision) {
      use.calls += pictures;
      use.tokens += pictures * (IMAGE_TOKENS + TOKENS_PER_PICTURE);
      use.output += pictures * TOKENS_PER_PICTURE;
    }
    const written = tokens ?? (isUrl(location) ? TOKENS_PER_PAGE : sizeOf(location) / BYTES_PER_TOKEN);
    const size = share * (written + pictures * TOKENS_PER_PICTURE);
    const bySize = size / partTokens(windowOf(settings.model));
    parts += Math.max(1, Math.ceil(bySize), Math.ceil(Math.round(share * rows) / batchOf(task)));
    if (steps === 0) continue;
    const values = share * rows * TOKENS_PER_VALUE * Object.keys(task.fields ?? {}).length;
    use.tokens += size + values;
    use.output += values;
  }
  const calls = steps * (task.sources.length > 0 ? parts : 1);
  use.calls += calls;
  use.tokens += calls * tokensPerCall(task);
  use.output += task.fields ? 0 : calls * TOKENS_PER_REPLY;
  return use;
}
