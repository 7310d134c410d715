import { expect, test } from 'vitest';
import { digestWithScripts } from '../../src/skills/scripts.js';
import { recipesOf } from '../../src/subagent/units/recipe.js';
import { loadSettings } from '../../src/workspace/settings.js';
import { metaSkill, skillFile, workbench } from '../support/skills.js';

const entrypoint = { command: 'sh run.sh', cwd: '{baseDir}', assemble: [{ into: 'made.py', from_template: 'x' }] };
const skills = {
  main: metaSkill([{ id: 'count', kind: 'skill_exec', skill: 'tool' }]),
  tool: skillFile({ name: 'tool', entrypoint }),
};

/** What a worker checks, and what a unit is reused by. */
function digestsWith(more) {
  const files = Object.entries({ 'tool/run.sh': 'one\n', ...more }).map(([name, text]) => [
    `workspace/skills/${name}`,
    text,
  ]);
  const bench = workbench(skills, { files: Object.fromEntries(files) });
  const catalog = bench.catalog();
  const skill = catalog.get('main');
  const made = { skill, catalog, settings: loadSettings(bench.workspace, {}), dependencies: [] };
  return [digestWithScripts(skill, catalog), recipesOf({ goal: 'Count' }, made)()];
}

test.each([
  { 'tool/run.sh': 'two\n' },
  { 'tool/lib/Helper.PY': 'pass' },
  { 'tool/bin/count': '#!/bin/sh' },
  { 'main/own.mjs': '' },
])('%j makes it another skill', (files) => {
  const before = digestsWith({});
  for (const digest of digestsWith(files)) expect(before).not.toContain(digest);
});

test('its place, its line ends, what is installed in it and what its runs leave there do not', () => {
  const left = ['made.py', 'result.json', 'cache', '__pycache__/a.pyc', 'node_modules/a/index.js', '.venv/a.py'];
  const files = Object.fromEntries(left.map((name) => [`tool/${name}`, 'left']));
  expect(digestsWith({ ...files, 'tool/run.sh': '\uFEFFone\r\n', 'other/run.sh': '' })).toEqual(digestsWith({}));
});
