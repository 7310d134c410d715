import { expect, test } from 'vitest';
import { findFlagsOfMending } from '../../src/repo/flags/find-flags.js';
import { Git } from '../../src/repo/git.js';
import { repository } from './rig.js';

const testOf = (name, value = 1) =>
  `test('${name}', () => {\n  assert.deepEqual(${name}(), {\n    ${name}: ${value},\n  });\n});\n`;
const filesWith = (names, { script = 'tape', old = 1 } = {}) => ({
  'package.json': JSON.stringify({ files: names, scripts: { test: script } }),
  'a.test.js': testOf('old', old) + names.map((name) => testOf(name)).join(''),
  '__snapshots__/a.snap': names.map((name) => `${name}\n`).join(''),
});

test("a mended conflict is flagged for what it drops, and not for its markers or for a side's own changes", async () => {
  const box = repository(filesWith([]));
  const commitOf = (files) => {
    for (const [name, text] of Object.entries(files)) box.write(`app/${name}`, text);
    box.commit('Work');
    return box.git('rev-parse', 'HEAD');
  };
  const judged = { script: 'tape -r x', old: 2 };
  const ours = commitOf(filesWith(['a'], judged));
  box.git('checkout', '-q', 'HEAD^');
  const sides = [commitOf(filesWith(['b'])), ours];
  expect(() => box.git('-c', 'user.name=a', '-c', 'user.email=a', 'merge', ours)).toThrow();
  const conflict = { commit: commitOf({}), sides, files: Object.keys(filesWith([])) };
  const checks = { commands: ['npm test'], folder: '', goal: '' };
  const kindsFor = async (files) =>
    (await findFlagsOfMending(new Git(box.root), conflict, commitOf(files), checks)).map(({ kind }) => kind);

  expect(await kindsFor(filesWith(['a', 'b'], judged))).toEqual([]);
  expect(new Set(await kindsFor(filesWith([], { ...judged, script: 'true' })))).toEqual(
    new Set(['tests_deleted', 'expected_edited', 'check_edited']),
  );
});
