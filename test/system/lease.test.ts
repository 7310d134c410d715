import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { takeOver } from '../../src/supervisor/leases.js';
import { Lease } from '../../src/system/lease.js';
import { identify, isAlive, thisProcess } from '../../src/system/processes.js';
import { programFor, send, started } from '../support/processes.js';
import { sandbox, until } from '../support/sandbox.js';

const leaseIn = (box) => Lease.on(box.workspace, 'test', 'thing');

test('a live owner keeps it, frozen or not, and loses it the moment that it dies', async () => {
  const lease = leaseIn(sandbox());
  const owner = started(['sleep', '600']);
  expect(lease.take(owner.id)).toBe(true);
  send(owner.id, 'SIGSTOP');
  lease.release();
  expect([lease.take(), lease.liveOwner()]).toEqual([false, owner.id]);
  send(owner.id, 'SIGKILL');
  await owner.ended;
  expect([lease.lastOwner(), lease.liveOwner(), lease.take()]).toEqual([owner.id, undefined, true]);
  lease.release(owner.id);
  expect(lease.liveOwner()).toEqual(thisProcess());
});

test('a zombie is dead', async () => {
  const lease = leaseIn(sandbox());
  const { child } = started(['sh', '-c', 'sleep 600 & echo $!; exec sleep 600']);
  const zombie = identify(Number(await once(child.stdout, 'data')));
  lease.take(zombie);
  send(zombie, 'SIGKILL');
  await until(() => !lease.liveOwner());
  expect(lease.take()).toBe(true);
});

test('a reused pid holds nothing, and is sent no signal', async () => {
  const lease = leaseIn(sandbox());
  const { id } = started(['sleep', '600'], { detached: true });
  lease.take({ pid: id.pid, started: id.started.replace(/\d+$/, '1') });
  expect([await takeOver(lease), isAlive(id)]).toEqual([true, true]);
});

test('a file that a power cut left empty holds nothing, and a stray file frees nothing', () => {
  const box = sandbox();
  const lease = leaseIn(box);
  lease.take();
  const [folder] = readdirSync(box.path('workspace/run/leases')).map((name) =>
    box.path(`workspace/run/leases/${name}`),
  );
  writeFileSync(join(folder, '.DS_Store'), '');
  expect(lease.take()).toBe(false);
  for (const name of readdirSync(folder)) writeFileSync(join(folder, name), '');
  expect(lease.take()).toBe(true);
});

test('four processes that keep finding a dead owner never hold it together', async () => {
  const box = sandbox({ count: '0' });
  const argv = programFor(
    box,
    `import fs from 'node:fs';
    import { Lease } from './src/system/lease.js';
    import { workspaceAt } from './src/workspace/paths.js';
    const lease = Lease.on(workspaceAt('workspace'), 'test', 'thing');
    for (let turn = 0; turn < 150; turn++) {
      await lease.briefly('count', () => fs.writeFileSync('count', String(Number(fs.readFileSync('count', 'utf8')) + 1)));
      lease.take({ pid: process.pid, started: 'long ago' });
    }`,
  );
  await Promise.all([1, 2, 3, 4].map(() => started(argv, { cwd: box.dir }).ended));
  expect(box.read('count')).toBe('600');
});

test('a writer that is frozen is named, and never overtaken', async () => {
  const lease = leaseIn(sandbox());
  const { id } = started(['sleep', '600']);
  lease.take(id);
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 20_000));
  await expect(lease.briefly('x.md', expect.unreachable)).rejects.toThrow(`x.md: process ${id.pid} is frozen`);
  clock.mockRestore();
});

test('a short lock whose holder was killed passes on', async () => {
  const box = sandbox();
  const argv = programFor(
    box,
    `import { Lease } from './src/system/lease.js';
    import { workspaceAt } from './src/workspace/paths.js';
    const workspace = workspaceAt('workspace');
    await Lease.on(workspace, 'test', 'thing').briefly('x.md', () => process.kill(process.pid, 'SIGKILL'));`,
  );
  await started(argv, { cwd: box.dir }).ended;
  expect(readdirSync(box.path('workspace/run/leases'))).toHaveLength(1);
  expect(await leaseIn(box).briefly('x.md', () => 'mine')).toBe('mine');
});
