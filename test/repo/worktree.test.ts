import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mergeBranch } from '../../src/repo/merge-branch.js';
import { writeNotes } from '../../src/repo/notes.js';
import { prepareWorktree } from '../../src/repo/prepare.js';
import { Worktree } from '../../src/repo/worktree.js';
import { temporaryIn } from '../../src/system/durable.js';
import { openToolbox } from '../../src/tools/toolbox.js';
import { loadSettings } from '../../src/workspace/settings.js';
import { doing, planned, repository } from './rig.js';

test('a plan says all that is wrong with its repository at once', async () => {
  const box = repository({ 'x.txt': '' });
  box.write('app/new/mod.js', '');
  const subtasks = [
    doing('a', '', { repo: 'nowhere' }),
    doing('b', '', { repo: '.' }),
    doing('c', '', { repo: { base: 'lost' } }),
    doing('d', '', { repo: 'app/new' }),
    doing('e', '', { repo: { setup: 'npm ci' } }),
    doing('f', '', { repo: { setup: ['no-such-program'] } }),
    doing('g', '', { command: ['node', 'app/new/mod.js'] }),
    doing('h', '', { repo: { base: 'HEAD' } }),
  ];
  const { message } = await planned(box, { subtasks }).catch((error) => error);
  for (const words of [
    /\(a\) repo: .*nowhere is not a folder/,
    /\(b\) repo: .* is not in a git checkout/,
    /\(c\) repo: .* has no branch or commit "lost"/,
    /\(d\) repo: .*new is not committed in main/,
    /setup: expected a list of words/,
    /\(f\) repo setup: the program no-such-program is not on the PATH/,
    /\(g\) command: .\/new\/mod.js is not in main/,
    /one plan has one repository and one base/,
  ])
    expect(message).toMatch(words);
});

test("committed files mean the worktree's copies, and a script beside the plan stays where it is", async () => {
  const box = repository({ 'src/a.js': '', 'check.js': '' });
  for (const file of ['app/src/draft.js', 'codemod.js', 'check.js']) box.write(file, '');
  const task = { name: 'a', goal: 'A', command: ['node', 'codemod.js', './', 'app/src/a.js'], sources: 'app/src/*.js' };
  const { project } = await planned(box, { subtasks: [{ ...task, acceptance: { command: ['node', 'check.js'] } }] });
  const [{ command, acceptance, sources, cwd }] = project.subtasks;
  expect(command).toEqual(['node', box.path('codemod.js'), './', './src/a.js']);
  expect(acceptance).toEqual([{ command: ['node', 'check.js'] }]);
  expect(sources.map(({ location }) => location)).toEqual([join(cwd, 'src/a.js'), box.path('app/src/draft.js')]);
});

test('worktrees made at once start from one commit, and what a kill left of one is put right', async () => {
  const box = repository({ 'x.txt': 'old\n' });
  box.git('config', 'user.name', 'Owner');
  box.git('config', 'user.email', 'owner@example.com');
  // One of the user's own, on a disk that is not mounted.
  box.git('worktree', 'add', '-q', box.path('away'));
  rmSync(box.path('away'), { recursive: true });
  const { project } = await planned(box, { subtasks: [...'abcde'].map((name) => doing(name, '')) });
  const placements = project.subtasks.map(({ repo }) => repo);
  const prepare = (placement) => prepareWorktree(box.workspace, placement);
  const [a, b, torn] = await Promise.all(placements.slice(0, 4).map(prepare));

  const record = join(box.root, '.git/worktrees', project.subtasks[2].id);
  for (const name of ['commondir', 'locked', 'index.lock']) writeFileSync(join(record, name), '');
  writeNotes(torn.placement.worktree, { doing: 'make' });
  box.write('app/x.txt', 'later\n');
  box.commit('Go on meanwhile');
  for (const placement of [placements[4], placements[2]]) {
    await prepare(placement);
    expect(readFileSync(join(placement.worktree, 'x.txt'), 'utf8')).toBe('old\n');
  }
  expect(box.git('worktree', 'list').split('\n')).toHaveLength(7);

  writeFileSync(join(a.placement.worktree, 'new.txt'), 'whole\n');
  writeFileSync(join(box.root, '.git/refs/heads', `${a.placement.branch}.lock`), '');
  writeFileSync(temporaryIn(a.placement.worktree), 'half');
  await (await prepare(a.placement)).commit('Add one');
  expect(box.filesIn(a.placement.branch)).toEqual(['new.txt', 'x.txt']);
  expect(box.git('log', '-1', '--format=%an %s', a.placement.branch)).toBe('Owner Add one');

  // A merge that was cut off has written some of its files.
  b.note({ doing: 'merge' });
  writeFileSync(join(b.placement.worktree, 'new.txt'), 'wh');
  await mergeBranch(await Worktree.open(box.workspace, b.placement), a.placement.branch, '--no-ff');
  expect(readFileSync(join(b.placement.worktree, 'new.txt'), 'utf8')).toBe('whole\n');
  expect(box.read(`${b.placement.worktree}.aside/1/new.txt`)).toBe('wh');

  // A test run was killed, and a minute later a person mended a file.
  b.note({ doing: 'run' });
  for (const name of ['coverage.txt', 'x.txt']) writeFileSync(join(b.placement.worktree, name), 'mended\n');
  utimesSync(join(b.placement.worktree, 'x.txt'), new Date(), new Date(Date.now() + 60_000));
  await (await Worktree.open(box.workspace, b.placement)).commit('Mend');
  expect(box.git('show', '--format=', '--name-only', b.placement.branch)).toBe('x.txt');
});

test("a newer release's notes are refused by name, and the worktree is left as it is", async () => {
  const box = repository({ 'x.txt': 'old\n' });
  const { repo } = (await planned(box, { subtasks: [doing('a', '')] })).project.subtasks[0];
  const [notes, work] = [`${repo.worktree}.json`, join(repo.worktree, 'x.txt')];
  const written = '{"version": 2, "doing": "make"}';
  mkdirSync(repo.worktree, { recursive: true });
  for (const file of [notes, work]) writeFileSync(file, written);
  await expect(prepareWorktree(box.workspace, repo)).rejects.toThrow(`${notes}: was written by a newer release`);
  expect([notes, work].map(box.read)).toEqual([written, written]);
});

test("an agent's file tools change the worktree as it is on disk, and nothing else", async () => {
  const box = repository({
    '.gitignore': 'node_modules\n',
    'page.html': '<p>old</p>\n',
    'dos.txt': Buffer.from('caf\xe9\r\none\r\ntwo\r\ntwo\r\n', 'latin1'),
    'run.sh': 'old\n',
  });
  const { project } = await planned(box, { subtasks: [doing('a', ''), doing('b', '')] });
  const [{ worktree }, other] = project.subtasks.map(({ repo }) => repo);
  for (const { repo } of project.subtasks) await prepareWorktree(box.workspace, repo);
  const at = (name) => join(worktree, name);
  const access = { sources: [at('run.sh')], readable: [], cwd: worktree, outputDir: worktree, worktree, grants: [] };
  const { tools } = await openToolbox({ workspace: box.workspace, settings: loadSettings(box.workspace, {}), access });
  const use = (name, args) => tools.get(name).run(args);

  await use('write_file', { path: 'node_modules/x.js', content: 'old' });
  expect((await use('search_files', { pattern: 'old' })).match(/\w+\.\w+(?= offset)/g)).toEqual([
    'page.html',
    'run.sh',
  ]);
  expect(await use('read_file', { path: 'page.html' })).toContain('<p>old</p>');
  expect(await use('list_dir', {})).toMatch(/^\.gitignore /);
  await expect(use('edit_file', { path: 'dos.txt', old: 'two', new: '2' })).rejects.toThrow('holds that text 2 times');
  await use('edit_file', { path: 'dos.txt', old: 'one\ntwo', new: '$&\n2' });
  expect(readFileSync(at('dos.txt'), 'latin1')).toBe('caf\xe9\r\n$&\r\n2\r\ntwo\r\n');
  await use('write_file', { path: 'run.sh', content: 'new\n' });
  await use('move_file', { path: 'run.sh', to: 'bin/run.sh' });
  box.gitIn(worktree, 'add', 'bin');
  expect(box.gitIn(worktree, 'ls-files', '--stage', 'bin')).toMatch(/^100755/);

  symlinkSync(box.root, at('link'));
  for (const path of [
    '.git',
    'link/page.html',
    join(box.root, 'page.html'),
    join(other.worktree, 'page.html'),
    `${worktree}.json`,
    '.',
  ])
    for (const tool of ['write_file', 'delete_file'])
      await expect(use(tool, { path, content: '' })).rejects.toThrow('may not be written');
  await use('delete_file', { path: 'link' });
  expect([at('link'), box.root].map(existsSync)).toEqual([false, true]);
});
