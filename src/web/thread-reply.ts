import { InputError, messageOf } from '../system/errors.js';

/** An error loses its class between threads. */
export type ThreadReply = { result: unknown } | { error: string; isInput: boolean };

export async function replyOf(work: () => unknown): Promise<ThreadReply> {
  try {
    return { result: await work() };
  } catch (error) {
    return { error: messageOf(error), isInput: error instanceof InputError };
  }
}

export function resultOf(reply: ThreadReply): unknown {
  if ('error' in reply) throw reply.isInput ? new InputError(reply.error) : new Error(reply.error);
  return reply.result;
}
