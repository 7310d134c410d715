import { type Dispatcher, interceptors } from 'undici';
import { parseJson } from '../system/documents.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { makerAt } from '../workspace/model-servers.js';
import { PROGRAM } from '../workspace/paths.js';
import { type Endpoint, PATHS } from './endpoint.js';
import type { ModelRequest } from './model.js';
import { proxyVariableFor, routedBy } from './proxy.js';
import { connectionFault, refusalFault } from './server-faults.js';

export type Call = Pick<ModelRequest, 'signal' | 'listener'>;

/** A document, or a stream of events. Which one comes is the server's choice. */
export type Answer = { whole: unknown } | { chunks: AsyncIterable<Uint8Array> };

/** Sends a request's body once, and gives a 2xx answer. Any other answer is a `Fault`. */
export type Post = (json: string, call: Call, headers?: Record<string, string>) => Promise<Answer>;

/** undici's `request` costs a fraction of the processor time of `fetch`. */
export function postTo(endpoint: Endpoint, env: NodeJS.ProcessEnv): Post {
  const { origin, pathname, search } = new URL(endpoint.url);
  const path = `${pathname.replace(/\/$/, '')}${PATHS[endpoint.api]}${search}`;
  const common = headersFor(endpoint);
  const dispatcher = routedBy(env).compose(keysOnlyFor(origin), interceptors.redirect({ maxRedirections: 20 }));
  // undici gives up on a silent server after five minutes by default, and a local model can take longer than that.
  const fixed = { origin, path, method: 'POST', headersTimeout: 0, bodyTimeout: 0 };

  return async (body, { signal, listener }, own) => {
    const answer = await dispatcher
      .request({ ...fixed, headers: { ...own, ...common }, body, signal })
      .catch((error) => {
        throw error instanceof Fault ? error : connectionFault(error, endpoint, proxyVariableFor(origin, env));
      });
    const headers = { get: (name: string): string | null => answer.headers[name.toLowerCase()]?.toString() ?? null };
    listener?.onHeaders(headers);
    const status = answer.statusCode;
    const type = headers.get('content-type') ?? '';
    const source: AsyncIterator<Buffer> = answer.body[Symbol.asyncIterator]();
    const read: Buffer[] = [];
    const next = async (): Promise<Buffer | undefined> => {
      const { value } = await source.next();
      if (value) listener?.onBytes();
      return value;
    };
    async function* stream(): AsyncIterable<Uint8Array> {
      try {
        yield* read;
        for (let chunk = await next(); chunk; chunk = await next()) yield chunk;
      } finally {
        await source.return?.();
      }
    }

    let start = '';
    for (let chunk = await next(); chunk; chunk = await next()) {
      read.push(chunk);
      if (start || status >= 300) continue;
      start = chunk.toString('utf8', 0, 256).trimStart();
      if (isStream(start, type)) return { chunks: stream() };
    }
    const text = new TextDecoder().decode(Buffer.concat(read));
    if (status >= 300) throw refusalFault({ status, body: parseJson(text) ?? text, headers }, endpoint);
    // Half of a body that is labelled as JSON throws here, and so counts as a broken connection.
    return { whole: text.trim() && /[/+]json/.test(type) ? JSON.parse(text) : (parseJson(text) ?? text) };
  };
}

/** On a redirect to another server undici drops `authorization`, but other headers hold keys too. */
function keysOnlyFor(origin: string): Dispatcher.DispatcherComposeInterceptor {
  const headers = { 'content-type': 'application/json', 'user-agent': PROGRAM };
  return (dispatch) => (options, handler) =>
    dispatch(options.origin === origin ? options : { ...options, headers }, handler);
}

/** Gateways label streams as JSON, and errors as streams, so the first bytes decide. */
function isStream(start: string, type: string): boolean {
  return /^(data|event|):/.test(start) || (type.includes('event-stream') && /^[^{[<]/.test(start));
}

function headersFor(endpoint: Endpoint): Record<string, string> {
  const { key, keyVariable, api, url } = endpoint;
  if (/[^\x20-\x7e]/.test(key ?? '')) {
    const message = t`${keyVariable} holds a character that no key has, such as a curly quote. Set it again.`;
    throw new Fault('permanent', message);
  }
  const headers = {
    accept: 'application/json, text/event-stream',
    'user-agent': PROGRAM,
    ...(key && { authorization: `Bearer ${key}` }),
    // Anthropic's SDK sends the key as a bearer now. Other servers of its API know only one of the two headers.
    ...(api === 'anthropic' && !makerAt(url) && { 'x-api-key': key }),
    ...(endpoint.takesOpenAiHeaders && openAiHeaders()),
    ...(!key && { authorization: undefined }),
    'content-type': 'application/json',
  } as Record<string, string | undefined>;
  return Object.fromEntries(Object.entries(headers).flatMap(([name, value]) => (value ? [[name, value.trim()]] : [])));
}

/** The variables are those that OpenAI's own clients read. */
function openAiHeaders(): Record<string, string | undefined> {
  const { OPENAI_ORG_ID, OPENAI_PROJECT_ID, OPENAI_CUSTOM_HEADERS = '' } = process.env;
  const custom = [...OPENAI_CUSTOM_HEADERS.matchAll(/^(.+?):(.*)$/gm)].map(([, name = '', value]) => [
    name.trim().toLowerCase(),
    value,
  ]);
  return { 'openai-organization': OPENAI_ORG_ID, 'openai-project': OPENAI_PROJECT_ID, ...Object.fromEntries(custom) };
}
