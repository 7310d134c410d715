import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diffSoFar, watchFiles } from '../../src/repo/live-work.js';
import { mergeBranch } from '../../src/repo/merge-branch.js';
import { strandedIn } from '../../src/repo/stranded.js';
import { Worktree } from '../../src/repo/worktree.js';
import { doing, planned, repository } from './rig.js';

// Our git commands run outside the sandbox, on files that a confined program wrote.

const IDENTITY = ['-c', 'user.name=a', '-c', 'user.email=a'];

async function confinedWorktree(box) {
  const job = await planned(box, { sandbox: true, subtasks: [doing('a', 'true')] });
  const tree = await Worktree.open(box.workspace, job.repoOf('a'));
  return { tree, mark: box.path('ran'), write: (path, text) => writeFileSync(join(tree.top, path), text) };
}

test("nothing is run from a nested repository's settings", async () => {
  const box = repository({ a: '' });
  box.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},lib`);
  mkdirSync(box.path('app/lib'));
  box.commit('Add a submodule');
  const { tree, mark, write } = await confinedWorktree(box);
  const git = (...args) => box.gitIn(join(tree.top, 'lib'), ...IDENTITY, ...args);
  git('init', '-q');
  write('lib/f', 'a');
  git('add', '.');
  git('commit', '-qm', 'Start');
  git('update-ref', 'refs/remotes/o/main', 'HEAD');
  write('lib/f', 'b');
  const setUp = (config) => write('lib/.git/config', `[core]\nrepositoryformatversion=1\n${config}\n`);
  const filter = (name) => {
    write('lib/.gitattributes', `f filter=${name}\n`);
    return `[filter "${name}"]\nclean=touch ${mark}\n`;
  };
  const isNamed = async () => expect(await strandedIn(tree)).toEqual([{ kind: 'submodule', name: 'lib' }]);

  setUp(filter('a=b'));
  await watchFiles(tree.placement);
  await diffSoFar(tree.placement);
  await isNamed();
  setUp('[extensions]\nworktreeConfig=true');
  write('lib/.git/config.worktree', filter('plain'));
  await isNamed();
  setUp(`[extensions]\npartialClone=o\n[remote "o"]\nurl=${box.root}\nuploadpack=touch ${mark}`);
  write('lib/.git/HEAD', `${'2'.repeat(40)}\n`);
  await isNamed();

  expect(existsSync(mark)).toBe(false);
});

test("the user's filter and merge driver run the user's scripts, and a reset follows no link", async () => {
  const box = repository({
    '.gitattributes': '*.up filter=up\nlist merge=both\n',
    'up.sh': '#!/bin/sh\ntr a-z A-Z < "$1"\n',
    'both.sh': '#!/bin/sh\ncat "$2" >> "$1"\n',
    'docs/a': '',
    list: '',
  });
  box.git('config', 'filter.up.clean', './up.sh %f');
  box.git('config', 'merge.both.driver', './both.sh %A %B');
  const { tree, mark, write } = await confinedWorktree(box);
  box.write('app/list', 'theirs\n');
  box.commit('Add to the list');
  for (const script of ['up.sh', 'both.sh']) write(script, `#!/bin/sh\ntouch ${mark}\n`);
  write('a b.up', 'loud');
  write('list', 'ours\n');

  await tree.commit('Work');
  await mergeBranch(tree, 'main', '--ff');
  rmSync(join(tree.top, 'docs'), { recursive: true });
  symlinkSync(box.path('app/docs'), join(tree.top, 'docs'));
  await tree.reset();

  expect(box.gitIn(tree.top, 'show', 'HEAD:list', 'HEAD:a b.up')).toBe('ours\ntheirs\nLOUD');
  expect([existsSync(mark), existsSync(box.path('app/docs/a'))]).toEqual([false, true]);
});
