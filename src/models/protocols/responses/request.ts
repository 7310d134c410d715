import type { ResponseCreateParams, ResponseInputItem } from 'openai/resources/responses/responses';
import { digestOf } from '../../../system/digest.js';
import type { Endpoint } from '../../endpoint.js';
import { type Message, type ModelRequest, offerOf } from '../../model.js';
import { keptIn } from '../../replay.js';
import { limitOf, type Tuning } from '../../tuning.js';
import { dataUrlOf, safeArguments } from '../protocol.js';

/** The API refuses a lower limit. */
const LEAST_LIMIT = 16;

export function bodyOf(request: ModelRequest, tuning: Tuning, { model }: Endpoint): ResponseCreateParams {
  const { messages, tools = [], schema, temperature, maxTokens } = request;
  const { refused } = tuning;
  return {
    model,
    input: messages.flatMap(itemsOf),
    // The journal holds the conversation, so the server need keep nothing.
    store: false,
    stream: !refused.has('stream'),
    ...(tools.length > 0 && {
      // `strict` is on unless it is turned off, and demands schemas that most tools do not have.
      tools: tools.map((tool) => ({ type: 'function', ...offerOf(tool), strict: false })),
      ...(!refused.has('include') && { include: ['reasoning.encrypted_content'] }),
      // The turns of one conversation then reach the machine that has cached it.
      ...(!refused.has('caching') && { prompt_cache_key: openingKey(messages) }),
    }),
    max_output_tokens: limitOf(maxTokens && Math.max(maxTokens, LEAST_LIMIT), tuning),
    temperature,
    text: schema && { format: { type: 'json_schema', name: 'reply', strict: true, schema } },
  };
}

const openingKey = (messages: Message[]): string =>
  digestOf(messages.find(({ role }) => role === 'user')?.content ?? '').slice(0, 32);

function itemsOf(message: Message): ResponseInputItem[] {
  const { role, content } = message;
  if (role === 'tool') return [{ type: 'function_call_output', call_id: message.callId, output: content }];
  if (role === 'user' && message.image) {
    const image = { type: 'input_image', image_url: dataUrlOf(message.image), detail: 'auto' } as const;
    return [{ type: 'message', role, content: [{ type: 'input_text', text: content }, image] }];
  }
  if (role !== 'assistant') return [{ type: 'message', role, content }];
  const calls = (message.toolCalls ?? []).map(
    (call) => ({ type: 'function_call', call_id: call.id, name: call.name, arguments: safeArguments(call) }) as const,
  );
  const kept = keptIn<ResponseInputItem[]>(message.replay);
  if (kept) return kept.map((item) => (item.type === 'function_call' ? { ...item, ...calls.shift() } : item));
  return [...(content ? [{ type: 'message', role, content } as const] : []), ...calls];
}
