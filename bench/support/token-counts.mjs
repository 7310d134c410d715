import { encode } from 'gpt-tokenizer/encoding/o200k_base';

/** The prompt cache that is assumed: it holds prefixes of 1,024 tokens or more, in steps of 128, at a tenth of the price. */
const CACHE = { least: 1024, step: 128, price: 0.1 };

// A loop sends each of its messages again on every turn.
const encoded = new Map();
function tokensOf(text) {
  if (!encoded.has(text)) encoded.set(text, encode(text, { disallowedSpecial: new Set() }));
  return encoded.get(text);
}

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function countTokens(...texts) {
  return sum(texts.map((text) => tokensOf(text).length));
}

/** In the order in which a server lays a request out: the tools, then each message with its role and its calls. */
function piecesOf({ tools, messages }) {
  const json = (value) => (value?.length > 0 ? JSON.stringify(value) : '');
  return [json(tools), ...messages.flatMap(({ role, content, tool_calls }) => [role, content ?? '', json(tool_calls)])];
}

export function promptTokens(requests) {
  return sum(requests.map((request) => countTokens(...piecesOf(request))));
}

/** What the prompts cost, in tokens at the full price, if the cache keeps every earlier request. */
export function promptTokensWithCache(requests) {
  const prompts = requests.map((request) => piecesOf(request).flatMap(tokensOf));
  const costs = prompts.map((prompt, index) => {
    const shared = Math.max(0, ...prompts.slice(0, index).map((earlier) => sharedStart(prompt, earlier)));
    const cached = shared < CACHE.least ? 0 : shared - (shared % CACHE.step);
    return prompt.length - cached * (1 - CACHE.price);
  });
  return sum(costs);
}

function sharedStart(prompt, earlier) {
  const first = prompt.findIndex((token, index) => token !== earlier[index]);
  return first < 0 ? prompt.length : first;
}
