import * as z from 'zod';
import { parseJson } from '../../system/documents.js';
import type { Fault } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { Call } from '../http.js';
import type { Image, ModelRequest, ToolCall } from '../model.js';
import type { Tuning } from '../tuning.js';

export type Body = Record<string, unknown>;

/** One way to talk to a model. It only translates: what a reply means is decided in `reply.ts`. */
export interface Protocol {
  bodyOf(request: ModelRequest, tuning: Tuning): Body;
  /** Sends once. A stream is put together into the document that the server would have sent without one. */
  send(body: Body, call: Call): Promise<unknown>;
  read(answer: unknown, sent: Body): Draft;
}

/** A reply as the server gave it. */
export interface Draft {
  text: string;
  calls: Partial<ToolCall>[];
  /** Its thinking, as far as that can be read. */
  thoughts: string;
  /** Chat's `reasoning_content`. */
  reasoning?: string;
  /** What must go back unchanged with the results of the calls. */
  kept?: unknown;
  isCutOff: boolean;
  counts: Counts | undefined;
  /** The answer holds no reply. */
  fault?: Fault;
}

export const NO_REPLY = { text: '', calls: [], thoughts: '', isCutOff: false } satisfies Partial<Draft>;

/** The server's own figures, under the names of `Usage`. */
export type Counts = Partial<
  Record<'input' | 'output' | 'total' | 'cachedInput' | 'cacheWrite' | 'thinking' | 'cost', number>
>;

/** A field that servers leave out, set to null or fill with something else. */
export const orNothing = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);
export const textOrNothing = orNothing(z.string());
export const countOrNothing = orNothing(z.number().positive());

export const base64Of = ({ bytes }: Image): string => Buffer.from(bytes).toString('base64');
export const dataUrlOf = (image: Image): string => `data:${image.type};base64,${base64Of(image)}`;

export const argumentsIn = (written: unknown): string =>
  typeof written === 'string' ? written : written == null ? '' : JSON.stringify(written);

/** Servers parse earlier calls for their templates, and one that is malformed fails every request. */
export function safeArguments({ arguments: written }: ToolCall): string {
  return written.trimStart().startsWith('{') && parseJson(written) !== undefined ? written : '{}';
}

/** Puts a stream's events together. */
export interface Assembly {
  /** True if the event held output. Throws a `Fault` if it held an error. */
  add(event: unknown): boolean;
  /** Undefined until the event that ends the reply. */
  whole(): unknown;
}

/** Reads on to the end, which keeps the connection for the next call. A break after the reply's end loses nothing. */
export async function assemble(
  events: AsyncIterable<unknown>,
  assembly: Assembly,
  { listener }: Call,
): Promise<unknown> {
  let broken: unknown = new Error(t`the stream ended before the reply did`);
  try {
    for await (const event of events) if (assembly.add(event)) listener?.onOutput();
  } catch (error) {
    broken = error;
  }
  const whole = assembly.whole();
  if (whole === undefined) throw broken;
  return whole;
}
