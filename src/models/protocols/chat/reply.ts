import * as z from 'zod';
import type { Fault } from '../../../system/errors.js';
import type { Endpoint } from '../../endpoint.js';
import { declined } from '../../refusal.js';
import { brokenOff, strayBodyFault } from '../../server-faults.js';
import {
  argumentsIn,
  type Counts,
  countOrNothing,
  type Draft,
  NO_REPLY,
  orNothing,
  textOrNothing,
} from '../protocol.js';

const parts = z
  .array(z.object({ text: textOrNothing }))
  .transform((all) => all.map((part) => part.text ?? '').join(''));

const callSchema = z.object({
  index: orNothing(z.number()),
  id: textOrNothing,
  function: z.object({ name: textOrNothing, arguments: z.unknown().optional() }).nullish(),
  extra_content: z.unknown().optional(),
});

/** A whole message, or a stream's piece of one. */
export const messageSchema = z.object({
  content: z.union([z.string(), parts]).nullish(),
  tool_calls: z.array(callSchema).nullish(),
  reasoning_content: textOrNothing,
  reasoning: textOrNothing,
  reasoning_details: orNothing(z.array(z.record(z.string(), z.unknown()))),
  refusal: textOrNothing,
});

const choiceSchema = z.object({ finish_reason: textOrNothing, message: messageSchema });

const usageSchema = z
  .object({
    prompt_tokens: countOrNothing,
    completion_tokens: countOrNothing,
    total_tokens: countOrNothing,
    prompt_tokens_details: orNothing(z.object({ cached_tokens: countOrNothing, cache_write_tokens: countOrNothing })),
    completion_tokens_details: orNothing(z.object({ reasoning_tokens: countOrNothing })),
    // DeepSeek, Moonshot and LiteLLM.
    prompt_cache_hit_tokens: countOrNothing,
    cached_tokens: countOrNothing,
    cache_creation_input_tokens: countOrNothing,
    // OpenRouter. With the user's own key at the maker, `cost` is only its fee.
    cost: orNothing(z.number().min(0)),
    is_byok: orNothing(z.boolean()),
    cost_details: orNothing(z.object({ upstream_inference_cost: countOrNothing })),
  })
  .transform(({ prompt_tokens_details: prompt, cost, ...usage }): Counts => {
    const upstream = usage.is_byok ? usage.cost_details?.upstream_inference_cost : 0;
    return {
      input: usage.prompt_tokens,
      output: usage.completion_tokens,
      total: usage.total_tokens,
      cachedInput: prompt?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens,
      cacheWrite: prompt?.cache_write_tokens ?? usage.cache_creation_input_tokens,
      thinking: usage.completion_tokens_details?.reasoning_tokens,
      cost: cost === undefined || upstream === undefined ? undefined : cost + upstream,
    };
  });

const completionSchema = z.object({
  choices: orNothing(z.tuple([choiceSchema], z.unknown())),
  usage: orNothing(usageSchema),
});

/** The body of a 200, as any of the compatible servers writes it. */
export function readCompletion(body: unknown, endpoint: Endpoint): Draft {
  const { choices, usage: counts } = completionSchema.safeParse(body).data ?? {};
  if (!choices) return { ...NO_REPLY, counts, fault: strayBodyFault(body, endpoint) };
  const [choice] = choices;
  const { message, finish_reason: finish } = choice;
  const { reasoning_content, reasoning, reasoning_details } = message;
  return {
    text: message.content || message.refusal || '',
    calls: (message.tool_calls ?? []).map((call) => ({
      id: call.id,
      name: call.function?.name,
      arguments: argumentsIn(call.function?.arguments),
      extra: call.extra_content ?? undefined,
    })),
    thoughts: reasoning_content ?? reasoning ?? '',
    reasoning: reasoning_content,
    // OpenRouter's `reasoning` only repeats its details.
    kept: reasoning_details?.length ? { reasoning_details } : reasoning ? { reasoning } : undefined,
    isCutOff: finish === 'length' || finish === 'model_length',
    counts,
    fault: faultIn(choice, endpoint),
  };
}

function faultIn(
  { message, finish_reason: finish }: z.infer<typeof choiceSchema>,
  { model }: Endpoint,
): Fault | undefined {
  if (finish === 'content_filter' || (message.refusal && !message.content))
    return declined(model, message.refusal || 'content_filter');
  const isBroken = finish && ['insufficient_system_resource', 'error', 'abort'].includes(finish);
  return isBroken ? brokenOff(model, finish) : undefined;
}
