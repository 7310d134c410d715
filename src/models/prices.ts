import type { NewRecord } from '../journal/records.js';
import { withModel } from '../workspace/model-settings.js';
import type { Price } from '../workspace/price-settings.js';
import type { Settings } from '../workspace/settings.js';
import type { Usage } from './model.js';
import { listedPrice, listingOf } from './price-table.js';

export const OPENAI_URL = 'https://api.openai.com/v1';

/** A model where it is served. An `Endpoint` is one. An agent program's has no address that we know. */
export interface Served {
  model: string;
  url?: string;
  settings?: Pick<Settings['model'], 'base_url' | 'extra_body'>;
}

/** The default model, or the one of this name. It needs no key, as a plan may be made before there is one. */
export function servedAs(settings: Settings, name?: string): Served | undefined {
  const { model } = withModel(settings, name);
  return model.name ? { model: model.name, url: model.base_url ?? OPENAI_URL, settings: model } : undefined;
}

/** The journal's record of a call that was paid for. */
export function recordOf(settings: Settings, served: Served, usage: Usage): NewRecord<'model_call'> {
  const { cost, isEstimate } = costOf(settings, served, usage) ?? {};
  return {
    type: 'model_call',
    model: served.model,
    input: usage.input,
    output: usage.output,
    cached_input: usage.cachedInput || undefined,
    cache_write: usage.cacheWrite || undefined,
    thinking: usage.thinking || undefined,
    cost,
    is_estimate: usage.isEstimate,
    is_cost_estimate: isEstimate || usage.isEstimate ? isEstimate : undefined,
  };
}

/** By the price in the settings, or else as the server says, or else by the table. Undefined if none of them knows. */
export function costOf(
  settings: Settings,
  served: Served,
  usage: Usage,
): { cost: number; isEstimate: boolean } | undefined {
  const isEstimate = usage.isEstimate === true;
  const stated = statedPrice(settings, served);
  // A program may give its cost and no tokens.
  const hasOnlyCost = usage.cost !== undefined && usage.input + usage.output === 0;
  if (stated && !hasOnlyCost) return { cost: atPrice(stated, usage), isEstimate };
  if (usage.cost !== undefined) return { cost: usage.cost, isEstimate: false };
  const listing = listingOf(served.model, served.url);
  // A program's usage is the sum of many calls, and says nothing of how long one prompt was.
  const price = listing && listedPrice(listing, served.url ? usage.input : 0);
  const isListPrice = listing?.isExact && !served.settings?.extra_body?.service_tier;
  return price && { cost: atPrice(price, usage), isEstimate: isEstimate || !isListPrice };
}

export function hasPrice(settings: Settings, served: Served): boolean {
  return costOf(settings, served, { input: 0, output: 0 }) !== undefined;
}

/** Under its name in `models`, which tells two servers of one model apart, or under the name that the server knows. */
function statedPrice({ prices, models }: Settings, { model, settings }: Served): Price | undefined {
  const aliases = Object.entries(models)
    .filter(([, { name, base_url }]) => name === model && (!base_url || base_url === settings?.base_url))
    .map(([alias]) => alias);
  const name = [...aliases, model].find((one) => Object.hasOwn(prices, one));
  return name === undefined ? undefined : prices[name];
}

function atPrice(price: Price, { input, output, cachedInput = 0, cacheWrite = 0, thinking = 0 }: Usage): number {
  const millionths =
    Math.max(0, input - cachedInput - cacheWrite) * price.input +
    cachedInput * (price.cached_input ?? price.input) +
    cacheWrite * (price.cache_write ?? price.input) +
    Math.max(0, output - thinking) * price.output +
    thinking * (price.thinking ?? price.output);
  return millionths / 1e6;
}
