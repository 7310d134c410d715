import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { request } from 'undici';
import { expect, onTestFinished } from 'vitest';
import { compact } from '../../src/board/amounts.js';
import { connectModel } from '../../src/models/connect.js';
import { board } from '../support/board.js';
import { browserTest } from '../support/browser.js';
import { textsOf } from '../web/locators.js';
import { served } from '../web/served.js';
import { configured, env, model, show } from './live-model.js';

const TICKETS = { crash: 'It crashes when I save.', charge: 'I was charged twice for the month of May.' };

/** Passes each request on unchanged, and keeps the last `usage` of each reply, as the server wrote it. */
async function recordingProxy(origin) {
  const usages = [];
  const proxy = createServer(async (asked, reply) => {
    const { host, connection, 'accept-encoding': _, ...headers } = asked.headers;
    const options = { method: asked.method, headers, body: await buffer(asked), headersTimeout: 0, bodyTimeout: 0 };
    const answer = await request(origin + asked.url, options);
    reply.writeHead(answer.statusCode, { 'content-type': answer.headers['content-type'] ?? 'text/plain' });
    const chunks = [];
    for await (const chunk of answer.body) {
      chunks.push(chunk);
      reply.write(chunk);
    }
    const text = Buffer.concat(chunks).toString();
    const events = text.startsWith('{') ? [text] : Array.from(text.matchAll(/^data: (\{.*)$/gm), ([, json]) => json);
    usages.push(...events.flatMap((json) => JSON.parse(json).usage ?? []).slice(-1));
    reply.end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void proxy.close());
  await once(proxy, 'listening');
  return { usages, origin: `http://127.0.0.1:${proxy.address().port}` };
}

/** The totals of a llama.cpp server that was started with --metrics. They leave out what it took from its cache. */
async function metricsOf(origin) {
  const text = await (await request(`${origin}/metrics`, { headersTimeout: 0 })).body.text();
  const total = (name) => Number(new RegExp(`^llamacpp:${name}_total (\\S+)`, 'm').exec(text)?.[1]);
  return text.includes('llamacpp:') ? total('prompt_tokens') + total('tokens_predicted') : undefined;
}

browserTest(
  "the page's token figures are the server's own",
  async (newPage) => {
    const server = new URL(connectModel(configured).endpoint.url);
    const { usages, origin } = await recordingProxy(server.origin);
    const base_url = origin + server.pathname;
    const settings = { model: { ...model, api: 'chat', base_url }, concurrency: 1, breaker: { limit: 2 } };
    // Two short calls, which start alike, so that the second meets the server's prompt cache.
    const step = {
      id: 'sort',
      kind: 'llm_classify',
      output_choices: ['bug', 'billing'],
      with: { text: '{{ input }}' },
    };
    const skill = { name: 'sort', kind: 'meta', final_text_mode: 'raw', composition: { steps: [step] } };
    const files = { 'workspace/skills/sort/SKILL.md': `---\n${JSON.stringify(skill)}\n---\n` };
    const subtasks = Object.entries(TICKETS).map(([name, input]) => ({ name, skill: 'sort', input }));
    const box = board(subtasks, { settings, env, files });
    const [web, page, before] = await Promise.all([served(box), newPage(), metricsOf(server.origin), box.plan()]);
    await page.goto(`${web.url.href}#project=job&tab=tokens`);
    expect((await box.run()).code).toBe(0);
    await page.getByText('Finished', { exact: true }).waitFor();

    const [total, calls] = (await textsOf(page.locator('.totals dd'))).map((text) => text.trim());
    const ofSubtask = (name) => page.getByRole('row', { name }).locator('td.figure').first().textContent();
    const bySubtask = await Promise.all(Object.keys(TICKETS).map(ofSubtask));
    const after = await metricsOf(server.origin);
    const metrics = before === undefined ? 'off' : after - before;
    show('Tokens', JSON.stringify({ page: { total, calls, bySubtask }, usages, metrics }));

    const tokens = usages.map((usage) => usage.prompt_tokens + usage.completion_tokens);
    const sum = tokens.reduce((a, b) => a + b);
    // An estimate would start with ~.
    expect(bySubtask).toEqual(tokens.map((count) => count.toLocaleString('en-US')));
    expect([total.split(' of ')[0], calls]).toEqual([compact(sum), '2']);
    const cached = usages.reduce((tokens, usage) => tokens + (usage.prompt_tokens_details?.cached_tokens ?? 0), 0);
    // Nothing else may use the server meanwhile.
    if (before !== undefined) expect(after - before + cached).toBe(sum);
  },
  900_000,
);
