import OpenAI from 'openai';
import { Stream } from 'openai/core/streaming';
import type { Endpoint } from '../../endpoint.js';
import type { Post } from '../../http.js';
import { assemble, type Protocol } from '../protocol.js';
import { throughSdk } from '../sdk.js';
import { readResponse, responseAssembly } from './reply.js';
import { bodyOf } from './request.js';

/** OpenAI's Responses API. */
export function protocolAt(endpoint: Endpoint, post: Post): Protocol {
  return {
    bodyOf: (request, tuning) => ({ ...bodyOf(request, tuning, endpoint) }),
    async send(body, call) {
      const answer = await throughSdk({ post, call, endpoint }, async (options) => {
        const client = new OpenAI(options);
        const response = await client.responses.create(body).asResponse();
        return Stream.fromSSEResponse(response, new AbortController(), client);
      });
      return 'whole' in answer ? answer.whole : assemble(answer.events, responseAssembly(endpoint), call);
    },
    read: (answer, sent) => readResponse(answer, sent.max_output_tokens, endpoint),
  };
}
