import { spawnSync } from 'node:child_process';

const MAX_CHARACTERS = 120_000;

const [repository, revision] = process.argv.slice(2);
const git = (...args) => spawnSync('git', ['-C', repository, ...args], { encoding: 'utf8', maxBuffer: 2 ** 28 });

// Outside a repository, `git diff` prints a page about comparing two paths.
const inside = git('rev-parse', '--git-dir');
const result =
  inside.status === 0 ? git('diff', '--no-color', '--no-ext-diff', '--end-of-options', revision, '--') : inside;

if (result.status === 0) {
  const leftOut = result.stdout.length - MAX_CHARACTERS;
  console.log(result.stdout.slice(0, MAX_CHARACTERS));
  if (leftOut > 0) console.log(`[The last ${leftOut} characters of the diff are left out.]`);
} else {
  console.error(result.error?.code === 'ENOENT' ? 'git is not installed.' : (result.error?.message ?? result.stderr));
  process.exitCode = 1;
}
