import type OpenAI from 'openai';
import type { Endpoint } from './endpoint.js';
import { type Runtime, wireMessages } from './wire.js';

export function nativeRuntime(client: OpenAI, endpoint: Endpoint): Runtime {
  return ({ messages, tools = [], sampling, signal }) => {
    const offers = tools.map(({ name, description, parameters }) => ({
      type: 'function' as const,
      function: { name, description, parameters },
    }));
    return client.chat.completions.create(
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
