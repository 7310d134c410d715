import * as z from 'zod';
import type { Fault } from '../../../system/errors.js';
import type { Endpoint } from '../../endpoint.js';
import { declined } from '../../refusal.js';
import { brokenOff, strayBodyFault, streamFault } from '../../server-faults.js';
import {
  type Assembly,
  argumentsIn,
  type Counts,
  countOrNothing,
  type Draft,
  NO_REPLY,
  orNothing,
  textOrNothing,
} from '../protocol.js';

const partsSchema = orNothing(z.array(z.looseObject({ text: textOrNothing, refusal: textOrNothing })));

const itemSchema = z.looseObject({
  type: z.string(),
  content: partsSchema,
  summary: partsSchema,
  encrypted_content: textOrNothing,
  call_id: textOrNothing,
  name: textOrNothing,
  phase: textOrNothing,
});
type Item = z.infer<typeof itemSchema>;

const usageSchema = z
  .object({
    input_tokens: countOrNothing,
    output_tokens: countOrNothing,
    total_tokens: countOrNothing,
    input_tokens_details: orNothing(z.object({ cached_tokens: countOrNothing, cache_write_tokens: countOrNothing })),
    output_tokens_details: orNothing(z.object({ reasoning_tokens: countOrNothing })),
    cost: orNothing(z.number().min(0)),
  })
  .transform(
    (usage): Counts => ({
      input: usage.input_tokens,
      output: usage.output_tokens,
      total: usage.total_tokens,
      cachedInput: usage.input_tokens_details?.cached_tokens,
      cacheWrite: usage.input_tokens_details?.cache_write_tokens,
      thinking: usage.output_tokens_details?.reasoning_tokens,
      cost: usage.cost,
    }),
  );

const responseSchema = z.object({
  status: textOrNothing,
  output: orNothing(z.array(itemSchema)),
  incomplete_details: orNothing(z.object({ reason: textOrNothing })),
  error: z.unknown().optional(),
  usage: orNothing(usageSchema),
});

export function readResponse(body: unknown, limit: unknown, endpoint: Endpoint): Draft {
  const { status, output, incomplete_details, error, usage: counts } = responseSchema.safeParse(body).data ?? {};
  if (status === 'failed') return { ...NO_REPLY, counts, fault: streamFault(error, endpoint) };
  if (!output) return { ...NO_REPLY, counts, fault: strayBodyFault(body, endpoint) };
  const ofType = (type: string): Item[] => output.filter((item) => item.type === type);
  const messages = ofType('message');
  // Commentary is what the model says while it works.
  const answers = messages.filter(({ phase }) => phase !== 'commentary');
  const text = (answers.length > 0 ? answers : messages).map(textIn).join('\n\n');
  const refusal = messages.flatMap(({ content = [] }) => content).find((part) => part.refusal)?.refusal;
  // llama.cpp calls every response completed, also one that met its limit or the end of the window.
  const { input = 0, output: written = 0 } = counts ?? {};
  const isFull = written === limit || input + written === endpoint.settings.context_tokens;

  function faultIn({ model }: Endpoint): Fault | undefined {
    if (incomplete_details?.reason === 'content_filter' || (refusal && !text))
      return declined(model, refusal ?? 'content_filter');
    return status && status !== 'completed' && status !== 'incomplete' ? brokenOff(model, status) : undefined;
  }

  return {
    text,
    calls: ofType('function_call').map((call) => ({
      id: call.call_id,
      name: call.name,
      arguments: argumentsIn(call.arguments),
    })),
    thoughts: ofType('reasoning').map(textIn).join(''),
    kept: keptOf(output),
    isCutOff: status === 'incomplete' || isFull,
    counts,
    fault: faultIn(endpoint),
  };
}

const textIn = ({ content, summary }: Item): string =>
  (content ?? summary ?? []).map(({ text }) => text ?? '').join('');

/** The output in its order. A call is only a place here, because the journal has it already. */
function keptOf(output: Item[]): object[] | undefined {
  const thoughts = output.filter(({ type }) => type === 'reasoning');
  // Reasoning that is only an id cannot be sent back to a server that has stored nothing.
  if (!thoughts.every((item) => item.encrypted_content || item.content?.length)) return undefined;
  if (thoughts.length === 0 && !output.some(({ phase }) => phase)) return undefined;
  return output.map((item) => (item.type === 'function_call' ? { type: item.type, id: item.id } : item));
}

const eventSchema = z.object({
  type: textOrNothing,
  delta: textOrNothing,
  item: z.unknown().optional(),
  response: orNothing(z.looseObject({ output: orNothing(z.array(z.unknown())) })),
});

export function responseAssembly(endpoint: Endpoint): Assembly {
  const items: unknown[] = [];
  let whole: object | undefined;
  return {
    add(event) {
      const { type = '', delta, item, response } = eventSchema.safeParse(event).data ?? {};
      if (type === 'error') throw streamFault(event, endpoint);
      if (type === 'response.output_item.done') items.push(item);
      const status = /^response\.(completed|incomplete|failed)$/.exec(type)?.[1];
      // Some servers do not repeat the output in their last event.
      if (status) whole = { status, ...response, output: response?.output?.length ? response.output : items };
      return Boolean(delta);
    },
    whole: () => whole,
  };
}
