import * as z from 'zod';
import type { Endpoint } from '../../endpoint.js';
import { declined } from '../../refusal.js';
import { strayBodyFault } from '../../server-faults.js';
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

const blockSchema = z.looseObject({
  type: z.string(),
  text: textOrNothing,
  thinking: textOrNothing,
  signature: textOrNothing,
  id: textOrNothing,
  name: textOrNothing,
});
type Block = z.infer<typeof blockSchema>;

const usageSchema = z
  .object({
    input_tokens: countOrNothing,
    output_tokens: countOrNothing,
    cache_read_input_tokens: countOrNothing,
    cache_creation_input_tokens: countOrNothing,
    output_tokens_details: orNothing(z.object({ thinking_tokens: countOrNothing })),
    cost: orNothing(z.number().min(0)),
  })
  .transform(
    ({ cache_read_input_tokens: cachedInput, cache_creation_input_tokens: cacheWrite, ...usage }): Counts => ({
      // Here `input_tokens` is only what comes after the last mark.
      input: (usage.input_tokens ?? 0) + (cachedInput ?? 0) + (cacheWrite ?? 0) || undefined,
      output: usage.output_tokens,
      cachedInput,
      cacheWrite,
      thinking: usage.output_tokens_details?.thinking_tokens,
      cost: usage.cost,
    }),
  );

const messageSchema = z.object({
  content: orNothing(z.array(blockSchema)),
  stop_reason: textOrNothing,
  stop_details: orNothing(z.object({ explanation: textOrNothing })),
  usage: orNothing(usageSchema),
});

export function readMessage(body: unknown, endpoint: Endpoint): Draft {
  const { content, stop_reason: stop, stop_details, usage: counts } = messageSchema.safeParse(body).data ?? {};
  if (!content) return { ...NO_REPLY, counts, fault: strayBodyFault(body, endpoint) };
  const text = content.map((block) => block.text ?? '').join('');
  return {
    text,
    calls: content
      .filter(({ type }) => type === 'tool_use')
      .map(({ id, name, input }) => ({ id, name, arguments: argumentsIn(input) })),
    thoughts: content.map((block) => block.thinking ?? '').join(''),
    kept: keptOf(content),
    isCutOff: stop === 'max_tokens' || stop === 'model_context_window_exceeded' || stop === 'pause_turn',
    counts,
    fault: stop === 'refusal' ? declined(endpoint.model, stop_details?.explanation || text || stop) : undefined,
  };
}

/** The blocks in their order. A call is only a place here, because the journal has it already. */
function keptOf(content: Block[]): object[] | undefined {
  if (!content.some(({ type }) => type === 'thinking' || type === 'redacted_thinking')) return undefined;
  return content
    .filter(({ type, text }) => type !== 'text' || text?.trim())
    .map((block) => (block.type === 'tool_use' ? { type: block.type } : block));
}

const fields = orNothing(z.record(z.string(), z.unknown()));
const eventSchema = z.object({
  type: textOrNothing,
  index: z.number().catch(0),
  message: orNothing(z.object({ usage: fields })),
  content_block: orNothing(blockSchema),
  delta: orNothing(
    z.looseObject({
      text: textOrNothing,
      thinking: textOrNothing,
      signature: textOrNothing,
      partial_json: textOrNothing,
    }),
  ),
  usage: fields,
});

/** The SDK's own would complete a call's half-written JSON, and so hide that it was cut off. */
export function messageAssembly(): Assembly {
  const blocks = new Map<number, Block>();
  const usage: Record<string, unknown> = {};
  let ending: object | undefined;
  let isDone = false;

  return {
    add(raw) {
      const event = eventSchema.safeParse(raw).data;
      if (!event) return false;
      const { type, index, delta } = event;
      // Each figure is the total so far, and one that is left out stands.
      for (const [name, value] of Object.entries(event.usage ?? event.message?.usage ?? {}))
        if (value) usage[name] = value;
      if (event.content_block) blocks.set(index, event.content_block);
      if (type === 'message_delta') ending = { ...ending, ...delta };
      if (type === 'message_stop') isDone = true;
      const block = blocks.get(index);
      if (type !== 'content_block_delta' || !block || !delta) return false;
      for (const name of ['text', 'thinking', 'signature'] as const)
        if (delta[name] !== undefined) block[name] = (block[name] ?? '') + delta[name];
      if (delta.partial_json) block.input = (typeof block.input === 'string' ? block.input : '') + delta.partial_json;
      return Boolean(delta.text || delta.thinking || delta.partial_json);
    },
    whole: () => (isDone ? { ...ending, content: [...blocks.values()], usage } : undefined),
  };
}
