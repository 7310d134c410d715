import { transformJSONSchema } from '@anthropic-ai/sdk/lib/transform-json-schema';
import type {
  ContentBlockParam,
  MessageCreateParams,
  TextBlockParam,
  Tool,
} from '@anthropic-ai/sdk/resources/messages';
import * as z from 'zod';
import type { Endpoint } from '../../endpoint.js';
import type { Message, ModelRequest } from '../../model.js';
import { keptIn } from '../../replay.js';
import { estimateRequest } from '../../tokens.js';
import { limitOf, type Tuning } from '../../tuning.js';
import { windowOf } from '../../window.js';
import { base64Of, safeArguments } from '../protocol.js';

/** The API demands a limit. Every current model of its maker can write this much. */
const USUAL_LIMIT = 32_000;
/** For a server that refuses a limit and does not say what it would take. */
const SAFE_LIMIT = 4096;

const thinkingSchema = z.object({ thinking: z.object({ budget_tokens: z.number() }) });

type Turn = { role: 'user' | 'assistant'; content: ContentBlockParam[] };

export type MessagesBody = Omit<MessageCreateParams, 'system' | 'messages'> & {
  system?: TextBlockParam[];
  messages: Turn[];
  temperature?: number;
};

export function bodyOf(request: ModelRequest, tuning: Tuning, endpoint: Endpoint): MessagesBody {
  const { messages, tools = [], schema, temperature } = request;
  const system = messages.flatMap(({ role, content }) => (role === 'system' ? textBlocks(content) : []));
  return {
    model: endpoint.model,
    max_tokens: limitFor(request, tuning, endpoint),
    ...(system.length > 0 && { system }),
    messages: turnsOf(messages),
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, parameters }) => ({
        name,
        description,
        input_schema: { ...parameters, type: 'object' } satisfies Tool.InputSchema,
      })),
    }),
    stream: !tuning.refused.has('stream'),
    temperature,
    output_config: schema && { format: { type: 'json_schema', schema: supported(schema) } },
  };
}

function limitFor(request: ModelRequest, tuning: Tuning, { settings }: Endpoint): number {
  // Thinking comes out of the limit, and a limit below its budget is refused.
  const budget = thinkingSchema.safeParse(settings.extra_body).data?.thinking.budget_tokens ?? 0;
  const room = (): number => Math.max(SAFE_LIMIT / 4, windowOf(settings) - estimateRequest(request));
  const wanted = (request.maxTokens ?? Math.min(USUAL_LIMIT, room())) + budget;
  return limitOf(wanted, tuning) ?? tuning.statedLimit ?? Math.min(wanted, SAFE_LIMIT);
}

/** The API refuses keywords such as `maxItems`. Its SDK moves them into the descriptions. */
function supported(schema: Record<string, unknown>): Record<string, unknown> {
  try {
    return transformJSONSchema(schema);
  } catch {
    // The server is the judge of one that the SDK cannot read.
    return schema;
  }
}

/** Roles must alternate, and all results of a turn's calls must be in the next message. */
function turnsOf(messages: Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    if (message.role === 'system') continue;
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...blocksOf(message));
    else turns.push({ role, content: blocksOf(message) });
  }
  return turns.map(({ role, content }) => ({ role, content: content.length > 0 ? content : textBlocks('…') }));
}

function blocksOf(message: Exclude<Message, { role: 'system' }>): ContentBlockParam[] {
  const { role, content } = message;
  if (role === 'tool') return [{ type: 'tool_result', tool_use_id: idOf(message.callId), content }];
  if (role === 'user') {
    const { image } = message;
    const source = image && ({ type: 'base64', media_type: image.type, data: base64Of(image) } as const);
    return [...(source ? [{ type: 'image', source } as const] : []), ...textBlocks(content)];
  }
  const calls = (message.toolCalls ?? []).map(
    (call) =>
      ({ type: 'tool_use', id: idOf(call.id), name: call.name, input: JSON.parse(safeArguments(call)) }) as const,
  );
  const kept = keptIn<ContentBlockParam[]>(message.replay);
  if (kept) return kept.map((block) => (block.type === 'tool_use' ? { ...block, ...calls.shift() } : block));
  return [...textBlocks(content), ...calls];
}

/** A blank block is refused. */
const textBlocks = (text: string): TextBlockParam[] => (text.trim() ? [{ type: 'text', text }] : []);

/** An id from another server may hold characters that this one refuses. */
const idOf = (id: string): string => id.replace(/[^\w-]/g, '_');
