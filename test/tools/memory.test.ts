import { readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.js';
import { fault, toolsIn } from '../support/toolbox.js';

test.each(['append', 'replace'])('memory_save keeps the text that was there, in mode %s', async (mode) => {
  const box = sandbox({ 'workspace/memory/pr-watch.md': 'By hand' });
  const { call } = await toolsIn(box);
  expect(await call('memory_save', { path: 'memory/pr-watch.md', mode, content: 'New\n' })).toBe(
    'Saved to memory/pr-watch.md',
  );
  expect(box.read('workspace/memory/pr-watch.md')).toBe('By hand\nNew\n\n');
});

test("with no path it writes today's note, which a search then finds", async () => {
  const box = sandbox();
  const { call } = await toolsIn(box);
  expect(await call('memory_search', { query: 'tea' })).toBe('Nothing in memory matches.');
  await call('memory_save', { content: 'Likes Tea' });
  const [note] = readdirSync(box.workspace.memory);
  expect(note).toMatch(/^\d{4}-\d\d-\d\d\.md$/);
  expect(await call('memory_search', { query: 'tea' })).toBe(`- memory/${note}: Likes Tea`);
});

test('neither leaves the memory folder', async () => {
  const box = sandbox({ 'workspace/AGENTS.md': 'rules', 'workspace/memory/a.md': '' });
  symlinkSync('../AGENTS.md', box.path('workspace/memory/link.md'));
  const { call } = await toolsIn(box);
  for (const path of [
    '../AGENTS.md',
    box.path('workspace/AGENTS.md'),
    'link.md',
    'MEMORY.md',
    '.dreams/a.md',
    'state.json',
  ]) {
    await expect(call('memory_save', { path, content: 'x' })).rejects.toMatchObject(
      fault('permanent', 'is not a note'),
    );
  }
  expect(await call('memory_search', { query: 'rules' })).toBe('Nothing in memory matches.');
  expect(box.read('workspace/AGENTS.md')).toBe('rules');
});

test('memory_search puts rare words first, then new notes, in both languages', async () => {
  const { call } = await toolsIn(
    sandbox({
      'workspace/memory/2026-01-01.md': 'the budget is 300\r\n\r\nthe trip was long',
      'workspace/memory/2026-01-02.md': 'the trip is booked\n\n京都的酒店已经订好',
      'workspace/memory/broken.md': Buffer.from([0xff]),
    }),
  );
  expect(await call('memory_search', { query: 'The trip budget?', max_results: '2', source: 'all' })).toBe(
    '- memory/2026-01-01.md: the budget is 300\n- memory/2026-01-02.md: the trip is booked',
  );
  expect(await call('memory_search', { query: '哪家酒店' })).toBe('- memory/2026-01-02.md: 京都的酒店已经订好');
});
