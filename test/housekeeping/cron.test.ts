import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { nextRun } from '../../src/housekeeping/schedule.js';
import { hasOwnTrash, rig } from '../report/rig.js';

const THEIRS = '# mine\nMAILTO=me\n\n0 5 * * * backup # openclaw-tasks\n';

/** The only `crontab` on the PATH is one that keeps its table in the sandbox. */
function scheduler(files = {}) {
  const box = rig(files);
  const program = `#!${process.execPath}
    const fs = require('node:fs'), table = ${JSON.stringify(box.path('table'))};
    const fail = (text) => { console.error(text); process.exit(1); };
    if (process.argv[2] === '-') fs.writeFileSync(table, fs.readFileSync(0));
    else if (fs.existsSync(table + '.denied')) fail('crontab: permission denied');
    else if (fs.existsSync(table)) process.stdout.write(fs.readFileSync(table));
    else fail('no crontab for me');`;
  chmodSync(box.write('bin/crontab', program), 0o755);
  const cron = (args, env) => box.cli(['cron', ...args, '--json'], { env: { PATH: box.path('bin'), ...env } });
  return { ...box, cron };
}

test('a job is added once, only when approved, and the other entries stay as they are', async () => {
  const box = scheduler({ table: THEIRS });
  expect([(await box.cron(['add'])).code, box.read('table')]).toEqual([3, THEIRS]);
  await box.cron(['add', '--yes', '--cron', '0 1 * * *']);
  const { json } = await box.cron(['add', '--yes'], { TZ: 'Asia/Kolkata' });
  expect(json.next).toMatch(/T19:30:00/);
  expect(box.read('table').replace(THEIRS, '')).toMatch(/^0 \* \* \* \* [^\n]* cron tick [^\n]*\n$/);
  expect((await box.cron(['list'])).json.jobs).toMatchObject([
    { id: json.id, cron: '30 3 * * *', tz: 'Asia/Shanghai' },
  ]);
  expect((await box.cron(['remove', 'abcd1234'])).code).toBe(2);
  expect([(await box.cron(['remove'])).code, box.read('table')]).toEqual([0, THEIRS]);
});

test('an entry that an edit has broken can still be listed and removed', async () => {
  const box = scheduler({ table: `${THEIRS}0 * * * * node 'main.js cron tick # openclaw-tasks:abcd1234\n` });
  expect((await box.cron(['list'])).json.jobs).toMatchObject([{ id: 'abcd1234', next: null }]);
  expect([(await box.cron(['remove', 'abcd1234'])).code, box.read('table')]).toEqual([0, THEIRS]);
});

test('a crontab that cannot be read is not written', async () => {
  const box = scheduler({ table: THEIRS, 'table.denied': '' });
  const { code, stderr } = await box.cron(['add', '--yes']);
  expect([code, stderr, box.read('table')]).toEqual([1, expect.stringContaining('permission denied'), THEIRS]);
});

test('without cron the list is empty, and adding says what to do', async () => {
  const box = scheduler();
  const env = { PATH: box.path('nowhere') };
  expect(await box.cron(['list'], env)).toMatchObject({ code: 0, json: { jobs: [] } });
  expect(await box.cron(['add', '--yes'], env)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Install cron'),
  });
});

test('a time is kept in its own zone, across daylight saving', () => {
  const next = (tz, after, cron = '30 3 * * *') => nextRun({ cron, tz }, new Date(after)).toISOString();
  expect(next('Asia/Shanghai', '2026-04-26T19:30:01Z')).toBe('2026-04-27T19:30:00.000Z');
  expect(next('Europe/Berlin', '2026-03-28T00:00Z')).toBe('2026-03-28T02:30:00.000Z');
  expect(next('Europe/Berlin', '2026-03-29T00:00Z')).toBe('2026-03-29T01:30:00.000Z');
  expect(() => next('Mars/Base', 0)).toThrow('--tz');
  for (const cron of ['daily', '61 3 * * *', '* * * * * *', '0 0 30 2 *'])
    expect(() => next('UTC', 0, cron)).toThrow('--cron');
});

test.skipIf(!hasOwnTrash)(
  'the entry cleans up when a time has passed, once, and keeps and announces its report',
  async () => {
    const dir = "it's a store";
    const announce = [process.execPath, '-e', 'fs.appendFileSync("../told", fs.readFileSync(0))'];
    const box = scheduler({
      [`${dir}/sessions.json`]: {},
      [`${dir}/lost.jsonl`]: '',
      'workspace/orchestrator.yaml': { session_cleanup: { announce } },
    });
    const lost = box.path(`${dir}/lost.jsonl`);
    box.age(10, [lost]);
    await box.cron(['add', '--yes', '--dir', dir, '--language', 'en', '--cron', '0 0 1 1 *']);
    const command = box.read('table').replace(/^(\S+ ){5}/, '');
    const fire = (text) =>
      spawnSync('/bin/sh', ['-c', text], { env: { HOME: box.env.HOME, PATH: '/usr/bin:/bin' } }).status;
    expect([fire(command), existsSync(lost)]).toEqual([0, true]);

    const overdue = command.replace(/--since \S+/, '--since 2020-01-01T00:00:00Z');
    expect([fire(overdue), fire(overdue), Object.keys(box.trashed())]).toEqual([0, 0, [lost]]);
    expect(box.filesIn(box.path('workspace/reports')).map(box.read)).toEqual([box.read('told')]);
    expect(box.read('told')).toContain('Orphan files cleaned up: 1');
  },
);
