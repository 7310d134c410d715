import * as z from 'zod';
import { digestOf } from '../system/digest.js';
import { parseJson } from '../system/documents.js';
import { Fault } from '../system/errors.js';
import type { Endpoint } from './endpoint.js';
import { type ModelReply, type ModelRequest, type ToolCall, UnusableReply, type Usage } from './model.js';
import { declined } from './refusal.js';
import { strayBodyFault } from './server-faults.js';
import { withoutThinking } from './thinking.js';
import { estimateRequest, estimateTokens } from './tokens.js';

const VISIBLE = /[^\s\p{Cf}]/u;
const textOrNothing = z.string().optional().catch(undefined);
const countOrNothing = z.number().positive().optional().catch(undefined);
const parts = z
  .array(z.object({ text: textOrNothing }))
  .transform((all) => all.map((part) => part.text ?? '').join(''));

const callSchema = z.object({
  id: textOrNothing,
  function: z.object({ name: textOrNothing, arguments: z.unknown().optional() }).nullish(),
  extra_content: z.unknown().optional(),
});

const choiceSchema = z.object({
  finish_reason: textOrNothing,
  message: z.object({
    content: z.union([z.string(), parts]).nullish(),
    tool_calls: z.array(callSchema).nullish(),
    reasoning_content: textOrNothing,
    reasoning: textOrNothing,
    refusal: textOrNothing,
  }),
});

const usageSchema = z.object({ prompt_tokens: countOrNothing, completion_tokens: countOrNothing });
const completionSchema = z.object({
  choices: z.tuple([choiceSchema], z.unknown()).optional().catch(undefined),
  usage: usageSchema.optional().catch(undefined),
});

/** The body of a 200, as any of the compatible servers writes it. */
export function readCompletion(body: unknown, request: ModelRequest, endpoint: Endpoint): ModelReply {
  const { choices, usage: counts } =
    completionSchema.safeParse(typeof body === 'string' ? parseJson(body) : body).data ?? {};
  if (!choices) {
    const fault = strayBodyFault(body, endpoint);
    throw counts?.prompt_tokens ? new UnusableReply(fault, usageOf(counts, request, '')) : fault;
  }
  const [choice] = choices;
  const { message, finish_reason: finish } = choice;
  const content = VISIBLE.test(message.content ?? '') ? (message.content as string) : '';
  const toolCalls = readCalls(message.tool_calls ?? [], request);
  const thoughts = message.reasoning_content ?? message.reasoning ?? '';
  const written = [thoughts, content, message.refusal, ...toolCalls.map((call) => call.name + call.arguments)].join('');
  const usage = usageOf(counts, request, written);
  const fault = faultIn(choice, endpoint);
  if (fault) throw new UnusableReply(fault, usage);
  return {
    text: withoutThinking(content, (tag) => request.messages.some((shown) => tag.test(shown.content))),
    toolCalls,
    // Only `reasoning_content` must be sent back. Servers that name it `reasoning` may refuse it in a request.
    ...(message.reasoning_content !== undefined && { reasoning: message.reasoning_content }),
    isCutOff: finish === 'length' || finish === 'model_length',
    usage,
  };
}

function faultIn(
  { message, finish_reason: finish }: z.infer<typeof choiceSchema>,
  { model }: Endpoint,
): Fault | undefined {
  if (finish === 'content_filter' || (message.refusal && !message.content))
    return declined(model, message.refusal || 'content_filter');
  if (!finish || !['insufficient_system_resource', 'error', 'abort'].includes(finish)) return undefined;
  return new Fault('network', `The server broke off the reply of ${model} (${finish}). Try again later.`);
}

function usageOf(counts: z.infer<typeof usageSchema> | undefined, request: ModelRequest, written: string): Usage {
  return {
    input: counts?.prompt_tokens ?? estimateRequest(request),
    output: counts?.completion_tokens ?? estimateTokens(written),
    ...(!(counts?.prompt_tokens && (counts.completion_tokens || !written)) && { isEstimate: true }),
  };
}

function readCalls(calls: z.infer<typeof callSchema>[], request: ModelRequest): ToolCall[] {
  const taken = new Set(request.messages.flatMap((message) => (message.role === 'tool' ? [message.callId] : [])));
  return calls.map((call) => {
    // Servers leave ids out or repeat them. Nine letters and digits suit the strictest chat templates.
    const id = call.id && !taken.has(call.id) ? call.id : digestOf(`call ${taken.size}`).slice(0, 9);
    taken.add(id);
    const args = call.function?.arguments ?? '';
    return {
      id,
      name: call.function?.name || 'unnamed',
      arguments: typeof args === 'string' ? args.trim() || '{}' : JSON.stringify(args),
      ...(call.extra_content != null && { extra: call.extra_content }),
    };
  });
}
