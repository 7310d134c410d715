import * as z from 'zod';
import { isUrl, withGaps } from '../../sources/source.js';
import { Fault } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { Settings } from '../../workspace/settings.js';
import type { Access } from '../grants.js';
import { pageOf, pagingArguments } from '../paging.js';
import { defineTool, type Tool } from '../tool.js';

// The HTTP client is loaded on the first call: most hops make none.

const webFetchArguments = z.object({
  url: z.string().trim().refine(isUrl, 'expected http:// or https://'),
  ...pagingArguments,
});

export function webFetch({ access, settings }: { access: Access; settings: Settings }): Tool {
  const sources = new Set(access.sources.filter(isUrl).map(pageAddress));
  // The page is cached so that later offsets refer to the same text.
  let last: { url: string; text: string } | undefined;
  return defineTool({
    name: 'web_fetch',
    description: 'Read a web page or PDF. offset and limit count characters.',
    schema: webFetchArguments,
    async run({ url, ...page }, signal) {
      const isSource = sources.has(pageAddress(url));
      if (!isSource && access.sources.length > 0) {
        throw new Fault('permanent', t`${url}: is not one of this task's sources, and nothing else may be read.`);
      }
      if (page.offset && last?.url === url) return pageOf(last.text, page, settings);
      const [{ readPage }, { isPublicAddress }] = await Promise.all([
        import('../../sources/http/page.js'),
        import('../../sources/http/addresses.js'),
      ]);
      const allows = isSource ? undefined : isPublicAddress;
      const text = withGaps(await readPage(url, { signal, allows, ...access.reading?.(url) }));
      last = { url, text };
      return pageOf(text, page, settings);
    },
  });
}

/** The same for every spelling of a URL that makes the same request. */
function pageAddress(url: string): string {
  return URL.canParse(url) ? new URL(url).href.replace(/#.*/, '') : url;
}

const webSearchArguments = z.object({ query: z.string().trim().min(1), max_results: z.int().min(1).optional() });

export function webSearch(provider: NonNullable<Settings['web_search']>): Tool {
  return defineTool({
    name: 'web_search',
    description: 'Search the web.',
    schema: webSearchArguments,
    async run({ query, max_results = 5 }, signal) {
      const { search } = await import('./search.js');
      return search(provider, { query, count: Math.min(max_results, 20), signal });
    },
  });
}
