import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { afterEach, expect, test, vi } from 'vitest';
import { download } from '../../../src/sources/http/download.js';
import { sandbox } from '../../support/sandbox.js';
import { fault, serving, toolsIn, webServer } from '../../support/toolbox.js';

afterEach(() => vi.unstubAllEnvs());

test('a source is fetched without a grant, once for all its pages', async () => {
  const { url, requests } = await serving('<p>0123456789</p>');
  const { call } = await toolsIn(sandbox(), { sources: [url] });
  const args = { url: `${url}/#top`, limit: 6 };
  expect(await call('web_fetch', args)).toBe('012345\n[Characters 0-6 of 10. Read on with offset=6.]');
  expect(await call('web_fetch', { ...args, offset: 6 })).toBe('6789');
  expect(requests).toHaveLength(1);
});

test('with sources, the grant opens no other URL', async () => {
  const { url, requests } = await serving('text');
  const { call } = await toolsIn(sandbox(), { sources: [`${url}/a`], grants: ['web'] });
  for (const other of [`${url}/b`, `${url}/a?page=2`]) {
    await expect(call('web_fetch', { url: other })).rejects.toThrow("is not one of this task's sources");
  }
  await expect(call('web_fetch', { url: 'guides/a.md' })).rejects.toThrow('expected http://');
  expect(requests).toEqual([]);
});

test('a reply is capped in size, after unpacking, and in time', async () => {
  const huge = await serving(gzipSync(Buffer.alloc(65 * 1024 * 1024), { level: 1 }), { 'content-encoding': 'gzip' });
  await expect(download(huge.url)).rejects.toMatchObject(fault('permanent', 'larger than 64 MB'));
  const endless = await webServer((_, response) => response.write('a'));
  await expect(download(endless.url, { timeoutMs: 100 })).rejects.toMatchObject(fault('network', 'no full reply'));
});

async function searchAt(base_url, provider) {
  const box = sandbox({ 'workspace/orchestrator.yaml': { web_search: { provider, base_url } } });
  const { call } = await toolsIn(box, { grants: ['web'] });
  return call('web_search', { query: '寺 & tea', max_results: 1 });
}

const hit = { title: 'Tea\nhouses', url: 'https://example.invalid/tea' };
const results = [{ ...hit, content: "Kyoto's best" }, hit];

test.each([
  ['searxng', { results }, { method: 'GET', url: '/search?q=%E5%AF%BA+%26+tea&format=json' }],
  [
    'brave',
    { type: 'search', web: { results: [{ ...hit, description: 'Kyoto&#x27;s best' }] } },
    {
      url: '/res/v1/web/search?q=%E5%AF%BA+%26+tea&count=1&text_decorations=false',
      headers: { 'x-subscription-token': 'b' },
    },
  ],
  [
    'tavily',
    { results },
    {
      method: 'POST',
      url: '/search',
      headers: { authorization: 'Bearer t' },
      body: { query: '寺 & tea', max_results: 1 },
    },
  ],
])('web_search speaks to %s', async (provider, reply, request) => {
  vi.stubEnv('BRAVE_API_KEY', 'b');
  vi.stubEnv('TAVILY_API_KEY', 't');
  const { url, requests } = await webServer(async (request, response) => {
    request.body = await json(request).catch(() => undefined);
    response.end(JSON.stringify(reply));
  });
  expect(await searchAt(`${url}/`, provider)).toBe("- Tea houses <https://example.invalid/tea> Kyoto's best");
  expect(requests).toMatchObject([request]);
});

test.each([
  [403, 'permanent', 'search.formats'],
  [429, 'network', 'answered 429'],
  [200, 'permanent', 'did not answer with search results'],
])('a search that gets a page with status %i is a %s fault', async (status, kind, message) => {
  const { url } = await serving('<p>Hello</p>', {}, status);
  await expect(searchAt(url, 'searxng')).rejects.toMatchObject(fault(kind, message));
});

test('SearXNG with no results is a network fault only if engines did not answer', async () => {
  const ask = async (reply) => searchAt((await serving(JSON.stringify(reply))).url, 'searxng');
  const unresponsive_engines = [['brave', 'timeout']];
  await expect(ask({ results: [], unresponsive_engines })).rejects.toMatchObject(fault('network', 'brave: timeout'));
  expect(JSON.stringify(await ask({ results: [], unresponsive_engines: [] }))).toContain('No results.');
  expect(JSON.stringify(await ask({ results, unresponsive_engines }))).toContain(hit.url);
});

test('a search key must be set, and does not follow a redirect', async () => {
  const elsewhere = await serving('{}');
  const { url } = await serving('', { location: elsewhere.url }, 307);
  vi.stubEnv('BRAVE_API_KEY', '');
  await expect(searchAt(url, 'brave')).rejects.toThrow('needs the environment variable BRAVE_API_KEY');
  vi.stubEnv('BRAVE_API_KEY', 'b');
  await expect(searchAt(url, 'brave')).rejects.toThrow('answered 307');
  expect(elsewhere.requests).toEqual([]);
});
