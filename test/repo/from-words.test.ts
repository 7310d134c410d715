import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { rescue } from '../../src/operations/hosts/rescue.js';
import { add } from '../../src/operations/tasks/add.js';
import { plan } from '../../src/operations/tasks/plan.js';
import { codeJobOf } from '../../src/planner/code/code-job.js';
import { asksForAPass } from '../../src/planner/code/code-plan.js';
import { partsOf } from '../../src/planner/code/code-split.js';
import { commandToTake, uncommittedFiles } from '../../src/repo/snapshot.js';
import { treeWithin } from '../../src/repo/tree-view.js';
import { modelServer } from '../support/model-server.js';
import { repository } from './rig.js';

const part = (name, files, depends_on = []) => ({ name, goal: `Change ${name}`, files, depends_on });

/** A repository, with this process in its sandbox's environment. */
async function project(files, script) {
  const model = script && (await modelServer(script));
  const box = repository(files, model?.env);
  const env = { OPENAI_BASE_URL: '', OPENAI_API_KEY: '', OPENCLAW_MODEL: '', npm_config_registry: '', ...box.env };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value || undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  const notices = [];
  const request = { repo: box.root, sandbox: false, onNotice: (text) => notices.push(text) };
  return {
    ...box,
    model,
    notices,
    plan: (goal, fields) => plan(box.workspace, { ...request, goal, ...fields }),
    rescue: (fields) => rescue(box.workspace, { ...request, name: 'cart', next: 'The rest', ...fields }),
  };
}

describe('a coding goal in words', () => {
  test('is split by a model that sees the committed tree, conventions and manifest', async () => {
    const split = { subtasks: [part('cart', ['src/cart.js']), part('price', ['./src/price.js'], ['cart'])] };
    const box = await project(
      {
        'AGENTS.md': '\uFEFFUse tabs.\r\n',
        'package.json': { scripts: { test: 'node --test' } },
        'package-lock.json': {},
        'src/cart.js': 'oldLog()',
        'src/price.js': '',
      },
      [JSON.stringify(split)],
    );
    box.write('app/uncommitted.js', 'oldLog()');
    const before = box.snapshot();

    const { project: made, outline } = await box.plan('Replace oldLog with {{ log }}');

    const [{ text }] = box.model.requests;
    expect(text).toContain('## Files that hold `oldLog`\nsrc/cart.js\n\n');
    for (const seen of ['src/price.js', 'Use tabs.', 'node --test', '`npm test` passes']) expect(text).toContain(seen);
    expect(text).not.toContain('uncommitted.js');
    expect(made.repo).toMatchObject({ setup: ['npm', 'ci'], check: ['npm', 'test'], merge: true });
    expect(made.intent).toBe('coding');
    expect(made.subtasks[1]).toMatchObject({
      changes: 'required',
      grants: ['edit', 'commands'],
      depends_on: [made.subtasks[0].id],
    });
    for (const shown of ['Change price', 'src/price.js', 'npm ci', 'npm test', 'commands'])
      expect(outline).toContain(shown);
    expect(box.snapshot()).toEqual(before);
    expect((await box.plan('Replace oldLog with {{ log }}')).isResumed).toBe(true);
    const { subtasks } = await add(box.workspace, {
      subtasks: [{ name: 'more', goal: 'Add more' }],
      approve: () => true,
    });
    expect(subtasks).toMatchObject([{ grants: ['edit', 'commands'], repo: { check: ['npm', 'test'] } }]);
  });

  test("with no usable split, one subtask has the user's own words", async () => {
    const box = await project({ 'a.js': '' }, ['No.', JSON.stringify({ subtasks: [part('a', ['../b'])] })]);

    const { project: made } = await box.plan('Make the tests pass', { check: 'node --test 2>&1 | tail' });

    const check = ['sh', '-c', 'node --test 2>&1 | tail'];
    expect(made.subtasks).toMatchObject([{ goal: 'Make the tests pass', acceptance: [{ command: check }] }]);
    expect(box.notices.join()).toContain('"../b" is outside the repository');
  });

  test('a committed source is named, and another is read first', async () => {
    const box = await project({ 'docs/spec.md': 'A' });
    const sources = [box.path('app/docs/spec.md'), box.write('ticket.md', 'B')];

    const [reader, coder] = (await box.plan('Implement the spec', { sources })).project.subtasks;

    expect(reader).toMatchObject({ grants: [], sources: [{ location: sources[1] }] });
    expect(reader.repo).toBeUndefined();
    expect(coder).toMatchObject({ sources: [], depends_on: [reader.id], input: 'The user points to: docs/spec.md' });
  });

  test.each([
    [{ repo: undefined, sandbox: undefined, check: 'make' }, '--check is for a coding job'],
    [{ repo: '/' }, 'is not in a git checkout'],
    [{ check: 'no-such-runner --all' }, 'the program no-such-runner is not on the PATH'],
    [{ hosts: ['example.com'] }, '--allow-host has no effect'],
  ])('%j is refused before a call is paid for', async (fields, message) => {
    const box = await project({ 'a.js': '' }, []);
    await expect(box.plan('Tidy', fields)).rejects.toThrow(message);
  });

  test.each([
    [{ 'package.json': { scripts: { test: 'echo "Error: no test specified"' } } }, {}, undefined, undefined],
    [{ 'package.json': { dependencies: { a: '1' } } }, {}, 'npm install --no-package-lock', undefined],
    [
      { 'package.json': { scripts: { test: 'a' } }, 'pnpm-lock.yaml': '' },
      {},
      'pnpm install --frozen-lockfile',
      'pnpm test',
    ],
    [{ 'package.json': '{', 'package-lock.json': '' }, { setup: '', check: 'make' }, undefined, 'make'],
    [{ 'package.json': { scripts: { test: 'a' } }, 'go.mod': '' }, { check: 'go vet' }, undefined, 'go vet'],
  ])('%j with %j is set up by %s, and checked by %s', async (files, fields, setup, check) => {
    const box = await project(files);
    const { repo } = (await codeJobOf({ repo: box.root, sandbox: false, ...fields })).keys;
    expect([repo.setup?.join(' '), repo.check?.join(' ')]).toEqual([setup, check]);
  });

  test("its sandbox may reach the manifest's registry, as the user has set it", async () => {
    const box = await project({
      'pyproject.toml': '[project]\n[project.optional-dependencies]\ndocs = []\ntests = []',
    });
    vi.stubEnv('PIP_INDEX_URL', 'https://me:secret@pypi.example.com/simple');

    const { repo, sandbox } = (await codeJobOf({ repo: box.root, check: 'pytest -q', hosts: ['example.org'] })).keys;

    expect(sandbox).toEqual({ hosts: ['pypi.example.com', 'example.org'] });
    expect(repo.setup[2]).toBe("python3 -m venv .venv && .venv/bin/pip install -q -e '.[tests]' pytest");
    expect(repo.check[2]).toBe('. .venv/bin/activate && pytest -q');
  });

  test('says when nothing will test the change, and when old failures are not excused', async () => {
    const box = await project({ 'package.json': '{"scripts": {"test": "node --test"},}' });

    await expect(box.plan('Add a sum')).rejects.toThrow(/package.json is not valid JSON in main.*--check/);
    expect((await box.plan('Add a sum', { check: '' })).outline).toContain('No command will test the change');
    expect((await box.plan('Fix the build', { check: 'true' })).outline).toContain('true must pass in the end');
  });

  test.each([
    ['Fix the failing tests', true],
    ['Fix the build', true],
    ['Implement parse so that the tests pass', true],
    ['修复失败的测试', true],
    ['Fix the rounding in cart, and add tests', false],
    ['Make the test helper pass options through', false],
  ])('"%s" asks for the old failures to be mended: %s', (goal, expected) => {
    expect(asksForAPass(goal)).toBe(expected);
  });
});

describe("a model's split", () => {
  const shapeOf = (...subtasks) => partsOf({ subtasks }).map(({ name, depends_on }) => [name, ...depends_on].join('<'));

  test.each([
    ['apart', [part('a', ['src/a']), part('b', ['src/ab'], ['a'])], ['a', 'b<a']],
    ['a file in common', [part('a', ['x']), part('b', ['./x']), part('c', ['y'], ['b'])], ['a', 'c<a']],
    ['a folder and its file', [part('a', ['src/']), part('b', ['src\\b.js'])], ['a']],
    ['a glob', [part('a', ['src/**/*.js']), part('b', ['src/b.js']), part('c', ['c'])], ['a', 'c']],
    ['needed files', [part('a', ['x'], ['x', 'z']), part('b', ['y'], ['x'])], ['a', 'b<a']],
    [
      'long names',
      [part('Add it to the cart', ['x']), part('Add it to the till', ['y'], ['x'])],
      ['add-it-to-the', 'add-it-to-the-2<add-it-to-the'],
    ],
    ['no files', [part('a', ['x']), part('b', [])], ['a']],
    ['one between two that join', [part('a', ['x']), part('b', ['y'], ['a']), part('c', ['x'], ['b'])], ['a']],
  ])('%s', (_case, subtasks, expected) => {
    expect(shapeOf(...subtasks)).toEqual(expected);
  });

  test('joined parts keep both goals', () => {
    expect(partsOf([part('a', ['x']), part('b', ['x', 'y'])])).toMatchObject([
      { goal: 'Change a\nChange b', files: ['x', 'y'] },
    ]);
  });
});

test('a large tree is shown by its folders', () => {
  const files = ['README.md', ...Array.from({ length: 500 }, (_, index) => `src/${'ab'[index % 2]}/file-${index}.js`)];
  expect(treeWithin(files, 100)).toBe('README.md\nsrc/a/ (250 files)\nsrc/b/ (250 files)');
});

test('a rescue starts from the uncommitted work, less its keys, and leaves the checkout alone', async () => {
  const box = await project({ 'a.js': 'old', 'gone.js': '', '.gitignore': 'dist' });
  for (const name of ['a.js', 'new/b.js', '.env', 'dist/c.js']) box.write(`app/${name}`, 'begun');
  rmSync(box.path('app/gone.js'));
  const before = box.snapshot();

  const { project: made } = await box.rescue({ goal: 'Finish the cart', check: 'true' });

  const [{ repo, input, acceptance }] = made.subtasks;
  expect(box.filesIn(repo.base)).toEqual(['.gitignore', 'a.js', 'new/b.js']);
  expect(box.git('show', `${repo.base}:a.js`)).toBe('begun');
  expect(input).toContain('a.js, gone.js, new/b.js');
  expect(acceptance).toEqual([{ command: ['true'] }]);
  expect(box.notices.join()).toMatch(/3 files is copied[\s\S]*Not copied.*\.env/);
  expect(box.snapshot()).toEqual(before);
  expect((await box.rescue({ goal: 'Finish the cart', check: 'true' })).isResumed).toBe(true);

  expect(uncommittedFiles({ ...repo, base: 'main' })).toEqual(['a.js', 'gone.js', '.env', 'new/']);
  expect(uncommittedFiles(repo)).toEqual(['.env']);
  execSync(commandToTake({ ...repo, branch: repo.base }), { env: box.env, stdio: 'pipe' });
  expect([box.read('app/a.js'), box.git('status', '--porcelain')]).toEqual(['begun', '?? .env']);
});

test("a sentence ends as one merged branch, and a model's split cannot allow what the user did not", async () => {
  const subtasks = [part('sum', ['sum.js']), { ...part('old', ['old.test.js']), goal: 'Delete the old tests' }];
  const model = await modelServer(({ messages, tools, text }) => {
    if (!tools) return JSON.stringify({ subtasks });
    if (messages.at(-1).role === 'tool') return 'It is changed.';
    return text.includes('Delete the old tests')
      ? { calls: [{ name: 'delete_file', args: { path: 'old.test.js' } }] }
      : { calls: [{ name: 'write_file', args: { path: 'sum.js', content: 'new' } }] };
  });
  const box = repository({ 'sum.js': 'old', 'old.test.js': "test('adds', () => assert(sum(1)));" }, model.env);
  const run = [
    'tasks',
    'run',
    'Fix sum',
    '--repo',
    'app',
    '--check',
    'test -s sum.js',
    '--no-sandbox',
    '--yes',
    '--json',
  ];

  const first = await box.cli(run);
  expect([first.code, ...first.json.subtasks.map(({ state }) => state)]).toEqual([3, 'done', 'need_user']);
  await box.cli(['tasks', 'answer', 'old', 'yes']);
  const second = await box.cli(run);

  expect([second.code, second.json.complete]).toEqual([0, true]);
  const merged = box.git('branch', '--list', '--format=%(refname:short)', '*/merged');
  expect(box.git('diff', '--name-status', 'main', merged)).toBe('D\told.test.js\nM\tsum.js');
  expect(model.requests).toHaveLength(5);
});
