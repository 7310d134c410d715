import { Agent, interceptors } from 'undici';
import { parseJson } from '../system/documents.js';
import { Fault } from '../system/errors.js';
import { PROGRAM } from '../workspace/paths.js';
import type { Endpoint } from './endpoint.js';
import { refusalFault } from './server-faults.js';

// undici gives up on a silent server after five minutes by default, and a local model can take longer than that.
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 }).compose(
  interceptors.redirect({ maxRedirections: 20 }),
);

/** Sends a request's body once, and gives the body of a 2xx answer. Any other answer is a `Fault`. */
export type Post = (body: object, options: { signal: AbortSignal; userAgent?: string }) => Promise<unknown>;

/** undici's `request` costs a fraction of the processor time of `fetch`, which the `openai` package is built on. */
export function chatCompletionsAt(endpoint: Endpoint): Post {
  const { origin, pathname, search } = new URL(endpoint.url);
  const path = `${pathname.replace(/\/$/, '')}/chat/completions${search}`;
  const common = headersFor(endpoint);

  return async (json, { signal, userAgent }) => {
    const headers = userAgent ? { ...common, 'user-agent': userAgent } : common;
    const answer = await dispatcher.request({
      origin,
      path,
      method: 'POST',
      headers,
      body: JSON.stringify(json),
      signal,
    });
    const text = await answer.body.text();
    const header = (name: string): string | null => answer.headers[name]?.toString() ?? null;
    const status = answer.statusCode;
    if (status >= 300)
      throw refusalFault({ status, body: parseJson(text) ?? text, headers: { get: header } }, endpoint);
    // Half of a body that is labelled as JSON throws here, and so counts as a broken connection.
    return text && /[/+]json/.test(header('content-type') ?? '') ? JSON.parse(text) : text;
  };
}

/** The variables are those that OpenAI's own clients read. */
function headersFor({ key, keyVariable }: Endpoint): Record<string, string> {
  if (/[^\x20-\x7e]/.test(key ?? '')) {
    const message = `${keyVariable} holds a character that no key has, such as a curly quote. Set it again.`;
    throw new Fault('permanent', message);
  }
  const { OPENAI_ORG_ID, OPENAI_PROJECT_ID, OPENAI_CUSTOM_HEADERS = '' } = process.env;
  const custom = [...OPENAI_CUSTOM_HEADERS.matchAll(/^(.+?):(.*)$/gm)].map(([, name = '', value]) => [
    name.trim().toLowerCase(),
    value,
  ]);
  const headers = {
    accept: 'application/json',
    'user-agent': PROGRAM,
    'openai-organization': OPENAI_ORG_ID,
    'openai-project': OPENAI_PROJECT_ID,
    ...(key && { authorization: `Bearer ${key}` }),
    ...Object.fromEntries(custom),
    ...(!key && { authorization: undefined }),
    'content-type': 'application/json',
  } as Record<string, string | undefined>;
  return Object.fromEntries(Object.entries(headers).flatMap(([name, value]) => (value ? [[name, value.trim()]] : [])));
}
