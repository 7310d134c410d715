import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.js';
import { fault, toolsIn } from '../../support/toolbox.js';

const unreadable = fault('permanent', 'may not be read');
const unwritable = fault('permanent', 'may not be written');

const NOT_OURS = [
  'outside.txt',
  'workspace-2/notes/a.md',
  ...['tasks/other_20260101_数据.md', 'projects/p.json', 'journals/j.jsonl', 'run/leases/l.json', 'skills/s/SKILL.md']
    .concat('Skills/s/SKILL.md', 'extra/skills/s/SKILL.md', '.agents/skills/s/SKILL.md', 'site/.git/config')
    .concat('AGENTS.md', 'MEMORY.md', 'hooks/h/handler.ts')
    .map((name) => `workspace/${name}`),
];

const fullWorkspace = () =>
  sandbox({
    ...Object.fromEntries(NOT_OURS.map((name) => [name, 'private'])),
    'workspace/orchestrator.yaml': 'skill_dirs: [extra/skills] # private',
    'workspace/notes/open.md': 'open',
  });

test.each([...NOT_OURS, 'workspace/orchestrator.yaml'])(
  '%s is neither read nor written, nor through a link',
  async (name) => {
    const box = fullWorkspace();
    const link = box.path('workspace/notes/link');
    symlinkSync(box.path(name), link);
    const { call } = await toolsIn(box);
    for (const path of [box.path(name), `../../../${name}`, link]) {
      await expect(call('read_file', { path })).rejects.toMatchObject(unreadable);
      await expect(call('write_file', { path, content: 'x' })).rejects.toMatchObject(unwritable);
    }
    expect(await call('search_files', { pattern: 'private' })).toBe('No matches.');
    expect(box.read(name)).toContain('private');
  },
);

test('a file that is not there yet is judged by where it would be', async () => {
  const box = fullWorkspace();
  const notes = box.path('workspace/notes');
  symlinkSync('../../new.txt', join(notes, 'dangling'));
  symlinkSync('../skills', join(notes, 'folder'));
  const { call } = await toolsIn(box);
  for (const path of ['dangling', 'folder/new/SKILL.md', '../SOUL.md']) {
    await expect(call('write_file', { path: join(notes, path), content: 'x' })).rejects.toMatchObject(unwritable);
  }
  expect(['new.txt', 'workspace/skills/new', 'workspace/SOUL.md'].filter((name) => existsSync(box.path(name)))).toEqual(
    [],
  );
});

test("one of OpenClaw's files cannot be made as a folder either", async () => {
  const box = sandbox();
  const { call } = await toolsIn(box);
  for (const name of ['AGENTS.md', 'orchestrator.yaml']) {
    const path = box.path(`workspace/${name}/a.txt`);
    await expect(call('write_file', { path, content: 'x' })).rejects.toMatchObject(unwritable);
  }
});

test('loops of links are reported when named, and passed over in a search', async () => {
  const box = fullWorkspace();
  const notes = box.path('workspace/notes');
  symlinkSync('loop', join(notes, 'loop'));
  symlinkSync('missing/../odd', join(notes, 'odd'));
  symlinkSync('.', join(notes, 'again'));
  const { call } = await toolsIn(box);
  for (const path of ['notes/loop', 'notes/odd']) {
    await expect(call('read_file', { path })).rejects.toMatchObject(fault('permanent', 'ELOOP'));
  }
  expect(await call('search_files', { pattern: 'open' })).toBe(`${notes}/open.md offset=0: open`);
});

test('a skill writes in a folder of the workspace, and a relative path goes to the output folder', async () => {
  const box = sandbox();
  const { call, outputDir } = await toolsIn(box);
  await call('write_file', { path: box.path('workspace/arxiv-daily/today/a.md'), content: 'A' });
  expect(await call('write_file', { path: 'sub/b.md', content: '寺' })).toBe(`Wrote 3 bytes to ${outputDir}/sub/b.md`);
  expect(box.read('workspace/arxiv-daily/today/a.md')).toBe('A');
  expect(box.read('workspace/outputs/mine/sub/b.md')).toBe('寺');
});

test('a workspace reached through a link keeps its rules', async () => {
  const box = sandbox({ 'real/tasks/t.md': 'private', 'real/notes/a.md': 'A' });
  symlinkSync(box.path('real'), box.workspace.root);
  const { call } = await toolsIn(box);
  expect(await call('read_file', { path: box.path('workspace/notes/a.md') })).toBe('A');
  await expect(call('read_file', { path: box.path('real/tasks/t.md') })).rejects.toMatchObject(unreadable);
});

test("inputs, memory and another project's outputs are read and not changed", async () => {
  const names = ['tasks/dep_数据.md', 'notes/given.md', 'memory/2026-01-01.md', 'outputs/p.md', 'outputs/p/a.md'];
  const box = sandbox({ 'workspace/projects/p.json': {} });
  const paths = names.map((name) => box.write(`workspace/${name}`, 'kept'));
  const { call } = await toolsIn(box, { readable: paths.slice(0, 2) });
  for (const path of paths) {
    await expect(call('write_file', { path, content: 'x' })).rejects.toMatchObject(unwritable);
    expect(await call('read_file', { path })).toBe('kept');
  }
  await call('write_file', { path: box.path('workspace/outputs/paper.md'), content: 'free' });
  expect(box.read('workspace/outputs/paper.md')).toBe('free');
});

test('with sources, only they, the given files and its own output are read', async () => {
  const box = sandbox({
    'guides/a.md': 'A',
    'guides/b.md': 'B',
    'workspace/outputs/p.md': 'P',
    'workspace/memory/m.md': 'M',
  });
  const spill = box.path('workspace/run/spill/mine');
  const { call } = await toolsIn(box, { sources: [box.path('guides/a.md')], readable: [spill] });
  mkdirSync(spill, { recursive: true });
  box.write('workspace/run/spill/mine/1.txt', 'S');
  await call('write_file', { path: 'o.md', content: 'O' });
  expect((await call('search_files', { pattern: '.' })).match(/.$/gm)).toEqual(['A', 'S', 'O']);
  for (const name of ['guides/b.md', 'workspace/outputs/p.md', 'workspace/memory/m.md']) {
    await expect(call('read_file', { path: box.path(name) })).rejects.toMatchObject(unreadable);
  }
});

test('a source folder that holds the workspace does not open the board, and is not written', async () => {
  const box = fullWorkspace();
  const { call } = await toolsIn(box, { sources: [box.dir] });
  expect(await call('read_file', { path: 'outside.txt' })).toBe('private');
  for (const name of ['projects/p.json', 'AGENTS.md', 'orchestrator.yaml']) {
    await expect(call('read_file', { path: box.path(`workspace/${name}`) })).rejects.toMatchObject(unreadable);
  }
  const path = box.path('workspace/notes/open.md');
  await expect(call('write_file', { path, content: 'x' })).rejects.toMatchObject(unwritable);
  expect(await call('write_file', { path: 'o.md', content: 'O' })).toContain('Wrote');
});
