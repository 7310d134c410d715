import { expect, test } from 'vitest';
import { estimateTokens } from '../../src/models/tokens.js';
import { readConventions } from '../../src/repo/conventions.js';

const RULES = 'Use tabs.\nName each test after what it shows. Never edit the files in the generated folder.';
const from = (files, folder = '', tokens = 1000) => readConventions((path) => files[path], { folder, tokens });

test.each([
  [{ 'AGENTS.md': RULES }, ['AGENTS.md']],
  [{ 'AGENTS.md': RULES, 'CLAUDE.md': RULES }, ['AGENTS.md']],
  [{ 'AGENTS.md': RULES, 'CLAUDE.md': '@AGENTS.md\n' }, ['AGENTS.md']],
  [{ 'AGENTS.md': 'See [CLAUDE.md](CLAUDE.md).', 'CLAUDE.md': RULES }, ['CLAUDE.md']],
  [{ 'AGENTS.md': 'docs/rules.md', 'docs/rules.md': RULES }, ['docs/rules.md']],
  [{ 'AGENTS.md': RULES, 'CLAUDE.md': 'Be brief.' }, ['AGENTS.md', 'CLAUDE.md']],
  [{ 'AGENTS.md': '../outside.md', '../outside.md': RULES }, []],
  [{}, []],
])('of %j, it gives %j', async (files, paths) => {
  expect((await from(files)).map(({ path }) => path)).toEqual(paths);
});

test('the files from the top down to the folder share the room, and a short one is whole', async () => {
  const files = { 'AGENTS.md': `${RULES}\n`.repeat(200), 'a/b/CLAUDE.md': 'Be brief.', 'c/AGENTS.md': 'Elsewhere.' };
  const [top, own, ...others] = await from(files, 'a/b', 300);
  expect([own, others]).toEqual([{ path: 'a/b/CLAUDE.md', text: 'Be brief.', isCut: false }, []]);
  expect(top).toMatchObject({ path: 'AGENTS.md', isCut: true, text: expect.stringMatching(/\.$/) });
  expect(estimateTokens(top.text)).toBeGreaterThan(250);
  expect(estimateTokens(top.text + own.text)).toBeLessThanOrEqual(300);
});
