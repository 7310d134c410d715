import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { estimateTokens } from '../../../src/models/tokens.js';
import { sandbox } from '../../support/sandbox.js';
import { fault, pdfOf, toolsIn } from '../../support/toolbox.js';

async function pagesOf(call, args) {
  const pages = [];
  for (let offset = '0'; offset; ) {
    const page = await call('read_file', { ...args, offset });
    const [note = '', next] = /\n\[Characters \d+-\d+ of \d+\. Read on with offset=(\d+)\.\]$/.exec(page) ?? [];
    pages.push(page.slice(0, page.length - note.length));
    offset = next;
  }
  return pages;
}

test('reading on gives the whole text once, and never half a character', async () => {
  const { call } = await toolsIn(sandbox());
  const texts = fc.string({ unit: fc.constantFrom('a', '寺', '🏯', '\n'), maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(texts, fc.integer({ min: 1, max: 9 }), async (content, limit) => {
      await call('write_file', { path: 'a.txt', content });
      const pages = await pagesOf(call, { path: 'a.txt', limit });
      expect(pages.join('')).toBe(content);
      expect(pages.every((page) => page.isWellFormed())).toBe(true);
    }),
    { seed: 4, numRuns: 40 },
  );
});

test.each(['word ', '清水寺', '12 '])('a page of %j fits a small window', async (unit) => {
  const box = sandbox({ 'workspace/orchestrator.yaml': 'model: {context_tokens: 8000}' });
  const path = box.write('workspace/notes/a.txt', unit.repeat(3000));
  const [first] = await pagesOf((await toolsIn(box)).call, { path });
  expect(estimateTokens(first)).toBeGreaterThan(1000);
  expect(estimateTokens(first)).toBeLessThanOrEqual(1200);
});

test('read_file says when the offset is past the end', async () => {
  const { call } = await toolsIn(sandbox({ 'workspace/notes/a.txt': 'short' }));
  expect(await call('read_file', { path: 'notes/a.txt', offset: 9 })).toContain('the text has 5 characters');
});

test('a relative path is found beside the working folder and in a given folder', async () => {
  const box = sandbox({ 'guides/a.md': 'A', 'skill/references/b.md': 'B' });
  const { call } = await toolsIn(box, { sources: [box.path('guides/a.md')], readable: [box.path('skill')] });
  expect(await call('read_file', { path: 'guides/a.md' })).toBe('A');
  expect(await call('read_file', { path: 'a.md' })).toBe('A');
  expect(await call('read_file', { path: 'references/b.md' })).toBe('B');
});

test('list_dir shows what may be read, and no more', async () => {
  const box = sandbox({
    'guides/a.md': 'AAA',
    'guides/old/b.md': '',
    'guides/.env': '',
    'workspace/notes/n.md': '',
    'workspace/tasks/t.md': '',
    'workspace/AGENTS.md': '',
  });
  const { call } = await toolsIn(box, { readable: [box.path('guides')] });
  expect(await call('list_dir', {})).toBe(`${box.path('guides')}/\n${box.path('workspace/notes')}/`);
  expect(await call('list_dir', { path: 'guides' })).toBe('a.md (3 bytes)\nold/');
});

test('search_files looks in text, HTML and PDF, and its offsets serve read_file', async () => {
  const box = sandbox({
    'guides/a.md': 'one\ntwo Temple, temple\nthree',
    'guides/b.html': '<script>temple()</script><p>A <b>temple</b></p>',
    'guides/c.pdf': await pdfOf('Intro', 'Golden temple'),
    'guides/d.bin': Buffer.from([0xff, 0]),
    'workspace/tasks/other.md': 'temple',
  });
  const guides = box.path('guides');
  const { call } = await toolsIn(box, { sources: [guides] });
  expect((await call('search_files', { pattern: '(?i)temple' })).split('\n')).toEqual([
    `${guides}/a.md offset=4: two Temple, temple`,
    `${guides}/b.html offset=0: A **temple**`,
    `${guides}/c.pdf offset=25: Golden temple`,
    expect.stringContaining(`[Files not searched: 1. ${guides}/d.bin`),
  ]);
  expect(await call('read_file', { path: 'c.pdf', offset: 25 })).toBe('Golden temple');
  expect(await call('search_files', { pattern: 'shrine', path: 'a.md' })).toBe('No matches.');
});

test('search_files says when it leaves matches out', async () => {
  const { call } = await toolsIn(sandbox({ 'workspace/notes/a.md': 'hit\n'.repeat(500) }));
  const lines = (await call('search_files', { pattern: 'hit' })).split('\n');
  expect(lines).toHaveLength(101);
  expect(lines.at(-1)).toContain('Only the first 100');
});

test('publish_artifact copies a file to the output folder, byte for byte', async () => {
  const pdf = await pdfOf('Paper');
  const { call, outputDir } = await toolsIn(sandbox({ 'workspace/paper/run1/main.pdf': pdf }));
  const reply = await call('publish_artifact', {
    path: 'paper/run1/main.pdf',
    name: 'paper.pdf',
    mime: 'application/pdf',
  });
  const path = join(outputDir, 'paper.pdf');
  expect(JSON.parse(reply)).toEqual({
    status: 'published',
    path,
    mime: 'application/pdf',
    files: 1,
    bytes: pdf.length,
  });
  expect(readFileSync(path)).toEqual(pdf);
});

test('publish_artifact takes a bundle without its hidden files, keeps its scripts runnable, and may be repeated', async () => {
  const box = sandbox({
    'workspace/site/project/index.html': 'I',
    'workspace/site/project/css/a.css': 'C',
    'workspace/site/project/.env': 'K',
  });
  const { call, outputDir } = await toolsIn(box);
  const root = box.path('workspace/site/project');
  chmodSync(box.write('workspace/site/project/serve.sh', ''), 0o755);
  const args = { path: `${root}/index.html`, mime: 'text/html', bundle: 'directory', bundle_root: root };
  const reply = await call('publish_artifact', args);
  expect(JSON.parse(reply)).toMatchObject({ path: join(outputDir, 'project/index.html'), files: 3 });
  expect(statSync(join(outputDir, 'project/serve.sh')).mode & 0o100).toBe(0o100);
  expect(box.read(join(outputDir, 'project/css/a.css'))).toBe('C');
  expect(await call('publish_artifact', args)).toBe(reply);
});

test('publish_artifact refuses a file that was never written, or is not ours', async () => {
  const { call } = await toolsIn(sandbox({ 'workspace/MEMORY.md': 'private' }));
  for (const path of ['report.md', '../../MEMORY.md']) {
    await expect(call('publish_artifact', { path })).rejects.toMatchObject(fault('permanent', path));
  }
});
