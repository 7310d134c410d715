import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import type { Endpoint } from '../../endpoint.js';
import { type Message, type ModelRequest, offerOf, type ToolCall } from '../../model.js';
import { keptIn } from '../../replay.js';
import { limitOf, type Tuning } from '../../tuning.js';
import { type Body, dataUrlOf, safeArguments } from '../protocol.js';

export function bodyOf(request: ModelRequest, tuning: Tuning, { model }: Endpoint): Body {
  const { messages, tools = [], schema, temperature, maxTokens } = request;
  const { refused } = tuning;
  const stream = !refused.has('stream');
  return {
    model,
    messages: wireMessages(messages),
    ...(tools.length > 0 && {
      tools: tools.map((tool) => ({ type: 'function', function: offerOf(tool) })),
      ...(refused.has('thinking_with_tools') && { reasoning_effort: 'none' }),
    }),
    stream,
    ...(stream && !refused.has('stream_options') && { stream_options: { include_usage: true } }),
    [refused.has('max_tokens') ? 'max_completion_tokens' : 'max_tokens']: limitOf(maxTokens, tuning),
    temperature,
    response_format: schema && { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } },
  };
}

/** A conversation in the form that the strictest servers accept. */
function wireMessages(messages: Message[]): ChatCompletionMessageParam[] {
  // DeepSeek wants the field on every turn of a thinking model, also on those where it thought nothing.
  const isThinking = messages.some((message) => message.role === 'assistant' && message.reasoning !== undefined);
  return messages.map((message) => {
    if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.content };
    if (message.role === 'user' && message.image) {
      return {
        role: 'user',
        content: [
          { type: 'text', text: message.content },
          { type: 'image_url', image_url: { url: dataUrlOf(message.image) } },
        ],
      };
    }
    if (message.role !== 'assistant') return { role: message.role, content: message.content };
    return {
      role: 'assistant',
      content: message.content,
      ...(message.toolCalls?.length ? { tool_calls: message.toolCalls.map(wireCall) } : {}),
      ...(isThinking && { reasoning_content: message.reasoning ?? '' }),
      ...keptIn<object>(message.replay),
    };
  });
}

function wireCall(call: ToolCall) {
  return {
    id: call.id,
    type: 'function' as const,
    function: { name: call.name, arguments: safeArguments(call) },
    ...(call.extra !== undefined && { extra_content: call.extra }),
  };
}
