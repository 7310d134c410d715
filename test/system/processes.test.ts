import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { endOrphans, endProcessTree, identify, isAlive } from '../../src/system/processes.js';
import { runProgram } from '../../src/system/programs.js';
import { isLinux, send, started } from '../support/processes.js';
import { sandbox, until } from '../support/sandbox.js';

/** A group leader, and the child whose pid it prints. */
async function family(source) {
  const leader = started(['sh', '-c', source], { detached: true });
  const child = identify(Number(await once(leader.child.stdout, 'data')));
  onTestFinished(() => void send(child, 'SIGKILL'));
  return { leader, child };
}

test('a tree that is frozen and ignores SIGTERM is ended', async () => {
  const { leader, child } = await family(`trap '' TERM; sleep 600 & echo $!; wait`);
  send(leader.id, 'SIGSTOP');
  await endProcessTree(leader.id, 50);
  expect([leader.id, child].map(isAlive)).toEqual([false, false]);
});

test('the group of a leader that has just died is ended', async () => {
  const { leader, child } = await family('env -i sleep 600 & echo $!; wait');
  send(leader.id, 'SIGKILL');
  await leader.ended;
  await endProcessTree(leader.id, 0);
  expect(isAlive(child)).toBe(false);
});

test('a process that reuses the pid is sent nothing, nor is its group', async () => {
  const { leader, child } = await family('sleep 600 & echo $!; wait');
  await endProcessTree({ ...leader.id, started: leader.id.started.replace(/\d+$/, '1') }, 0);
  expect([leader.id, child].map(isAlive)).toEqual([true, true]);
});

test('a program that prints without end is cut off', async () => {
  const { problem } = await runProgram({ argv: ['yes'], cwd: '.' });
  expect(problem).toBe('printed more than 16 MB');
});

describe.runIf(isLinux)('on Linux', () => {
  test("a stranger's group that has the number of a long dead leader is left alone", async () => {
    const { leader, child } = await family('sleep 600 & echo $!; wait');
    send(leader.id, 'SIGKILL');
    await leader.ended;
    await endOrphans({ ...leader.id, started: leader.id.started.replace(/\d+$/, '1') });
    expect(isAlive(child)).toBe(true);
  });

  test("stopping a program ends its daemon, and no other program's", async () => {
    const box = sandbox({ a: '', b: '' });
    const [a, b] = ['a', 'b'].map((name) => {
      const stopper = new AbortController();
      const argv = ['sh', '-c', `pid=$(setsid sh -c 'sleep 600 >/dev/null & echo $!'); echo $pid > ${name}; sleep 600`];
      const running = runProgram({ argv, cwd: box.dir, env: { PATH: process.env.PATH }, signal: stopper.signal });
      return () => Promise.allSettled([running, stopper.abort()]);
    });
    await until(() => box.read('a') && box.read('b'));
    const daemons = ['a', 'b'].map((name) => identify(Number(box.read(name))));
    await a();
    expect(daemons.map(isAlive)).toEqual([false, true]);
    await b();
    expect(daemons.map(isAlive)).toEqual([false, false]);
  });
});
