import * as fs from 'node:fs';
import { beforeEach, expect, test, vi } from 'vitest';
import { appendLines, createFile, removeLeftovers, replaceFile, temporaryIn } from '../../src/system/durable.js';
import { messageOf } from '../../src/system/errors.js';
import { started } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';

vi.mock('node:fs', async (original) => {
  const real = await original();
  const watched = ['writeFileSync', 'fsyncSync', 'fdatasyncSync', 'renameSync', 'linkSync'];
  return { ...real, ...Object.fromEntries(watched.map((name) => [name, vi.fn(real[name])])) };
});
beforeEach(() => void vi.clearAllMocks());

const failOnce = (spy, code) =>
  spy.mockImplementationOnce(() => {
    throw Object.assign(new Error(code), { code, syscall: 'write' });
  });

function callsMade() {
  const calls = Object.entries(fs).flatMap(
    ([name, spy]) => spy?.mock?.invocationCallOrder.map((at) => [at, name]) ?? [],
  );
  return calls.sort(([a], [b]) => a - b).map(([, name]) => name.replace(/(File)?Sync$/, ''));
}

test.each([
  [replaceFile, 'file', 'write fsync rename fsync'],
  [createFile, 'file', 'write fsync link fsync'],
  [appendLines, 'file', 'write fdatasync fsync'],
  [appendLines, 'two/new/file', 'fsync fsync write fdatasync fsync'],
])('%o of %s syncs the file and its folders before it returns', (write, name, calls) => {
  write(sandbox().path(name), 'text');
  expect(callsMade().join(' ')).toBe(calls);
});

test('a file is created once, also where there are no hard links', () => {
  const box = sandbox();
  for (const [text, isCreated] of [
    ['first', true],
    ['second', false],
  ]) {
    failOnce(fs.linkSync, 'EPERM');
    expect([createFile(box.path('fat'), text), createFile(box.path('ext4'), text)]).toEqual([isCreated, isCreated]);
  }
  expect([fs.readdirSync(box.dir), box.read('fat'), box.read('ext4')]).toEqual([['ext4', 'fat'], 'first', 'first']);
});

test.each([
  ['ENOSPC', 'the disk is full. Free some space'],
  ['EROFS', 'is on a read-only disk. Make the disk writable'],
  ['EACCES', "permission denied. Change its permissions or its folder's"],
])('%s names the file and the cure, and keeps what was there', async (code, problem) => {
  const box = sandbox({ file: 'old\n' });
  for (const write of [replaceFile, appendLines]) {
    failOnce(fs.writeFileSync, code);
    const message = await Promise.resolve()
      .then(() => write(box.path('file'), 'new'))
      .catch(messageOf);
    expect(message).toBe(`${box.path('file')}: ${problem}, then run the same command again.`);
  }
  expect([fs.readdirSync(box.dir), box.read('file')]).toEqual([['file'], 'old\n']);
});

test("only a dead process's temporary files are cleared away", async () => {
  const box = sandbox({ '.notes.tmp': '' });
  const gone = started(['true']);
  await gone.ended;
  const own = temporaryIn(box.dir);
  for (const file of [own, own.replace(`-${process.pid}-`, `-${gone.child.pid}-`)]) fs.writeFileSync(file, '');
  removeLeftovers(box.dir);
  expect(fs.readdirSync(box.dir).map(box.path)).toEqual([box.path('.notes.tmp'), own]);
});
