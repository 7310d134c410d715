import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { retry } from '../../src/operations/tasks/intervene.js';
import { board, counts, runCommandsWith, script, states } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { shell } from '../support/project.js';
import { quickBoard } from '../support/quick-board.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

describe('approval', () => {
  test('nothing starts unapproved, and an approval is remembered', async () => {
    const box = board([{ name: 'a', command: script(`log('ran'); tag(hop === 1 ? 'partial' : 'done')`) }]);
    await box.plan();
    for (const args of [['spawn'], ['spawn', '--detach'], ['run', '--file', 'plan.yaml']]) {
      const refused = await box.tasks(...args);
      expect(refused.code).toBe(3);
      expect(refused.stderr).toMatch(/Ready to start the subtasks:\n- a \(serial\): runs .*\nStart\?/s);
      expect(states(refused)).toEqual({ a: 'waiting' });
    }
    expect(box.events()).toEqual([]);
    await box.tasks('spawn', '--yes');
    await box.tasks('retry', 'a');
    expect(states(await box.tasks('spawn'))).toEqual({ a: 'done' });
  });

  test('a task file that was changed is not run, until it is as approved again', async () => {
    const box = board([{ name: 'a', command: script(`log('ran'); tag('done')`) }]);
    await box.plan();
    const file = box.fileOf('a', '任务');
    chmodSync(file, 0o644);
    writeFileSync(file, box.read(file).replace("log('ran')", "log('tampered')"));
    const blocked = await box.tasks('spawn', '--yes');
    expect(blocked.json.subtasks[0]).toMatchObject({
      state: 'blocked',
      hop: 1,
      problem: expect.stringContaining('changed after it was planned'),
    });
    rmSync(file);
    await retry(box.workspace, 'a');
    expect((await box.tasks('spawn')).code).toBe(0);
    expect(box.events()).toEqual(['ran']);
  });
});

describe('autopilot', () => {
  test('seven hops in a row are each followed by the next, through our own commands', async () => {
    const source = `
      log(hop + ' ' + /Next: (.*)/.exec(fs.readFileSync(0, 'utf8'))[1]);
      tasks('append', ['--unit', 'page-' + hop], '- item ' + hop);
      tasks('return', ['--tag', hop < 8 ? 'autopilot' : 'done', '--completed', hop + '/8', '--next', 'page ' + (hop + 1)]);`;
    const box = board([{ name: 'pages', command: script(source) }]);
    const result = await box.run();
    expect(result.code).toBe(0);
    expect(box.events()).toEqual(['1 Start on the goal', ...[2, 3, 4, 5, 6, 7, 8].map((hop) => `${hop} page ${hop}`)]);
    expect(result.json.items).toHaveLength(8);
    expect(result.json.subtasks[0]).toMatchObject({ state: 'done', tag: 'done', completed: 8, total: 8, failures: 0 });
  });

  test('without progress it is a failure, and with endless progress it meets the cap on hops', async () => {
    const box = quickBoard([
      { name: 'idle', resources: [], command: shell('tag autopilot') },
      { name: 'endless', resources: [], budget: { hops: 3 }, command: shell('data "- $OPENCLAW_HOP"; tag autopilot') },
    ]);
    const [idle, endless] = (await box.run()).json.subtasks;
    expect(idle).toMatchObject({ state: 'blocked', hop: 5, problem: 'It returned autopilot without any progress.' });
    expect(endless).toMatchObject({ state: 'partial', hop: 3, problem: "The subtask's budget of 3 hops is used up." });
  });

  test('a subtask that has left the board is closed, not started again', async () => {
    const command = shell('data "- a"; rm -f "$OPENCLAW_TASK_FILE"; tag autopilot');
    const result = await quickBoard([{ name: 'a', command }]).run();
    expect(result.json.subtasks[0]).toMatchObject({
      state: 'closed',
      hop: 1,
      problem: expect.stringContaining('no longer on the board'),
    });
  });
});

describe('the breaker', () => {
  test('a subagent that always fails is started five times, however often spawn is run', async () => {
    const box = board(
      [
        {
          name: 'bad',
          command: script(`log('bad'); if (!fs.existsSync('mended')) throw new Error('no luck'); tag('done')`),
        },
        { name: 'after', depends_on: ['bad'], command: script(`log('after'); tag('done')`) },
        { name: 'apart', command: script(`data('- kept'); tag('done')`) },
      ],
      { plan: { language: 'zh' } },
    );
    const first = await box.run();
    expect([first.code, first.json.complete, counts(first)]).toEqual([3, false, { kept: 1 }]);
    const again = await box.cli(['tasks', 'spawn', '--yes']);
    expect(again.code).toBe(3);
    expect(box.events()).toEqual(Array(5).fill('bad'));
    expect(box.statusText('bad')).toContain('❌ 暂停：连续失败 5 次');
    expect(again.stdout).toMatch(
      /已完成：0\/1.*\n.*原因：.*Error: no luck\n.*tasks retry bad_\d{8}\n.*tasks close bad_\d{8}/,
    );
    expect(box.read(first.json.output)).toMatch(/不完整.*\n> - bad：❌.*\n> - after：⏳/);

    box.write('mended', '');
    await retry(box.workspace, 'bad');
    expect(states(await box.run())).toEqual({ bad: 'done', after: 'done', apart: 'done' });
  });

  test('progress resets the count', async () => {
    const command = shell('[ $OPENCLAW_HOP = 2 ] && data "- one"; [ $OPENCLAW_HOP = 4 ] && tag done');
    const box = quickBoard([{ name: 'a', command }], { settings: { breaker: { limit: 3 } } });
    expect(states(await box.run())).toEqual({ a: 'done' });
    expect(
      box
        .journal('a')
        .filter(({ type }) => type === 'verdict')
        .map(({ failures }) => failures),
    ).toEqual([1, 1, 2, 0]);
  });
});

describe('done is a claim', () => {
  test('a refused one starts a new attempt that is told why, and supersedes the old', async () => {
    const source = `
      const brief = fs.readFileSync(0, 'utf8');
      log(/Done was refused.*/.exec(brief)?.[0] ?? 'first');
      tasks('append', ['--unit', 'all'], hop === 1 ? '- a\\n- A\\n- wrong' : '- a\\n- b\\n- 清水寺');
      tag('done');`;
    const box = quickBoard([
      { name: 'a', command: script(source), acceptance: [{ min_items: 3 }, { contains: '清水寺' }] },
    ]);
    const result = await box.run();
    expect(box.events()).toEqual([
      'first',
      'Done was refused: min_items is 3, and the data has 2 different items. The data does not contain "清水寺".',
    ]);
    expect(counts(result)).toEqual({ a: 1, b: 1, 清水寺: 1 });
  });

  test('a refusal always counts, though each attempt adds data', async () => {
    const command = script(`data('- ' + hop); tag('done', { files_written: '[report.pdf]' })`);
    const acceptance = [{ command: [process.execPath, '-e', 'console.log("2 tests failed"); process.exit(4)'] }];
    const box = quickBoard([{ name: 'a', command, acceptance }], { settings: { breaker: { limit: 2 } } });
    const [view] = (await box.run()).json.subtasks;
    expect(view).toMatchObject({ state: 'blocked', hop: 2, failures: 2 });
    expect(view.problem).toMatch(/report.pdf was named as written and does not exist.*status 4: 2 tests failed/);
    expect(box.statusText('a')).toContain('report.pdf');
  });

  test('a delivery without proof, or that crashed, is never sent again unasked', async () => {
    const box = board([
      { name: 'vague', delivery: true, command: script(`log(name); tag('done', { proof: 'sent' })`) },
      { name: 'crashed', delivery: true, command: script('log(name); process.exit(1)') },
    ]);
    expect(states(await box.run())).toEqual({ vague: 'need_user', crashed: 'need_user' });
    expect((await box.tasks('return', 'vague', '--tag', 'done', '--proof', 'channel=c')).code).toBe(1);
    const proved = await box.tasks(
      'return',
      'vague',
      '--tag',
      'done',
      '--proof',
      'channel=c; message_id=7; location=https://x/7',
    );
    expect(proved.json.state).toBe('done');
    expect(states(await box.run())).toEqual({ vague: 'done', crashed: 'need_user' });
    expect(box.events()).toEqual(['vague', 'crashed']);
  });
});

describe('subtasks that wait on a person', () => {
  test('each tag closes its own subtask, and answer, retry and close move them on', async () => {
    const asks = `const answer = /Answer: (.*)/.exec(fs.readFileSync(0, 'utf8'))?.[1];
      if (answer) { data('- ' + answer); tag('done'); } else tag('need_user', { next: 'Which city?' });`;
    const box = board([
      { name: 'asks', command: script(asks) },
      { name: 'half', command: script(`tag(hop === 1 ? 'partial' : 'done', { completed: hop + '/2' })`) },
      { name: 'walled', command: script(`tag('blocked', { next: 'captcha' })`) },
    ]);
    const first = await box.run();
    expect(first.json.subtasks).toMatchObject([
      { state: 'need_user', tag: 'need_user', next: 'Which city?' },
      { state: 'partial', tag: 'partial', completed: 1, total: 2 },
      { state: 'blocked', tag: 'blocked', problem: 'captcha', failures: 0 },
    ]);
    await box.tasks('answer', 'asks', 'Kyoto');
    await box.tasks('retry', 'half');
    await box.tasks('close', 'walled');
    const second = await box.run();
    expect([second.code, second.json.complete, counts(second)]).toEqual([0, false, { Kyoto: 1 }]);
    expect(states(second)).toEqual({ asks: 'done', half: 'done', walled: 'closed' });
  });

  test('the running supervisor takes up an answer, and closing a subtask ends its subagent', async () => {
    const box = board([
      { name: 'asks', resources: [], command: script(`log('asks ' + hop); tag(hop === 1 ? 'need_user' : 'done')`) },
      { name: 'holds', resources: [], command: script(`log('holds'); await gate('never')`) },
    ]);
    const running = box.startRun();
    await expect.poll(() => running.output.stderr, { timeout: 30_000 }).toContain('Needs you');
    await box.tasks('answer', 'asks', 'go');
    await Promise.all([box.event('asks 2'), box.event('holds')]);
    await box.tasks('close', 'holds');
    expect(states(await running.ended)).toEqual({ asks: 'done', holds: 'closed' });
  });
});
