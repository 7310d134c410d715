import { Fault } from '../system/errors.js';
import type { Settings } from '../workspace/settings.js';
import { agentsSdkRuntime } from './agents-sdk.js';
import { readCompletion } from './completion.js';
import type { Endpoint } from './endpoint.js';
import { chatCompletionsAt } from './http.js';
import { type Model, type ModelReply, type ModelRequest, UnusableReply } from './model.js';
import { nativeRuntime } from './native.js';
import { connectionFault } from './server-faults.js';
import { messagesOf, samplingOf, type Tuning, tuningAfter, tuningFor } from './tuning.js';

/** The parameter fallback and error mapping that both runtimes share. */
export async function openChat(endpoint: Endpoint, runtime: Settings['model']['runtime']): Promise<Model['complete']> {
  const post = chatCompletionsAt(endpoint);
  const send = runtime === 'native' ? nativeRuntime(post, endpoint) : await agentsSdkRuntime(post, endpoint);
  let known = tuningFor(endpoint);

  async function complete(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    for (let tuning: Tuning = known; ; ) {
      const sampling = samplingOf(request, tuning);
      const sent = { ...request, messages: messagesOf(request, tuning) };
      try {
        signal.throwIfAborted();
        return readCompletion(await send({ ...sent, sampling, signal }), sent, endpoint);
      } catch (error) {
        if (error instanceof UnusableReply) throw error;
        signal.throwIfAborted();
        if (!(error instanceof Fault)) throw connectionFault(error, endpoint);
        const mended = tuningAfter(error, sampling, tuning);
        if (!mended) throw error;
        known = tuning = mended;
      }
    }
  }

  return (request) => complete(request, request.signal ?? new AbortController().signal);
}
