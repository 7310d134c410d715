import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import * as z from 'zod';
import type { Endpoint } from '../../endpoint.js';
import { streamFault } from '../../server-faults.js';
import { type Assembly, argumentsIn, textOrNothing } from '../protocol.js';
import { messageSchema } from './reply.js';

const DONE = '[DONE]';
const TEXTS = ['content', 'reasoning_content', 'reasoning', 'refusal'] as const;

const chunkSchema = z.object({
  choices: z
    .array(
      z.object({
        delta: messageSchema.nullish(),
        // A gateway that does not really stream sends its whole completion as one event.
        message: z.unknown().optional(),
        finish_reason: textOrNothing,
        usage: z.unknown().optional(),
        error: z.unknown().optional(),
      }),
    )
    .nullish(),
  usage: z.unknown().optional(),
  error: z.unknown().optional(),
  object: textOrNothing,
});

type Delta = z.infer<typeof messageSchema>;
type CallPiece = NonNullable<Delta['tool_calls']>[number];
type Call = Omit<CallPiece, 'function'> & { function: { name?: string; arguments: string } };
type Detail = Record<string, unknown>;

export async function* chunksIn(bytes: AsyncIterable<Uint8Array>): AsyncIterable<unknown> {
  const decoder = new StringDecoder();
  const ready: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => data.trim() && ready.push(data.trim()) });
  const parsed = (data: string): unknown => (data === DONE ? DONE : JSON.parse(data));
  for await (const piece of bytes) {
    parser.feed(decoder.write(piece));
    for (const data of ready.splice(0)) yield parsed(data);
  }
  // Some servers leave out the blank line after their last event.
  parser.feed('\n\n');
  yield* ready.map(parsed);
}

export function completionAssembly(endpoint: Endpoint): Assembly {
  const texts: Partial<Record<(typeof TEXTS)[number], string>> = {};
  const calls: Call[] = [];
  const details: Detail[] = [];
  let finish: string | undefined;
  let usage: unknown;
  let hasChoice = false;
  let isDone = false;

  return {
    add(event) {
      if (event === DONE) {
        isDone = hasChoice;
        return false;
      }
      const chunk = chunkSchema.safeParse(event).data;
      const choice = chunk?.choices?.[0];
      if (!chunk || chunk.error || chunk.object === 'error' || choice?.error)
        throw streamFault(choice?.error ?? event, endpoint);
      usage = chunk.usage ?? choice?.usage ?? usage;
      if (!choice) return false;
      hasChoice = true;
      finish = choice.finish_reason || finish;
      const delta = choice.delta ?? messageSchema.safeParse(choice.message).data;
      if (!delta) return false;
      for (const name of TEXTS) if (delta[name] != null) texts[name] = (texts[name] ?? '') + delta[name];
      for (const piece of delta.tool_calls ?? []) addCall(calls, piece);
      for (const piece of delta.reasoning_details ?? []) addDetail(details, piece);
      return TEXTS.some((name) => delta[name]) || Boolean(delta.tool_calls?.length || delta.reasoning_details?.length);
    },
    whole() {
      if (!finish && !isDone) return undefined;
      const message = { ...texts, tool_calls: calls, reasoning_details: details };
      return { choices: [{ message, finish_reason: finish }], usage };
    },
  };
}

/** Gemini gives every call the same index, or none. There, a name or an id of its own begins the next call. */
function addCall(calls: Call[], { index, id, function: piece, extra_content }: CallPiece): void {
  let call = calls.findLast((one) => index === undefined || one.index === index);
  const isNext = piece?.name && call?.function.name && (id && call.id ? id !== call.id : isClosed(call));
  if (!call || isNext) {
    call = { index, function: { arguments: '' } };
    calls.push(call);
  }
  call.id ||= id;
  call.extra_content ??= extra_content;
  call.function.name ||= piece?.name;
  call.function.arguments += argumentsIn(piece?.arguments);
}

function isClosed(call: Call): boolean {
  try {
    return Boolean(JSON.parse(call.function.arguments));
  } catch {
    return false;
  }
}

/** OpenRouter sends a block's text in pieces and then its signature, which holds only for the whole text. */
function addDetail(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  const field = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' ? 'summary' : undefined;
  if (!field || !last || last.type !== piece.type || last.index !== piece.index) {
    details.push(piece);
    return;
  }
  const text = `${last[field] ?? ''}${piece[field] ?? ''}`;
  for (const [name, value] of Object.entries(piece)) last[name] ||= value;
  last[field] = text;
}
