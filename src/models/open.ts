import { isDeepStrictEqual } from 'node:util';
import { Fault } from '../system/errors.js';
import type { Api } from '../workspace/model-settings.js';
import type { Endpoint } from './endpoint.js';
import { withExtraBody } from './extra-body.js';
import { type Post, postTo } from './http.js';
import { type Model, type ModelReply, type ModelRequest, UnusableReply } from './model.js';
import { type Body, NO_REPLY, type Protocol } from './protocols/protocol.js';
import { replyOf } from './reply.js';
import { connectionFault, Rejection } from './server-faults.js';
import { requestWithin, type Tuning, tuningFor, tuningsAfter } from './tuning.js';

const PROTOCOLS: Record<Api, () => Promise<{ protocolAt(endpoint: Endpoint, post: Post): Protocol }>> = {
  chat: () => import('./protocols/chat/chat.js'),
  responses: () => import('./protocols/responses/responses.js'),
  anthropic: () => import('./protocols/anthropic/anthropic.js'),
};

/** OpenAI's reasoning models answer so, as an error, when their thinking has used up the limit. */
const LIMIT_REACHED = /model output limit was reached/i;

const isSameJson = (...bodies: [Body, Body]): boolean =>
  isDeepStrictEqual(...(JSON.parse(JSON.stringify(bodies)) as [Body, Body]));

/** What all protocols share: `extra_body`, doing without what a server refuses, and the reading of a reply. */
export async function openModel(endpoint: Endpoint, env: NodeJS.ProcessEnv): Promise<Model['complete']> {
  const protocol = (await PROTOCOLS[endpoint.api]()).protocolAt(endpoint, postTo(endpoint, env));
  let known = tuningFor(endpoint);

  function attemptAt(asked: ModelRequest, tuning: Tuning): { request: ModelRequest; body: Body; tuning: Tuning } {
    const request = requestWithin(asked, tuning, endpoint);
    return { request, tuning, body: withExtraBody(protocol.bodyOf(request, tuning), endpoint.settings.extra_body) };
  }

  async function send(request: ModelRequest, body: Body): Promise<ModelReply> {
    const { signal, listener } = request;
    try {
      signal?.throwIfAborted();
      return replyOf(protocol.read(await protocol.send(body, { signal, listener }), body), request, endpoint);
    } catch (error) {
      if (error instanceof UnusableReply) throw error;
      signal?.throwIfAborted();
      if (!(error instanceof Fault)) throw connectionFault(error, endpoint);
      if (!(error instanceof Rejection && LIMIT_REACHED.test(error.said))) throw error;
      return replyOf({ ...NO_REPLY, isCutOff: true, counts: { output: request.maxTokens } }, request, endpoint);
    }
  }

  return async (asked) => {
    const first = known;
    for (let attempt = attemptAt(asked, first); ; ) {
      const { request, body, tuning } = attempt;
      try {
        return await send(request, body);
      } catch (error) {
        if (!(error instanceof Rejection)) throw error;
        const next = tuningsAfter(error, attempt)
          .map((mended) => attemptAt(asked, mended))
          .find((other) => !isSameJson(other.body, body));
        if (next) {
          attempt = next;
          known = next.tuning;
          continue;
        }
        // Doing without did not help, so the error only happened to name those parameters.
        if (error.kind === 'other' && known === tuning) known = first;
        throw error;
      }
    }
  };
}
