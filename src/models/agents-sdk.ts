import type { AgentInputItem, ModelRequest as SdkRequest } from '@openai/agents';
import type OpenAI from 'openai';
import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import { codeOf, Fault } from '../system/errors.js';
import type { Endpoint } from './endpoint.js';
import type { Post } from './http.js';
import { offerOf } from './model.js';
import { type Runtime, wireMessages } from './wire.js';

const NOT_INSTALLED =
  'model.runtime is agents-sdk, but @openai/agents is not installed. Run `npm install @openai/agents@0.14` where this package is installed, or set model.runtime to native in orchestrator.yaml.';

/** Uses only the SDK's model layer. The loop, the journal and the retries are ours on both runtimes. */
export async function agentsSdkRuntime(post: Post, endpoint: Endpoint): Promise<Runtime> {
  const sdk = await import('@openai/agents').catch((error: unknown) => {
    throw codeOf(error) === 'ERR_MODULE_NOT_FOUND' ? new Fault('permanent', NOT_INSTALLED, { cause: error }) : error;
  });

  return async ({ messages, tools = [], sampling, signal }) => {
    const request: SdkRequest = {
      input: wireMessages(messages).map(itemOf),
      // `strict` stays unset: it demands schemas that most tools do not have, and some servers refuse the field.
      tools: tools.map((tool) => ({ type: 'function', ...offerOf(tool) })) as SdkRequest['tools'],
      modelSettings: { providerData: sampling },
      handoffs: [],
      outputType: 'text',
      tracing: false,
      signal,
    };
    // The SDK's own reading drops the finish reason and `reasoning_content`, and throws on some bodies that servers send.
    const bodies: unknown[] = [];
    const create = async (body: object, { headers }: { headers?: Record<string, string> }): Promise<unknown> => {
      bodies.push(await post(body, { signal, userAgent: headers?.['User-Agent'] }));
      return bodies[0];
    };
    const client = { baseURL: endpoint.url, chat: { completions: { create } } } as unknown as OpenAI;
    const model = new sdk.OpenAIChatCompletionsModel(client, endpoint.model);
    try {
      // A trace that records nothing. The SDK's global switch would also silence a program that embeds this package.
      await sdk.withTrace(new sdk.NoopTrace(), () => model.getResponse(request));
    } catch (error) {
      if (bodies.length === 0) throw error;
    }
    return bodies[0];
  };
}

/** The SDK would split an assistant's turn into two messages, which servers refuse, so turns go through as they are. */
function itemOf(message: ChatCompletionMessageParam): AgentInputItem {
  if ((message.role === 'system' || message.role === 'user') && typeof message.content === 'string')
    return { role: message.role, content: message.content };
  return { type: 'unknown', providerData: message };
}
