import type { Fault } from '../system/errors.js';
import type { Endpoint } from './endpoint.js';
import type { Message, ModelRequest } from './model.js';

/** Which of the optional parameters a model takes. */
export interface Tuning {
  limitField: 'max_tokens' | 'max_completion_tokens';
  /** The server refused this limit, so any limit at least this high is omitted. */
  refusedLimit: number;
  takesTemperature: boolean;
  takesSchema: boolean;
}

export type Sampling = Partial<Record<Tuning['limitField'] | 'temperature', number>> & { response_format?: object };

const NO_SCHEMA = /response.?format|json.?schema|structured.output|guided.(json|decoding)|grammar/i;

/** OpenAI's reasoning models refuse `max_tokens`, while Ollama and DeepSeek silently ignore its successor. */
export function tuningFor(endpoint: Endpoint): Tuning {
  const isOpenAi = /(^|\.)(api\.openai|openai\.azure)\.com$/.test(new URL(endpoint.url).hostname);
  return {
    limitField: isOpenAi ? 'max_completion_tokens' : 'max_tokens',
    refusedLimit: Infinity,
    takesTemperature: true,
    takesSchema: true,
  };
}

export function samplingOf({ maxTokens, temperature, schema }: ModelRequest, tuning: Tuning): Sampling {
  return {
    ...(maxTokens !== undefined && maxTokens < tuning.refusedLimit && { [tuning.limitField]: maxTokens }),
    ...(temperature !== undefined && tuning.takesTemperature && { temperature }),
    ...(schema &&
      tuning.takesSchema && {
        response_format: { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } },
      }),
  };
}

/** Where the server has no structured output, the schema goes into the prompt. */
export function messagesOf({ messages, schema }: ModelRequest, tuning: Tuning): Message[] {
  if (!schema || tuning.takesSchema) return messages;
  const rule = `\n\nReply with only JSON that fits this JSON Schema:\n${JSON.stringify(schema)}`;
  const first = messages.findIndex(({ role }) => role === 'user');
  return messages.map((message, index) =>
    index === first ? { ...message, content: message.content + rule } : message,
  );
}

/** Drops or renames a parameter that the server refused. No change is ever undone, so retries end. */
export function tuningAfter({ kind, message }: Fault, sent: Sampling, tuning: Tuning): Tuning | undefined {
  if (sent.response_format && kind !== 'too_long' && NO_SCHEMA.test(message)) return { ...tuning, takesSchema: false };
  if (kind !== 'other') return undefined;
  const limit = sent[tuning.limitField];
  if (sent.max_tokens !== undefined && /\buse .?max_completion_tokens/i.test(message)) {
    return { ...tuning, limitField: 'max_completion_tokens' };
  }
  if (limit !== undefined && message.includes(tuning.limitField)) return { ...tuning, refusedLimit: limit };
  if (sent.temperature !== undefined && /\btemperature\b/.test(message)) return { ...tuning, takesTemperature: false };
  return undefined;
}
