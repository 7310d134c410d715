import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { journalOf } from '../../src/board/events.js';
import { retry } from '../../src/operations/tasks/intervene.js';
import { stop } from '../../src/operations/tasks/stop.js';
import { identify } from '../../src/system/processes.js';
import { board, counts } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { isLinux, processesOf, send } from '../support/processes.js';
import { project, shell } from '../support/project.js';
import { boundByPermissions, CLI, until } from '../support/sandbox.js';
import { emit, metaSkill } from '../support/skills.js';

describe('kills', () => {
  test('a subagent that is killed more often than the breaker allows, with progress in between, finishes', async () => {
    const command = shell('data "- $OPENCLAW_HOP"; [ $OPENCLAW_HOP -lt 4 ] && kill -9 $PPID || tag done');
    const box = await project([{ name: 'a', command }], { settings: { breaker: { limit: 2 } } });
    expect(await box.supervise()).toMatchObject([{ state: 'done', hop: 4 }]);
  });

  test('a result that is written while there is no supervisor is honoured', async () => {
    const box = await project([{ name: 'a', command: shell('log $PPID; gate go; tag done') }]);
    const first = box.startRun();
    const subagent = Number(await box.event(''));
    first.child.kill('SIGKILL');
    await first.ended;
    box.write('go', '');
    await until(() => !identify(subagent));
    expect(await box.supervise()).toMatchObject([{ state: 'done', hop: 1 }]);
  });

  test.runIf(isLinux)("stop ends a dead supervisor's acceptance command and a dead subagent's daemon", async () => {
    const box = await project([
      {
        name: 'a',
        resources: [],
        command: shell('tag done'),
        acceptance: [{ command: shell('log check; sleep 600') }],
      },
      { name: 'b', resources: [], command: shell(`setsid sh -c 'sleep 600 &'; log daemon; sleep 600`) },
    ]);
    const first = box.startRun();
    await Promise.all([box.event('check'), box.event('daemon')]);
    first.child.kill('SIGKILL');
    await first.ended;
    send(box.track('b').lease.liveOwner(), 'SIGKILL');
    expect(processesOf(box).filter(({ command }) => command === 'sleep 600 ').length).toBeGreaterThan(0);
    await stop(box.workspace);
    expect(processesOf(box)).toEqual([]);
  });

  /** Leaves the journal and the status file as a kill just after this record would have. */
  function cutAfter(box, type) {
    const { file } = journalOf(box.subtask('a'));
    const lines = readFileSync(file, 'utf8').split('\n');
    writeFileSync(file, lines.slice(0, lines.findIndex((line) => line.includes(`"type":"${type}"`)) + 1).join('\n'));
    for (const kind of ['status', 'data']) writeFileSync(box.subtask('a').files[kind], '');
  }

  test("an agent's question is still asked after a kill between its call and the Return", async () => {
    const server = await modelServer([{ calls: [{ name: 'return_tag', args: { tag: 'need_user', next: 'May I?' } }] }]);
    const box = await project([{ name: 'a', skill: 'sub-agent' }], { env: server.env });
    await box.run();
    cutAfter(box, 'agent_tool');
    expect((await box.run()).json.subtasks).toMatchObject([{ state: 'need_user', problem: 'May I?', hop: 2 }]);
  });

  test("a delivery's data is kept after a kill between its proof and its unit", async () => {
    const skill = metaSkill([emit('send', '- sent\nproof: channel=c; message_id=1; location=l')]);
    const box = await project([{ name: 'a', skill: 'send', delivery: true }], {
      files: { 'workspace/skills/send/SKILL.md': skill },
    });
    await box.supervise();
    cutAfter(box, 'unit_done');
    await box.supervise();
    await retry(box.workspace, 'a');
    expect([await box.supervise(), box.dataText('a')]).toMatchObject([
      [{ state: 'done' }],
      expect.stringMatching(/- sent/),
    ]);
  });
});

describe('disks', () => {
  const pages = Array.from({ length: 12 }, (_, page) => [`in/${page}.txt`, `item${page} ${'x'.repeat(3000)}`]);
  const harvest = () =>
    board([{ name: 'a', skill: 'harvest', input: 'item\\d+ x+', sources: ['in'] }], {
      files: Object.fromEntries(pages),
    });
  async function expectToResume(box) {
    const before = box.dataText('a');
    expect(Object.values(counts(await box.run()))).toEqual(Array(pages.length).fill(1));
    expect(box.dataText('a').startsWith(before)).toBe(true);
  }
  function runUnder(box, prefix) {
    const argv = [...prefix, process.execPath, CLI, 'tasks', 'run', '--file', 'plan.yaml', '--yes'];
    const { status, stdout, stderr } = spawnSync(argv[0], argv.slice(1), { cwd: box.dir, env: box.env });
    return { status, text: `${stdout}${stderr}` };
  }

  test('a limit on file sizes tears a record, is named, and the same command goes on once it is lifted', async () => {
    const box = harvest();
    const { status, text } = runUnder(box, ['sh', '-c', 'ulimit -f 40; exec "$@"', 'sh']);
    expect([status, text]).toEqual([1, expect.stringMatching(/error: .*\.jsonl: has reached the limit on the size/)]);
    await expectToResume(box);
  });

  test('a full disk, then a read-only one, is named, and the same command goes on once it is mended', async (context) => {
    const box = harvest();
    const { root } = box.workspace;
    const mount = (...args) => spawnSync('mount', [...args, root]).status === 0;
    if (!mount('-t', 'tmpfs', '-o', 'size=64k', 'tmpfs')) context.skip('this user cannot mount a small disk');
    onTestFinished(() => void spawnSync('umount', ['--lazy', root]));
    expect(runUnder(box, []).text).toMatch(/workspace\/\S+: the disk is full\. Free some space/);
    expect(box.dataText('a')).toContain('item0');
    mount('-o', 'remount,ro,size=10m');
    expect(runUnder(box, []).text).toMatch(/workspace\/\S+: is on a read-only disk/);
    expect((await box.tasks('status')).code).toBe(0);
    mount('-o', 'remount,rw');
    await expectToResume(box);
  });

  test('a data file that may not be written blocks its subtask until the next run', async (context) => {
    const prefix = boundByPermissions(context);
    const box = harvest();
    await box.plan();
    const file = box.fileOf('a', '数据');
    chmodSync(file, 0o444);
    expect(runUnder(box, prefix)).toEqual({ status: 3, text: expect.stringContaining(`${file}: permission denied`) });
    chmodSync(file, 0o644);
    await expectToResume(box);
  });
});
