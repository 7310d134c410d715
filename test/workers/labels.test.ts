import { expect, test } from 'vitest';
import { renderStatus, status } from '../../src/views/status.js';
import { states } from '../support/board.js';
import { isLinux, processesOf } from '../support/processes.js';
import { addSubtask, shell } from '../support/project.js';
import { lacksRedis, sayIfSkipped } from '../support/redis.js';
import { until } from '../support/sandbox.js';
import { remoteBoard, viewsByName } from './rig.js';

sayIfSkipped('the test of a label whose worker goes away');

test.skipIf(lacksRedis)(
  'a serial subtask whose label goes away leaves the queue, and lets the next subtask go',
  async () => {
    const box = await remoteBoard([
      { name: 'gpu', command: shell('tag done'), labels: ['gpu'], delivery: true },
      { name: 'plain', command: shell('tag done') },
    ]);
    const redis = box.redis.client();
    // A worker that has died, and whose offer has yet to lapse.
    const offer = { slots: 1, labels: ['gpu'], runsCommands: true, skills: [] };
    await redis.multi().set('openclaw:worker:dead', JSON.stringify(offer)).sadd('openclaw:workers', 'dead').exec();
    const statusText = () => renderStatus(box.workspace, status(box.workspace).groups[0]);
    const running = box.startRun();
    await until(async () => (await redis.keys('openclaw:hop:*')).length === 1);
    await redis.del('openclaw:worker:dead');
    await box.addWorker('--allow-commands');
    await until(() => box.statusText('plain').includes('tag: done'));
    expect(viewsByName(box).gpu).toMatchObject({
      state: 'waiting',
      failures: 0,
      problem: 'No worker has the label gpu. Waiting for one. Its hop was taken out of the queue.',
    });
    expect(running.child.exitCode).toBeNull();
    await until(async () => (await redis.keys('openclaw:hop:*')).length === 0);
    // A URL may hold a password.
    if (isLinux) expect(JSON.stringify(processesOf(box))).not.toContain(box.redis.url);
    expect(statusText()).not.toContain('tasks spawn');

    running.child.kill('SIGTERM');
    await running.ended;
    const advice = [statusText(), (await box.cli(['tasks', 'resume'])).stdout];
    for (const text of advice) expect(text).toContain(`tasks spawn job --redis ${box.redis.url}`);
  },
);

test.skipIf(lacksRedis)(
  'a subtask that joins with a new label says what it lacks, and runs once that comes',
  async () => {
    const box = await remoteBoard([{ name: 'first', command: shell('tag done'), labels: ['slow'], resources: [] }]);
    const running = box.startRun();
    await until(() => running.output.stderr.includes('No worker has the label slow'));
    await (await addSubtask(box.workspace, 'job', 'second', { labels: ['gpu'] }))();
    await until(() => viewsByName(box).second.problem === 'No worker has the label gpu. Waiting for one.');
    await box.addWorker('--allow-commands', '--label', 'gpu', '--label', 'slow');
    expect(states(await running.ended)).toEqual({ first: 'done', second: 'done' });
  },
);
