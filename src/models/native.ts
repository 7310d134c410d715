import type { Endpoint } from './endpoint.js';
import type { Post } from './http.js';
import { type Runtime, wireMessages } from './wire.js';

export function nativeRuntime(post: Post, endpoint: Endpoint): Runtime {
  return ({ messages, tools = [], sampling, signal }) => {
    const offers = tools.map(({ name, description, parameters }) => ({
      type: 'function' as const,
      function: { name, description, parameters },
    }));
    return post(
      {
        model: endpoint.model,
        messages: wireMessages(messages),
        tools: offers.length > 0 ? offers : undefined,
        stream: false,
        ...sampling,
      },
      { signal },
    );
  };
}
