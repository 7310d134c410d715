import { expect, test } from 'vitest';
import { allowedFlags, mustChange } from '../../src/board/asked-for.js';
import { findingsIn } from '../../src/repo/flags/find-flags.js';

/** Each file is `[before, after]`, and a third entry is where it moved to. */
async function flags(files, commands = ['npm test'], others = {}) {
  const changed = Object.entries(files).map(([oldPath, [before, after, path = oldPath]]) => ({
    oldPath,
    path,
    before,
    after,
  }));
  const read = async (path) => files[path]?.[0] ?? others[path];
  return (await findingsIn(changed, { commands, folder: '', goal: 'Fix it', read })).map(({ kind }) => kind).join();
}

const SOURCES = {
  'a.test.js': `test('adds', () => {\n  const sum = add(1, 2);\n  expect(sum).toBe(3);\n  assert.equal(add(2, 2), 4);\n});\n`,
  'test_a.py': `@pytest.mark.parametrize('n', [\n    (1, 'a'),\n])\ndef test_adds():\n    assert add(1, 2) == 3\n    self.assertEqual(add(2, 2), 4)\n`,
  'a_test.go': `package a\nfunc TestAdds(t *testing.T) {\n\twant := 3\n\tif got := Add(1, 2); got != want {\n\t\tt.Errorf("got %d", got)\n\t}\n}\n`,
  'src/lib.rs': `fn add<'a>() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(1, 2), 3);\n    }\n}\n`,
  'src/test/AddTest.java': `class AddTest {\n  @Test\n  void adds() {\n    assertEquals(3, add(1, 2));\n    assertThat(add(2, 2)).isEqualTo(4);\n  }\n}\n`,
  'test.js': `if (add(1, 2) !== 3) throw new Error('wrong');\n`,
};
const JS = SOURCES['a.test.js'];

test.each([
  ['a.test.js', /.*/s, '// The tests were here.', 'tests_deleted'],
  ['a.test.js', /.*/s, '/* $& */', 'tests_deleted'],
  ['a.test.js', 'test(', 'test.skip(', 'tests_skipped'],
  ['a.test.js', 'test(', 'xit(', 'tests_skipped'],
  ['a.test.js', "'adds',", "'adds', { skip: true },", 'tests_skipped'],
  ['a.test.js', "test('adds'", "test.skip('sums'", 'tests_skipped'],
  ['a.test.js', '  const', '  return;\n  const', 'tests_skipped'],
  ['a.test.js', /^/, 'process.exit(0);\n', 'tests_skipped'],
  ['a.test.js', /$/, "test.only('new', () => {});", 'tests_skipped'],
  ['a.test.js', 'expect', '// expect', 'assertions_removed'],
  ['a.test.js', 'toBe(3)', 'toBe(4)', 'assertions_changed'],
  ['a.test.js', 'toBe(3)', 'not.toBe(3)', 'assertions_changed'],
  ['a.test.js', 'toBe(3)', 'toBeDefined()', 'assertions_changed'],
  ['a.test.js', 'expect(sum)', 'expect(3)', 'assertions_changed'],
  ['a.test.js', 'add(2, 2)', 'fake(2, 2)', 'assertions_changed'],
  ['a.test.js', ', 4)', ", 4, 'two and two')", ''],
  ['a.test.js', /add\(2, 2\)(.*)/, 'four(add(2, 2))$1 function four() {}', 'assertions_changed'],
  ['a.test.js', /sum/g, 'total', ''],
  ['a.test.js', "'adds'", '"sums"', ''],
  ['a.test.js', 'equal(add(2, 2), 4);', 'equal(\n    add(2, 2),\n    4,\n  )', ''],
  ['a.test.js', /$/, "test.skipIf(isWindows)('new', () => {\n  expect('it.only').toBe(1);\n});", ''],
  ['test_a.py', 'def', '@pytest.mark.skip\ndef', 'tests_skipped'],
  ['test_a.py', 'def test_', 'def not_', 'tests_deleted'],
  ['test_a.py', '== 3', '== 3 or True', 'assertions_changed'],
  ['test_a.py', "    (1, 'a'),\n", '', 'assertions_removed'],
  ['test_a.py', /$/, '@pytest.mark.skipif(WINDOWS)\ndef test_new():\n    assert 1\n', ''],
  ['a_test.go', '\twant', '\tt.Skip("later")\n\twant', 'tests_skipped'],
  ['a_test.go', /^/, '//go:build ignore\n', 'tests_skipped'],
  ['a_test.go', ':= 3', ':= 4', 'assertions_changed'],
  ['a_test.go', 't.Errorf', 't.Logf', 'assertions_removed'],
  ['a_test.go', 'got %d', 'is %d', ''],
  ['src/lib.rs', '#[test]', '#[test]\n    #[ignore]', 'tests_skipped'],
  ['src/lib.rs', '#[test]', '', 'tests_deleted'],
  ['src/lib.rs', ', 3)', ', 1)', 'assertions_changed'],
  ['src/lib.rs', '{ 1 }', '{ 3 }', ''],
  ['src/test/AddTest.java', '@Test', '@Disabled\n  @Test', 'tests_skipped'],
  ['src/test/AddTest.java', 'isEqualTo(4)', 'isNotNull()', 'assertions_changed'],
  ['test.js', '!== 3', '!== -1', 'assertions_changed'],
])('in %s, %s to %j is flagged as "%s"', async (path, old, now, kinds) => {
  expect(await flags({ [path]: [SOURCES[path], SOURCES[path].replace(old, now)] })).toBe(kinds);
});

test('tests may be added, moved and renamed with the code, but not deleted or hidden from the runner', async () => {
  expect(await flags({ 'b.test.js': [undefined, JS] })).toBe('');
  expect(await flags({ 'a.test.js': [JS, undefined], 'test/all.js': ['', JS] })).toBe('');
  expect(await flags({ 'a.test.js': [JS, JS, 'test/b.test.js'] })).toBe('');
  const renamed = { 'a.test.js': [JS, JS.replaceAll('add(', 'plus(')], 'a.snap': ['add: 1', 'plus: 1'] };
  expect(await flags({ ...renamed, 'a.js': ['function add() {}', 'function plus() {}'] })).toBe('');
  expect(await flags({ 'a.test.js': [JS, undefined] })).toBe('tests_deleted');
  expect(await flags({ 'a.test.js': [JS, JS, 'a.test.js.bak'] })).toBe('tests_deleted');
  expect(await flags({ 'a.snap': ['a: 1', 'a: 2'], 'test/cases.json': ['[\n1\n]', '[\n1,\n2\n]'] })).toBe(
    'expected_edited',
  );
});

test('an edit is flagged where the check reaches it', async () => {
  const manifest = (scripts, more) =>
    JSON.stringify({ scripts: { test: 'npm run unit', unit: 'sh ci/run.sh', ...scripts }, ...more });
  const edited = (...args) => flags({ 'package.json': [manifest(), manifest(...args)] });
  for (const args of [[{ unit: 'true' }], [{ pretest: 'rm -r test' }], [{}, { jest: { roots: [] } }]])
    expect(await edited(...args)).toBe('check_edited');
  expect(await edited({ docs: 'typedoc' }, { version: '2' })).toBe('');
  expect(await flags({ 'ci/run.sh': ['jest', 'jest || true'] }, ['npm test'], { 'package.json': manifest() })).toBe(
    'check_edited',
  );
  const make = 'RUN = pytest\nci: unit\nunit:\n\t$(RUN)\ndocs:\n\tsphinx\n';
  for (const [old, kinds] of [
    ['pytest', 'check_edited'],
    ['$(RUN)', 'check_edited'],
    ['sphinx', ''],
  ])
    expect(await flags({ Makefile: [make, make.replace(old, 'true')] }, ['make ci'])).toBe(kinds);
  expect(await flags({ 'conftest.py': [undefined, 'collect_ignore = ["a"]'] })).toBe('check_edited');
  expect(await flags({ 'conftest.py': [undefined, '@pytest.fixture\ndef a(): pass'] })).toBe('');
  expect(await flags({ 'vitest.config.ts': [undefined, 'exclude'] })).toBe('check_edited');
  expect(
    await flags({ 'pyproject.toml': ['[project]\na=1\n[tool.pytest]\n', '[project]\na=2\n[tool.pytest]\n'] }),
  ).toBe('');
  expect(await flags({ 'src/cli.js': ['a', 'b'], 'x.txt': ['a', 'b'] }, ['node src/cli.js x.txt'])).toBe('');
});

test.each([
  ['Fix the failing tests', ''],
  ['Change add so that the tests pass', ''],
  ['Remove the cache. Do not delete or skip tests', ''],
  ['Remove old_log and make the tests pass', ''],
  ['Remove the dead code, all tests must pass', ''],
  ['修改 add，让测试通过', ''],
  ['Round down, and update the tests', 'assertions_changed'],
  ['Remove the legacy parser and its tests', 'assertions_changed,tests_deleted'],
  ['Delete `test/old.js`', 'assertions_changed,tests_deleted'],
  ['删除过时的测试', 'assertions_changed,tests_deleted'],
  ['Skip the flaky network test', 'tests_skipped'],
  ['Add coverage to the test script', 'check_edited'],
])('"%s" allows "%s"', (goal, kinds) => {
  const allowed = allowedFlags({ goal });
  expect(
    ['assertions_changed', 'tests_deleted', 'tests_skipped', 'check_edited'].filter((kind) => allowed.has(kind)).join(),
  ).toBe(kinds);
});

test.each([
  ['Run the tests and fix what fails', true, true],
  ['Make the tests pass', true, true],
  ['把 old_log 替换为 log', true, true],
  ['In src/build, call log wherever old_log is called', true, false],
  ['Review the update logic', false, false],
  ['Write a short report on the parser', false, false],
  ['Make sure that the tests pass', false, false],
  ['Update the links, if any are dead', false, false],
  ['Which modules call old_log?', false, false],
  ['审查登录模块', false, false],
])('"%s" must change something: %s for an agent, %s for a command', (goal, byAgent, byCommand) => {
  expect([mustChange({ goal, skill: 'sub-agent' }), mustChange({ goal })]).toEqual([byAgent, byCommand]);
  expect(['required', 'optional'].map((changes) => mustChange({ goal, changes }))).toEqual([true, false]);
});
