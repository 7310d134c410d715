import type { Endpoint } from './endpoint.js';
import type { Post } from './http.js';
import { offerOf } from './model.js';
import { type Runtime, wireMessages } from './wire.js';

export function nativeRuntime(post: Post, endpoint: Endpoint): Runtime {
  return ({ messages, tools = [], sampling, signal }) => {
    const offers = tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: offerOf(tool) })) : undefined;
    const body = { model: endpoint.model, messages: wireMessages(messages), tools: offers, stream: false, ...sampling };
    return post(body, { signal });
  };
}
