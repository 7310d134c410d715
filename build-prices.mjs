import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { waitForUpdate } from '@pydantic/genai-prices';

// Cuts Pydantic's genai-prices table down to small files, one for each provider, which src/models/price-table.ts reads.
// The package itself is half a megabyte of code, which every subagent would have to load.

const KINDS = {
  input: 'input_mtok',
  cached_input: 'cache_read_mtok',
  cache_write: 'cache_write_mtok',
  output: 'output_mtok',
  thinking: 'output_reasoning_mtok',
};

const literal = (text) => text.toLowerCase().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** One regular expression, to be tried at the start of a name in lower case. */
function patternOf(match) {
  if (match.or) return `(?:${match.or.map(patternOf).join('|')})`;
  if (match.and) return match.and.map((one) => `(?=${patternOf(one)})`).join('');
  if (match.regex) return `.*?(?:${match.regex})`;
  if (match.equals) return `${literal(match.equals)}$`;
  if (match.starts_with) return literal(match.starts_with);
  if (match.ends_with) return `.*${literal(match.ends_with)}$`;
  if (match.contains) return `.*${literal(match.contains)}`;
  throw new Error(`genai-prices has a new kind of match: ${JSON.stringify(match)}`);
}

function periodOf({ constraint = {}, prices }) {
  const { start_date: since, start_time: from, end_time: to } = constraint;
  if (from && !(from.endsWith('Z') && to.endsWith('Z'))) throw new Error(`genai-prices has hours outside UTC: ${from}`);
  const rates = Object.fromEntries(Object.entries(KINDS).map(([ours, theirs]) => [ours, prices[theirs]]));
  // No prices at all is how the table says that a model is free.
  const isFree = Object.keys(prices).length === 0;
  return { since, hours: from && [from, to], rates: isFree ? { input: 0, output: 0 } : rates };
}

export async function buildPrices(folder) {
  // With no updater set, this gives the table that is in the package, and fetches nothing.
  const providers = await waitForUpdate();
  mkdirSync(folder, { recursive: true });
  const write = (name, value) => writeFileSync(`${folder}/${name}.json`, JSON.stringify(value));
  for (const { id, models } of providers) {
    const rows = models.map(({ match, context_window: window, prices }) => ({
      name: patternOf(match),
      window,
      periods: (Array.isArray(prices) ? prices : [{ prices }]).map(periodOf),
    }));
    write(id, rows);
  }
  const index = providers.map(({ id, api_pattern: address, model_match: makes }) => ({
    id,
    address,
    makes: makes && patternOf(makes),
  }));
  write('index', index);
  copyFileSync(new URL('../LICENSE', import.meta.resolve('@pydantic/genai-prices')), `${folder}/LICENSE`);
}
