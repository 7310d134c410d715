import type { Endpoint } from '../../endpoint.js';
import type { Post } from '../../http.js';
import { assemble, type Protocol } from '../protocol.js';
import { readCompletion } from './reply.js';
import { bodyOf } from './request.js';
import { chunksIn, completionAssembly } from './stream.js';

/** Chat Completions. It uses no SDK: most calls go this way, and an SDK takes about twice the processor time. */
export function protocolAt(endpoint: Endpoint, post: Post): Protocol {
  return {
    bodyOf: (request, tuning) => bodyOf(request, tuning, endpoint),
    async send(body, call) {
      const answer = await post(JSON.stringify(body), call);
      return 'whole' in answer ? answer.whole : assemble(chunksIn(answer.chunks), completionAssembly(endpoint), call);
    },
    read: (answer) => readCompletion(answer, endpoint),
  };
}
