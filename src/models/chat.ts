import OpenAI, { type APIError } from 'openai';
import { Agent, fetch } from 'undici';
import { Fault } from '../system/errors.js';
import type { Settings } from '../workspace/settings.js';
import { agentsSdkRuntime } from './agents-sdk.js';
import { readCompletion } from './completion.js';
import type { Endpoint } from './endpoint.js';
import type { Model } from './model.js';
import { nativeRuntime } from './native.js';
import { connectionFault, refusalFault, timeoutFault } from './server-faults.js';
import { samplingOf, type Tuning, tuningAfter, tuningFor } from './tuning.js';

// Node's own fetch gives up on a silent server after five minutes, and a local model can take longer than that.
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/** Everything around a request that the two runtimes share, so that they cannot differ in it. */
export async function openChat(endpoint: Endpoint, runtime: Settings['model']['runtime']): Promise<Model['complete']> {
  const client = clientFor(endpoint);
  const send = runtime === 'native' ? nativeRuntime(client, endpoint) : await agentsSdkRuntime(client, endpoint);
  let known = tuningFor(endpoint);

  return async (request) => {
    const deadline = AbortSignal.timeout(endpoint.timeoutMs);
    const signal = AbortSignal.any(request.signal ? [request.signal, deadline] : [deadline]);
    for (let tuning: Tuning = known; ; ) {
      const sampling = samplingOf(request, tuning);
      try {
        return readCompletion(await send({ ...request, sampling, signal }), request, endpoint);
      } catch (error) {
        request.signal?.throwIfAborted();
        if (deadline.aborted) throw timeoutFault(endpoint);
        if (!(error instanceof Fault)) throw connectionFault(error, endpoint);
        const mended = tuningAfter(error, sampling, tuning);
        if (!mended) throw error;
        known = tuning = mended;
      }
    }
  };
}

function clientFor(endpoint: Endpoint): OpenAI {
  if (/[^\x20-\x7e]/.test(endpoint.key ?? '')) {
    throw new Fault(
      'permanent',
      `${endpoint.keyVariable} holds a character that no key has, such as a curly quote. Set it again.`,
    );
  }
  class Client extends OpenAI {
    // The stock error keeps only the body's `error` field, and several servers give their reason elsewhere.
    protected override makeStatusError(
      status: number,
      body: object,
      text: string | undefined,
      headers: Headers,
    ): APIError {
      throw refusalFault({ status, body: body ?? text, headers }, endpoint);
    }
  }
  return new Client({
    baseURL: endpoint.url,
    // The client insists on a key, and would otherwise take one from a variable that the settings did not name.
    apiKey: endpoint.key ?? 'none',
    adminAPIKey: null,
    defaultHeaders: endpoint.key ? {} : { authorization: null },
    maxRetries: 0,
    timeout: endpoint.timeoutMs + 1000,
    logLevel: 'off',
    fetch: fetch as unknown as typeof globalThis.fetch,
    fetchOptions: { dispatcher } as object,
  });
}
