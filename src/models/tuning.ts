import { makerAt } from '../workspace/model-servers.js';
import type { Endpoint } from './endpoint.js';
import type { Message, ModelRequest } from './model.js';
import type { Body } from './protocols/protocol.js';
import { forModel, withoutReasoning } from './replay.js';
import type { Rejection } from './server-faults.js';

/** What a request can do without, and how a server that refuses it says so. The first that fits is tried first. */
const OPTIONS = {
  schema: /response.?format|json.?schema|structured.output|guided.(json|decoding)|grammar|output_config|text\.format/i,
  thinking_with_tools: /tools with reasoning_effort/i,
  /** Chat's older name for the limit. */
  max_tokens: /\buse .?max_completion_tokens/i,
  temperature: /\btemperature\b/,
  stream_options: /stream_options|include_usage/,
  stream: /\bstream(ing)?\b/i,
  caching: /cache_control|prompt_cache_key/,
  include: /\binclude\b|encrypted.content is not supported/i,
  reasoning: /\breasoning(_details)?\b/,
};
type Option = keyof typeof OPTIONS;

/** Said with a 500 too. */
const NO_STREAM = /tools with stream|\bstream(ing)?\W+(is |are )?(not |un)supported|not support\b[^.]*\bstream/i;
const STALE_REASONING = /signature|encrypted.content|thinking.? blocks?|of type .reasoning/i;
const LIMIT_FIELDS = ['max_tokens', 'max_completion_tokens', 'max_output_tokens'];

/** What a model has been found to refuse. */
export interface Tuning {
  refused: ReadonlySet<Option>;
  /** The server refused this limit, so none as high is sent. */
  refusedLimit: number;
  /** The highest limit, where the refusal named it. */
  statedLimit?: number;
  /** Sealed reasoning that the server would not take back, as after a change of account. */
  stale: ReadonlySet<string>;
}

export function tuningFor({ url, settings }: Endpoint): Tuning {
  const refused = new Set<Option>();
  if (settings.stream === false) refused.add('stream');
  // OpenAI's reasoning models refuse `max_tokens`, while Ollama and DeepSeek silently ignore its successor.
  if (/(^|\.)(api\.openai|openai\.azure)\.com$/.test(new URL(url).hostname)) refused.add('max_tokens');
  // Anthropic has taken the parameter out of its API.
  if (makerAt(url)?.api === 'anthropic') refused.add('temperature');
  return { refused, refusedLimit: Infinity, stale: new Set() };
}

export function limitOf(wanted: number | undefined, { refusedLimit }: Tuning): number | undefined {
  return wanted !== undefined && wanted < refusedLimit ? wanted : undefined;
}

/** The request without what this model cannot take. */
export function requestWithin(request: ModelRequest, { refused, stale }: Tuning, endpoint: Endpoint): ModelRequest {
  const { schema, temperature } = request;
  const messages = request.messages.map((message) => {
    if (message.role !== 'assistant') return message;
    const sealed = message.replay?.sealed;
    if (sealed && stale.has(sealed)) return withoutReasoning(message);
    const own = forModel(message, endpoint);
    return refused.has('reasoning') ? { ...own, replay: undefined } : own;
  });
  // llama.cpp takes this protocol's schema without a word, and does not use it.
  const mayIgnoreSchema = endpoint.api === 'anthropic' && !makerAt(endpoint.url);
  return {
    ...request,
    messages: schema && (refused.has('schema') || mayIgnoreSchema) ? withRule(messages, schema) : messages,
    schema: refused.has('schema') ? undefined : schema,
    temperature: refused.has('temperature') ? undefined : temperature,
  };
}

/** Where the server has no structured output, the schema goes into the prompt. */
function withRule(messages: Message[], schema: object): Message[] {
  const rule = `\n\nReply with only JSON that fits this JSON Schema:\n${JSON.stringify(schema)}`;
  const first = messages.findIndex(({ role }) => role === 'user');
  return messages.map((message, index) =>
    index === first ? { ...message, content: message.content + rule } : message,
  );
}

/** The changes that a rejection suggests, best first. None undoes an earlier one, so the retries end. */
export function tuningsAfter(
  { kind, said, status }: Rejection,
  { request, body, tuning }: { request: ModelRequest; body: Body; tuning: Tuning },
): Tuning[] {
  if (kind === 'too_long') return [];
  const isBadRequest = status >= 400 && status < 500 && (kind === 'other' || OPTIONS.thinking_with_tools.test(said));
  const isNamed = (option: Option): boolean =>
    (OPTIONS[option].test(said) && (isBadRequest || option === 'schema')) ||
    (option === 'stream' && NO_STREAM.test(said));
  const without = (Object.keys(OPTIONS) as Option[])
    .filter((option) => !tuning.refused.has(option) && isNamed(option))
    .map((option) => ({ ...tuning, refused: new Set([...tuning.refused, option]) }));
  if (!isBadRequest) return without;

  const sealed = request.messages.flatMap((message) => (message.role === 'assistant' && message.replay?.sealed) || []);
  const isStale = sealed.length > 0 && STALE_REASONING.test(said);
  const limit = Number(body[LIMIT_FIELDS.find((field) => body[field] && said.includes(field)) ?? '']);
  const stated = Number(/ > (\d+)/.exec(said)?.[1]);
  return [
    ...(isStale ? [{ ...tuning, stale: new Set([...tuning.stale, ...sealed]) }] : []),
    ...without,
    ...(limit < tuning.refusedLimit
      ? [{ ...tuning, refusedLimit: limit, statedLimit: stated < limit ? stated : undefined }]
      : []),
  ];
}
