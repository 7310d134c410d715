import type { NewRecord } from '../journal/records.js';
import type { Settings } from '../workspace/settings.js';
import type { Endpoint } from './endpoint.js';
import type { Usage } from './model.js';

/** The journal's record of a call that was paid for. */
export function recordOf(settings: Settings, { model }: Endpoint, usage: Usage): NewRecord<'model_call'> {
  const { input, output, isEstimate } = usage;
  return { type: 'model_call', model, input, output, cost: costOf(settings, model, usage), is_estimate: isEstimate };
}

/** Undefined where no price is set. */
export function costOf(settings: Settings, model: string, { input, output }: Usage): number | undefined {
  const price = settings.prices[model];
  return price && (input * price.input + output * price.output) / 1e6;
}
