import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import { parseJson } from '../system/documents.js';
import type { Message, ModelRequest, ToolCall } from './model.js';
import type { Sampling } from './tuning.js';

/** Sends one request, and gives the body of the answer as the server wrote it. */
export type Runtime = (request: ModelRequest & { sampling: Sampling; signal: AbortSignal }) => Promise<unknown>;

/** A conversation in the form that the strictest servers accept. */
export function wireMessages(messages: Message[]): ChatCompletionMessageParam[] {
  // DeepSeek wants the field on every turn of a thinking model, also on those where it thought nothing.
  const isThinking = messages.some((message) => message.role === 'assistant' && message.reasoning !== undefined);
  return messages.map((message) => {
    if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.content };
    if (message.role === 'user' && message.image) {
      const url = `data:${message.image.type};base64,${Buffer.from(message.image.bytes).toString('base64')}`;
      return {
        role: 'user',
        content: [
          { type: 'text', text: message.content },
          { type: 'image_url', image_url: { url } },
        ],
      };
    }
    if (message.role !== 'assistant') return { role: message.role, content: message.content };
    return {
      role: 'assistant',
      content: message.content,
      ...(message.toolCalls?.length ? { tool_calls: message.toolCalls.map(wireCall) } : {}),
      ...(isThinking && { reasoning_content: message.reasoning ?? '' }),
    };
  });
}

function wireCall(call: ToolCall) {
  // Ollama, llama.cpp and vLLM parse earlier calls for their templates, and one that is malformed fails every request.
  const isObject = call.arguments.trimStart().startsWith('{') && parseJson(call.arguments) !== undefined;
  return {
    id: call.id,
    type: 'function' as const,
    function: { name: call.name, arguments: isObject ? call.arguments : '{}' },
    ...(call.extra !== undefined && { extra_content: call.extra }),
  };
}
