import Anthropic from '@anthropic-ai/sdk';
import { Stream } from '@anthropic-ai/sdk/core/streaming';
import type { Endpoint } from '../../endpoint.js';
import type { Post } from '../../http.js';
import { assemble, type Protocol } from '../protocol.js';
import { throughSdk } from '../sdk.js';
import { cacheMarker } from './caching.js';
import { messageAssembly, readMessage } from './reply.js';
import { bodyOf } from './request.js';

/** Anthropic's Messages API. */
export function protocolAt(endpoint: Endpoint, post: Post): Protocol {
  const mark = cacheMarker();
  return {
    bodyOf(request, tuning) {
      const body = bodyOf(request, tuning, endpoint);
      if (!tuning.refused.has('caching')) mark(body);
      return { ...body };
    },
    async send(body, call) {
      const answer = await throughSdk({ post, call, endpoint }, async (options) => {
        const client = new Anthropic(options);
        const response = await client.messages.create(body as unknown as Anthropic.MessageCreateParams).asResponse();
        const noIdleTimeout = null;
        return Stream.fromSSEResponse(response, new AbortController(), client, undefined, noIdleTimeout);
      });
      return 'whole' in answer ? answer.whole : assemble(answer.events, messageAssembly(), call);
    },
    read: (answer) => readMessage(answer, endpoint),
  };
}
