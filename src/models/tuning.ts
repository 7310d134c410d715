import type { Fault } from '../system/errors.js';
import type { Endpoint } from './endpoint.js';
import type { ModelRequest } from './model.js';

/** Which of the optional parameters a model takes. */
export interface Tuning {
  limitField: 'max_tokens' | 'max_completion_tokens';
  /** The server refused this limit, so any limit at least this high is omitted. */
  refusedLimit: number;
  takesTemperature: boolean;
}

export type Sampling = Partial<Record<Tuning['limitField'] | 'temperature', number>>;

/** OpenAI's reasoning models refuse `max_tokens`, while Ollama and DeepSeek silently ignore its successor. */
export function tuningFor(endpoint: Endpoint): Tuning {
  const isOpenAi = /(^|\.)(api\.openai|openai\.azure)\.com$/.test(new URL(endpoint.url).hostname);
  return {
    limitField: isOpenAi ? 'max_completion_tokens' : 'max_tokens',
    refusedLimit: Infinity,
    takesTemperature: true,
  };
}

export function samplingOf({ maxTokens, temperature }: ModelRequest, tuning: Tuning): Sampling {
  return {
    ...(maxTokens !== undefined && maxTokens < tuning.refusedLimit && { [tuning.limitField]: maxTokens }),
    ...(temperature !== undefined && tuning.takesTemperature && { temperature }),
  };
}

/** Drops or renames a parameter that the server refused. No change is ever undone, so retries end. */
export function tuningAfter({ kind, message }: Fault, sent: Sampling, tuning: Tuning): Tuning | undefined {
  if (kind !== 'other') return undefined;
  const limit = sent[tuning.limitField];
  if (sent.max_tokens !== undefined && /\buse .?max_completion_tokens/i.test(message)) {
    return { ...tuning, limitField: 'max_completion_tokens' };
  }
  if (limit !== undefined && message.includes(tuning.limitField)) return { ...tuning, refusedLimit: limit };
  if (sent.temperature !== undefined && /\btemperature\b/.test(message)) return { ...tuning, takesTemperature: false };
  return undefined;
}
