import * as z from 'zod';
import { htmlText } from '../../sources/formats/html.js';
import { checkStatus, download } from '../../sources/http/download.js';
import { Fault } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { clip, oneLine } from '../../system/text.js';
import { requireVariable, type Settings } from '../../workspace/settings.js';

type Choice = NonNullable<Settings['web_search']>;

interface Provider {
  /** Unless the settings give a `base_url`. */
  baseUrl?: string;
  path: string;
  method: 'GET' | 'POST';
  fields(query: string, count: number): Record<string, string | number>;
  keyHeader(key: string): Record<string, string>;
  results: z.ZodType<{ title?: string | null; url: string; content?: string | null }[]>;
  /** Why it could not search, from a reply that has no results. */
  outage?: z.ZodType<string>;
  /** What to do about a refusal. */
  advice(): string;
}

const result = z.object({ title: z.string().nullish(), url: z.string(), content: z.string().nullish() });
const plainResults = z.object({ results: z.array(result) }).transform(({ results }) => results);
const bearer = (key: string): Record<string, string> => ({ authorization: `Bearer ${key}` });

const PROVIDERS: Record<Choice['provider'], Provider> = {
  searxng: {
    path: '/search',
    method: 'GET',
    fields: (q) => ({ q, format: 'json' }),
    keyHeader: bearer,
    results: plainResults,
    // Each is an engine's name and what went wrong.
    outage: z
      .object({ unresponsive_engines: z.array(z.unknown()).nonempty() })
      .transform(({ unresponsive_engines }) => unresponsive_engines.map((one) => [one].flat().join(': ')).join(', ')),
    advice: () => t`Check web_search.base_url, and that search.formats in the settings.yml of SearXNG lists json.`,
  },
  brave: {
    baseUrl: 'https://api.search.brave.com',
    path: '/res/v1/web/search',
    method: 'GET',
    fields: (q, count) => ({ q, count, text_decorations: 'false' }),
    keyHeader: (key) => ({ 'x-subscription-token': key }),
    // `web` is left out when nothing was found, and descriptions are HTML.
    results: z
      .object({
        type: z.literal('search'),
        web: z.object({ results: z.array(result.extend({ description: z.string().nullish() })) }).nullish(),
      })
      .transform(({ web }) => web?.results.map((hit) => ({ ...hit, content: htmlText(hit.description ?? '') })) ?? []),
    advice: () => t`Check the key and its quota.`,
  },
  tavily: {
    baseUrl: 'https://api.tavily.com',
    path: '/search',
    method: 'POST',
    fields: (query, max_results) => ({ query, max_results }),
    keyHeader: bearer,
    results: plainResults,
    advice: () => t`Check the key and its quota.`,
  },
};

/** One line for each result. */
export async function search(
  choice: Choice,
  call: { query: string; count: number; signal?: AbortSignal },
): Promise<string> {
  const provider = PROVIDERS[choice.provider];
  const label = `web_search (${choice.provider})`;
  const fields = provider.fields(call.query, call.count);
  const url = new URL(`${choice.base_url ?? provider.baseUrl}`.replace(/\/+$/, '') + provider.path);
  const isPost = provider.method === 'POST';
  if (!isPost) for (const [name, value] of Object.entries(fields)) url.searchParams.set(name, String(value));
  const reply = await download(url.href, {
    headers: {
      accept: 'application/json',
      ...(isPost && { 'content-type': 'application/json' }),
      ...(choice.api_key_env && provider.keyHeader(requireVariable(choice.api_key_env, label))),
    },
    body: isPost ? JSON.stringify(fields) : undefined,
    timeoutMs: 30_000,
    signal: call.signal,
  });
  checkStatus(reply, label, provider.advice());

  let answer: unknown;
  let results: z.infer<Provider['results']>;
  try {
    answer = JSON.parse(new TextDecoder().decode(reply.bytes));
    results = provider.results.parse(answer);
  } catch (cause) {
    throw new Fault('permanent', t`${label}: did not answer with search results. Check web_search.base_url.`, {
      cause,
    });
  }
  const outage = results.length === 0 && provider.outage?.safeParse(answer).data;
  if (outage) throw new Fault('network', t`${label}: its engines did not answer (${clip(oneLine(outage), 300)}).`);
  const line = ({ title, url, content }: (typeof results)[number]): string =>
    oneLine(`- ${clip(title ?? '', 200)} <${url}> ${clip(content ?? '', 400)}`);
  return results.slice(0, call.count).map(line).join('\n') || 'No results.';
}
