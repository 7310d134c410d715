import { expect, test } from 'vitest';
import { identify } from '../../src/system/processes.js';
import { project, shell } from '../support/project.js';

test('a process serves hops until one fails, leaves nothing of one to the next, and goes with the supervisor', async () => {
  const box = await project(
    [
      { name: 'a', command: shell('sleep 600 >/dev/null 2>&1 & echo $! > stray; log "a $PPID"; tag done') },
      { name: 'b', command: shell('log "b $PPID $(cut -d" " -f3 /proc/$(cat stray)/stat | tr -d Z)"; tag done') },
      { name: 'c', command: shell('log "c $PPID"; [ $OPENCLAW_HOP = 2 ] && tag done') },
    ].map((subtask) => ({ ...subtask, resources: ['one'] })),
  );
  expect(await box.supervise()).toMatchObject([{ state: 'done' }, { state: 'done' }, { state: 'done', hop: 2 }]);
  const [a, b, failed, retried] = box.events().map((event) => event.trim().split(' ').slice(1));
  expect([b, failed]).toEqual([a, a]);
  expect(retried).not.toEqual(a);
  expect([a, retried].map(([pid]) => identify(Number(pid)))).toEqual([undefined, undefined]);
});
