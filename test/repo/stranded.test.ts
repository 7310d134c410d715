import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { close } from '../../src/operations/tasks/intervene.js';
import { writeNotes } from '../../src/repo/notes.js';
import { prepareWorktree } from '../../src/repo/prepare.js';
import { strandedIn } from '../../src/repo/stranded.js';
import { Worktree } from '../../src/repo/worktree.js';
import { doing, planned, repository } from './rig.js';

const CONFIG = `[user]\nname = A\nemail = a@example.com\n[protocol "file"]\nallow = always
[filter "strip"]\nclean = sed /secret/d\n[filter "rot"]\nclean = tr a-y b-z\nsmudge = tr b-z a-y\n`;

/** A worktree after its setup, and a shell in it. */
async function worktree(files, setup, prepare = () => {}) {
  const box = repository(files);
  box.write('home/.gitconfig', CONFIG);
  box.write('home/.config/git/ignore', '*.mine\n');
  const shellIn = (cwd) => (script) => execFileSync('sh', ['-ec', script], { cwd, env: box.env, stdio: 'pipe' });
  prepare(shellIn(box.root));
  const job = await planned(box, { repo: { path: 'app', setup: ['sh', '-ec', setup] }, subtasks: [doing('a', '')] });
  const tree = await prepareWorktree(box.workspace, job.repoOf('a'));
  return {
    box,
    tree,
    sh: shellIn(tree.top),
    changed: () => box.git('diff', '--name-only', 'main', tree.placement.branch).split('\n'),
    stranded: async (one = tree) => (await strandedIn(one)).map(({ kind, name }) => `${kind} ${name}`),
    async listed() {
      await close(box.workspace, 'a');
      return (await job.list()).files.find(({ path }) => path === tree.top);
    },
  };
}

test('work that git would pass over reaches the branch', async () => {
  const { tree, sh, changed, stranded } = await worktree(
    { a: '', b: '', c: '', local: '', '.gitattributes': '*.big filter=rot\n' },
    'mkdir made; touch made/theirs; git update-index --skip-worktree local; echo key > local',
  );
  sh(`repo() { git init -q $1; echo x > $1/f; }; saved() { repo $1; git -C $1 add .; git -C $1 commit -qm x; }
    saved linked; git add linked; git commit -qm 'By the agent'
    repo fresh; saved deep/er; repo deep/er/still; git clone -q linked cloned
    git update-index --skip-worktree a; git update-index --assume-unchanged b c; echo new | tee a b; rm c
    echo mine > made/mine; echo abc > x.big`);
  await tree.aside(async () => sh('touch made/report'));
  await tree.commit('Work');
  expect(changed().join(' ')).toBe('a b c cloned/f deep/er/f deep/er/still/f fresh/f linked/f made/mine x.big');
  expect(await tree.uncommittedWork()).toEqual([]);
  expect(await stranded()).toEqual(['repository deep/er/.git', 'repository linked/.git']);
});

test('work that no commit can carry is named, and keeps its worktree', async () => {
  const { box, tree, sh, stranded, listed } = await worktree(
    { '.gitignore': 'node_modules\nbuild\n', '.gitattributes': '*.nb filter=strip\n', 'x.nb': '', 'src/a': '' },
    'git submodule -q update --init edited committed clean; mkdir -p node_modules/p; touch node_modules/p/i.js',
    (inRoot) =>
      inRoot(`git init -q ../lib; touch ../lib/f; git -C ../lib add .; git -C ../lib commit -qm x
        for name in edited committed clean absent; do git submodule -q add "$PWD/../lib" $name; done
        git commit -qm Libraries; echo excluded > .git/info/exclude`),
  );
  sh(`echo s > src/a; git stash -q
    for to in --detach '-c side'; do git switch -q $to; echo "$to" > src/a; git commit -qam x; git switch -q ${tree.placement.branch}; done
    echo x | tee edited/f committed/f absent/f node_modules/p/i.js; git -C committed commit -qam x
    mkdir -p build src/build uploads/new; echo own >> .gitignore; touch own excluded a.mine src/build/i.js build/release.sh
    ln -s ../../elsewhere out; ln -s src/a in; echo secret > x.nb; git worktree add -q --detach copies/one`);
  await tree.commit('Work');
  expect(await tree.uncommittedWork()).toEqual(['copies/']);
  sh('git worktree remove copies/one; rmdir copies');
  const names = await stranded();
  expect(names.map((name) => name.replace(/ [\da-f]{7}$/, ''))).toEqual([
    ...['a.mine', 'build/release.sh', 'excluded', 'node_modules/p/i.js', 'own', 'src/build/i.js'].map(
      (name) => `ignored ${name}`,
    ),
    ...['submodule absent', 'submodule committed', 'submodule edited', 'stash', 'commit', 'commit'],
    ...['empty_folder uploads/', 'link out', 'filter x.nb'],
  ]);
  expect(names).toContain(`commit ${box.git('rev-parse', '--short', 'side')}`);
  expect(await listed()).toMatchObject({ group: 'kept', reason: 'stranded', holds: expect.arrayContaining(['own']) });
});

test('what setup, checks and builds make is not taken for work', async () => {
  const { tree, sh, stranded, listed } = await worktree(
    { '.gitignore': 'node_modules\ndist\nlib\ncoverage\n__pycache__\n.env\n*.db\n*.tsbuildinfo\n', 'src/a.ts': '' },
    'mkdir -p node_modules/p logs; touch node_modules/p/i.js; touch -d 1999-01-01 .env',
  );
  sh(`mkdir -p dist lib coverage src/__pycache__ node_modules/.cache node_modules/q tmp
    touch dist/b.js lib/a.js lib/a.d.ts coverage/index.html src/__pycache__/a.pyc x.tsbuildinfo test.db
    touch node_modules/q/i.js node_modules/.package-lock.json node_modules/.cache/x`);
  await tree.aside(async () => sh('echo again > test.db'));
  expect(await stranded()).toEqual([]);
  expect(await listed()).toMatchObject({ reason: 'merged' });
});

test("an earlier release's worktree is kept for what its commit left out", async () => {
  const { tree, sh, stranded, listed } = await worktree(
    { '.gitignore': 'node_modules\n', a: '' },
    'mkdir -p made node_modules/p; touch made/theirs node_modules/p/i.js',
  );
  sh(`git init -q lib; touch lib/f made/mine; git -C lib add .; git -C lib commit -qm x; git add lib; git commit -qm x
    git update-index --assume-unchanged a; echo new > a`);
  writeNotes(tree.top, { ...tree.notes, runs: undefined });
  expect(await stranded(new Worktree(tree.placement))).toEqual([
    'uncommitted a',
    'left_out made/mine',
    'left_out made/theirs',
    'repository lib/',
  ]);
  expect(await listed()).toMatchObject({ reason: 'stranded' });
});
