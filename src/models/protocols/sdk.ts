import type { Endpoint } from '../endpoint.js';
import type { Answer, Call, Post } from '../http.js';
import { streamFault } from '../server-faults.js';

/** The longest wait that a timer takes. The SDKs have no way to turn theirs off. */
const NEVER_MS = 2 ** 31 - 1;

function optionsWith(fetch: typeof globalThis.fetch) {
  // With a key and an address given, the SDKs look for none in the environment or the home folder.
  const unused = { apiKey: 'unused', baseURL: 'http://unused.invalid' };
  return { ...unused, fetch, maxRetries: 0, timeout: NEVER_MS, logLevel: 'off' } as const;
}

/**
 * Runs one request of a maker's SDK, which writes it and decodes its stream. The bytes go through `post`, so that the
 * address, the key, the proxy and the reading of a refusal are the same on every protocol.
 */
export async function throughSdk(
  { post, call, endpoint }: { post: Post; call: Call; endpoint: Endpoint },
  create: (options: ReturnType<typeof optionsWith>) => PromiseLike<AsyncIterable<unknown>>,
): Promise<{ whole: unknown } | { events: AsyncIterable<unknown> }> {
  let answering: Promise<Answer> | undefined;
  const fetch: typeof globalThis.fetch = async (_url, init) => {
    const version = new Headers(init?.headers).get('anthropic-version');
    answering = post(String(init?.body), call, version ? { 'anthropic-version': version } : {});
    const answer = await answering;
    return new Response('chunks' in answer ? answer.chunks : '');
  };
  try {
    const events = await create(optionsWith(fetch));
    const answer = await answering;
    return answer && 'whole' in answer ? answer : { events: withFaults(events, endpoint) };
  } catch (error) {
    // The SDKs would call any fault of `post` a connection error.
    await answering;
    throw error;
  }
}

/** Both SDKs throw an error event, with its body in `error`. */
async function* withFaults(events: AsyncIterable<unknown>, endpoint: Endpoint): AsyncIterable<unknown> {
  try {
    yield* events;
  } catch (thrown) {
    throw thrown instanceof Error && 'error' in thrown ? streamFault(thrown.error, endpoint) : thrown;
  }
}
