import { expect, test } from 'vitest';
import { z } from 'zod';
import { defineTool } from '../../src/tools/tool.js';
import { toolNames } from '../../src/tools/toolbox.js';
import { loadSettings } from '../../src/workspace/settings.js';
import { sandbox } from '../support/sandbox.js';
import { fault, toolsIn } from '../support/toolbox.js';

const ALWAYS = [
  'emit_text',
  'match_pattern',
  'read_file',
  'list_dir',
  'search_files',
  'write_file',
  'publish_artifact',
  'memory_save',
];
const withSettings = (settings) => sandbox({ 'workspace/orchestrator.yaml': settings });
const SEARCH = { web_search: { provider: 'Brave' } };

test.each([
  [SEARCH, [], [], ['memory_search']],
  [{}, ['web'], [], ['memory_search', 'web_fetch']],
  [SEARCH, ['commands', 'web'], [], ['memory_search', 'exec_command', 'web_fetch', 'web_search']],
  [SEARCH, ['web'], ['/guides/a.md'], []],
  [SEARCH, [], ['https://example.invalid/a'], ['web_fetch']],
])('the toolbox holds only what is usable: %j, grants %j, sources %j', async (settings, grants, sources, more) => {
  const box = withSettings(settings);
  const { tools } = await toolsIn(box, { grants, sources });
  expect([...tools.keys()]).toEqual([...ALWAYS, ...more]);
  expect(toolNames(loadSettings(box.workspace, {}), grants, sources)).toEqual([...ALWAYS, ...more]);
});

test('all that a model can be offered stays small', async () => {
  const { tools } = await toolsIn(withSettings(SEARCH), { grants: ['commands', 'web'] });
  const offered = [...tools.values()].filter((tool) => !tool.forStepsOnly);
  expect(offered).toHaveLength(tools.size - 2);
  expect(JSON.stringify(offered).length).toBeLessThan(2700);
});

const sample = defineTool({
  name: 'sample',
  description: 'Returns its arguments.',
  schema: z.object({ text: z.string(), count: z.int().default(1), flag: z.boolean().optional() }),
  run: (args) => JSON.stringify(args),
});

test.each([
  [
    { text: 42, count: ' 7\n', flag: 'False', extra: 1 },
    { text: '42', count: 7, flag: false },
  ],
  [
    { text: '007', count: '', flag: null },
    { text: '007', count: 1 },
  ],
])('arguments are taken as templates and models give them: %j', async (given, taken) => {
  expect(JSON.parse(await sample.run(given))).toEqual(taken);
});

test('wrong arguments are all named', async () => {
  await expect(sample.run({ count: 'many' })).rejects.toMatchObject(
    fault('permanent', 'sample was given wrong arguments: text: is missing. Add it.; count: expected number'),
  );
});

test.each([
  ['mcp_servers: {db: {args: [a]}}', 'mcp_servers.db: needs either a command or a url'],
  ['mcp_servers: {db: {url: "http://localhost", api_key_env: sk-123}}', 'not a key'],
  ['web_search: {provider: searxng}', 'SearXNG needs a base_url'],
  ['web_search: {provider: brave, api_key: abc}', 'web_search.api_key: unknown key'],
])('wrong settings are explained: %s', (settings, message) => {
  expect(() => loadSettings(withSettings(settings).workspace, {})).toThrow(message);
});
