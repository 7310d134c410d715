import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../system/package-root.js';
import type { Price } from '../workspace/price-settings.js';

// Looks models up in the files that build-prices.mjs makes from Pydantic's genai-prices.

/** A tier's price is for every token of a call whose prompt is longer than `start`. */
type Rate = number | { base: number; tiers: { start: number; price: number }[] };

interface Provider {
  id: string;
  address: string;
  /** The names of the models that it makes. */
  makes?: string;
}

interface Row {
  name: string;
  window?: number;
  /** The last one that applies is in force. */
  periods: { since?: string; hours?: [string, string]; rates: { [Kind in keyof Price]?: Rate } }[];
}

export interface Listing extends Omit<Row, 'name'> {
  /** The table has this very name at this very address. */
  isExact: boolean;
}

/** Names under which only the maker's own service answers, wherever the request goes first. */
const CLOSED = /^(gpt-(?!oss)|o\d|chatgpt|codex|claude|gemini|grok|deepseek-(chat|reasoner)$)|-latest$/;
/** A size, a file format or an Ollama tag: weights that someone runs, whatever they are named after. */
const WEIGHTS = /\d+b\b|gguf|distill|:/;
const SNAPSHOT = /[-@](\d{4}-\d{2}-\d{2}|\d{8})$/;
const LOCAL_HOST =
  /^([^.]+|.*\.(localhost|local|lan|internal|home\.arpa|ts\.net)|(0|10|127|192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))(\.\d+)+)$/;

const files = new Map<string, unknown>();
const listings = new Map<string, Listing | undefined>();

/** `url` is absent where another program makes the calls. */
export function listingOf(model: string, url: string | undefined): Listing | undefined {
  const key = `${url} ${model}`;
  if (!listings.has(key)) listings.set(key, lookUp(model.toLowerCase(), url));
  return listings.get(key);
}

function lookUp(name: string, url: string | undefined): Listing | undefined {
  const providers = read<Provider[]>('index');
  const host = url === undefined ? undefined : providers.find(({ address }) => startsWith(url, address));
  const exact = host && rowOf(host, name.replace(/^models\//, ''));
  if (exact) return { ...exact, isExact: true };
  const snapshotOf = host && rowOf(host, name.replace(SNAPSHOT, ''));
  if (snapshotOf) return { ...snapshotOf, isExact: false };

  const bare = name.slice(name.lastIndexOf('/') + 1);
  const isClosed = CLOSED.test(bare) && !WEIGHTS.test(bare);
  if (!isClosed && (url === undefined || LOCAL_HOST.test(new URL(url).hostname))) return undefined;
  const maker = providers.find(({ makes }) => makes && startsWith(bare, makes));
  const row = maker && (rowOf(maker, bare) ?? rowOf(maker, bare.replace(SNAPSHOT, '')));
  // Whoever serves open weights chooses the window.
  return row && { periods: row.periods, window: isClosed ? row.window : undefined, isExact: false };
}

/** The price in force now, for a prompt of this length. Undefined for a model that is not sold by the token. */
export function listedPrice({ periods }: Listing, promptTokens: number, now = new Date()): Price | undefined {
  const [day = '', time = ''] = now.toISOString().split('T');
  const applies = ({ since = '', hours: [from, to] = ['', '25'] }: Row['periods'][number]): boolean =>
    day >= since && (from < to ? time >= from && time < to : time >= from || time < to);
  const { rates = {} } = periods.findLast(applies) ?? periods[0] ?? {};
  const at = (rate: Rate | undefined): number | undefined =>
    typeof rate === 'object' ? (rate.tiers.findLast(({ start }) => promptTokens > start)?.price ?? rate.base) : rate;
  const [input, output] = [at(rates.input), at(rates.output)];
  if (input === undefined || output === undefined) return undefined;
  const { cached_input, cache_write, thinking } = rates;
  return { input, output, cached_input: at(cached_input), cache_write: at(cache_write), thinking: at(thinking) };
}

function rowOf({ id }: Provider, name: string): Row | undefined {
  return read<Row[]>(id).find((row) => startsWith(name, row.name));
}

function startsWith(text: string, pattern: string): boolean {
  return new RegExp(`^(?:${pattern})`).test(text);
}

/** Only our own build writes these, so they are not checked. */
function read<Content>(name: string): Content {
  if (!files.has(name))
    files.set(name, JSON.parse(readFileSync(join(PACKAGE_ROOT, 'dist/prices', `${name}.json`), 'utf8')));
  return files.get(name) as Content;
}
