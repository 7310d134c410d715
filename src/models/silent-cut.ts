import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { addressOf, type Endpoint } from './endpoint.js';
import type { Message, ModelRequest, Usage } from './model.js';

/** No server has a smaller window, so a lower count means a cache or a stand-in. */
const LEAST_WINDOW = 2000;
/** A few vocabularies have tokens of more than one word. */
const MARGIN = 0.8;
/** Each takes a token or more: a word, or up to three characters of a script that has no spaces. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,3}|[\p{L}\p{M}]{1,16}|\p{N}{1,3}/gu;

/** Once a cut has shown the window, a count of just that size gives away a smaller cut too. */
const windows = new WeakMap<Endpoint, number>();

/**
 * Ollama drops what does not fit its window, and only its count of the prompt shows that. The count is held against
 * the fewest tokens that the text can have, since our estimate may be several times too high.
 */
export function silentCut(usage: Usage, { messages }: ModelRequest, endpoint: Endpoint): Fault | undefined {
  const { input, cachedInput, isEstimate } = usage;
  if (isEstimate || cachedInput || input < LEAST_WINDOW) return undefined;
  // Some servers leave cached tokens out. So earlier messages count only if the figure is that of a usual window.
  const isWindow = [input, input + 1].some((count) => Number.isInteger(Math.log2(count)));
  const lastSeen = messages.findLastIndex(({ role }) => role === 'assistant' || role === 'system');
  const least = wordsIn(isWindow ? messages : messages.slice(lastSeen + 1));
  if (input >= least * MARGIN && input !== windows.get(endpoint)) return undefined;
  windows.set(endpoint, input);
  const message = t`${addressOf(endpoint)} read only ${input} tokens of a longer prompt, so it seems to have a context window of ${input} and to cut the rest. Set model.context_tokens to that, or raise the window on the server (Ollama: OLLAMA_CONTEXT_LENGTH).`;
  return new Fault('too_long', message);
}

const wordsIn = (messages: Message[]): number =>
  messages.reduce((sum, { content }) => sum + (content.match(WORD)?.length ?? 0), 0);
