import { type Message, type ModelRequest, offerOf } from './model.js';

/** The marks that a chat template puts around a message, a call or a tool. */
const FRAMING_TOKENS = 6;
/** For a page. Models differ severalfold. */
export const IMAGE_TOKENS = 1500;

/** An estimate without a tokenizer. It errs high, because a request that is too long fails. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (let index = 0; index < text.length; index++) tokens += weightAt(text, index);
  return Math.ceil(tokens);
}

/** The input of a request, tool schemas included. */
export function estimateRequest({ messages, tools = [] }: Pick<ModelRequest, 'messages' | 'tools'>): number {
  const schemas = tools.map((tool) => JSON.stringify(offerOf(tool)));
  return [...messages.flatMap(textsOf), ...schemas].reduce(
    (sum, text) => sum + estimateTokens(text) + FRAMING_TOKENS,
    messages.reduce((sum, message) => sum + tokensBesideText(message), 0),
  );
}

/** The longest start of a text that fits, never cut inside a character. */
export function headWithin(text: string, tokens: number): string {
  let used = 0;
  for (let index = 0; index < text.length; index++) {
    used += weightAt(text, index);
    if (used > tokens) return text.slice(0, index).replace(/[\ud800-\udbff]$/, '');
  }
  return text;
}

function tokensBesideText(message: Message): number {
  if (message.role !== 'assistant') return 'image' in message ? IMAGE_TOKENS : 0;
  return message.reasoning ? 0 : (message.replay?.tokens ?? 0);
}

function textsOf(message: Message): string[] {
  if (message.role !== 'assistant') return [message.content];
  const calls = (message.toolCalls ?? []).map((call) => call.id + call.name + call.arguments);
  return [message.content + (message.reasoning ?? ''), ...calls];
}

const isLower = (code: number): boolean => code >= 97 && code <= 122;
const isUpper = (code: number): boolean => code >= 65 && code <= 90;
const isDigit = (code: number): boolean => code >= 48 && code <= 57;

function weightAt(text: string, index: number): number {
  const code = text.charCodeAt(index);
  const before = text.charCodeAt(index - 1);
  // A change of case or a digit starts a new token, which is why hashes and base64 take so many.
  if (isLower(code)) return isDigit(before) ? 1 : 0.25;
  if (isUpper(code)) return isLower(before) || isDigit(before) ? 1.25 : 0.5;
  if (code === 32) return isDigit(text.charCodeAt(index + 1)) ? 1 : 0.25;
  // Many vocabularies spell a number digit by digit.
  if (isDigit(code)) return 1;
  if (code < 0x80) return 0.75;
  const isGreekOrCyrillic = code >= 0x370 && code < 0x530;
  const isHalfOfPair = code >= 0xd800 && code < 0xe000;
  return isGreekOrCyrillic ? 0.625 : isHalfOfPair ? 2 : 1.375;
}
