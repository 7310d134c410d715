import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { rig } from '../report/rig.js';

const LIST_MODULES = `process.on('exit', () =>
  require('node:fs').writeFileSync(__dirname + '/loaded.json', JSON.stringify(Object.keys(require.cache))));`;

test('only a command that reads results loads the Markdown parser, and --help loads no schemas', async () => {
  const box = rig({ 'list-modules.cjs': LIST_MODULES });
  await box.project([{ name: 'a', data: '- x' }]);
  box.env.NODE_OPTIONS = `--require ${JSON.stringify(box.path('list-modules.cjs'))}`;
  const loads = async (word, ...args) => {
    expect((await box.cli(args)).code).toBe(0);
    return JSON.parse(box.read('loaded.json')).some((file) => readFileSync(file, 'utf8').includes(word));
  };
  const loadsParser = (...args) => loads('list_item_open', ...args);
  expect([await loads('ZodError', '--help'), await loads('ZodError', 'tasks', 'status')]).toEqual([false, true]);
  expect(await loadsParser('--help')).toBe(false);
  expect(await loadsParser('tasks', 'status')).toBe(false);
  expect(await loadsParser('tasks', 'logs', 'a')).toBe(false);
  expect(await loadsParser('tasks', 'aggregate')).toBe(true);
});
