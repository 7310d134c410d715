import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { openBoard } from '../../src/index.js';
import { board, counts, runCommandsWith, states } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { modelServer } from '../support/model-server.js';
import { shell } from '../support/project.js';
import { until } from '../support/sandbox.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

/** A command that logs its name and keeps its brief in `NAME.brief`. */
const step = (name, source, more = {}) => ({
  name,
  goal: name,
  command: shell(`cat > ${name}.brief; log ${name}; ${source}`),
  ...more,
});
const gives = (name, text, more) => step(name, `data "- ${text}"; tag done`, more);
const COPIES = 'cat "$OPENCLAW_DEPENDENCY_FILES" | grep "^- " | tail -1 | sed "s/$/-copy/" >> "$OPENCLAW_DATA_FILE"';
const finish = async (job) => {
  await job.tasks('spawn', 'job');
  return job.tasks('aggregate', 'job');
};

describe('add', () => {
  test('joins a finished project once approved, and only once', async () => {
    const job = board([gives('say', '{{ n }}', { for_each: { n: ['one', 'two'] } })], {
      files: {
        'more/add.yaml': {
          subtasks: [{ name: 'sum', goal: 'Sum', skill: 'harvest', input: '^- (\\w+)', depends_on: ['say'] }],
        },
      },
    });
    await job.run();
    const stored = job.read('workspace/projects/job.json');
    const refused = await job.tasks('add', '--file', 'more/add.yaml');
    expect([refused.code, job.read('workspace/projects/job.json')]).toEqual([3, stored]);
    expect(refused.stderr).toMatch(/^Ready to add to job:\n- sum \(serial, after say-one, say-two\)[^\n]*\n- Expected/);
    const added = await job.tasks('add', '--file', 'more/add.yaml', '--yes');
    const again = await job.tasks('add', '--file', 'more/add.yaml', '--yes');
    expect([added.json.outcome, again.json.outcome, again.json.subtasks]).toEqual([
      'added',
      'known',
      added.json.subtasks,
    ]);
    const result = await job.run();
    expect([result.json.project, counts(result), job.events()]).toEqual(['job', { one: 2, two: 2 }, ['say', 'say']]);
  });

  test('is taken up by the running supervisor, and fans out from an earlier subtask', async () => {
    const job = board([gives('list', 'a'), step('slow', 'gate go; tag done')]);
    const running = job.run();
    await job.event('slow');
    const each = gives('each', 'of-{{ x }}', { for_each: { x: { from: 'list' } } });
    await openBoard({ workspace: job.workspace.root }).add({ subtasks: [each], folder: job.dir, approve: () => true });
    job.write('go', '');
    expect(counts(await running)).toEqual({ a: 1, 'of-a': 1 });
  });

  test('inherits the model, and names what is wrong with a file', async () => {
    const model = await modelServer(() => '- x');
    const job = board([{ name: 'first', model: 'small' }], {
      env: model.env,
      files: {
        'good.yaml': { subtasks: [{ name: 'second', goal: 'More' }] },
        'bad.yaml': { subtasks: [{ name: 'first', goal: 'More', depends_on: ['nobody'] }] },
      },
    });
    await job.plan();
    expect((await job.tasks('add', '--file', 'good.yaml', '--yes')).stderr).toMatch(/second .*model small/);
    expect((await job.tasks('add', '--file', 'bad.yaml', '--yes')).stderr).toMatch(
      /used twice[^$]*no subtask "nobody"/,
    );
  });
});

describe('redo', () => {
  test.each(['>>', '>'])('of a command that writes with %s reruns only what has changed', async (redirect) => {
    const job = board([
      step('a', `echo "- v$OPENCLAW_HOP" ${redirect} "$OPENCLAW_DATA_FILE"; tag done`),
      step('b', `${COPIES}; tag done`, { depends_on: ['a'] }),
      gives('same', 'same', { depends_on: ['b'] }),
      gives('last', 'last', { depends_on: ['same'] }),
    ]);
    await job.run();
    await job.tasks('redo', 'a', 'Use the new version');
    const pending = await job.cli(['tasks', 'aggregate']);
    expect(pending.stdout).toMatch(/^\[Task incomplete\][^$]*v1 ×1[^$]*A redo is pending.*: a\n/);
    expect(counts(await finish(job))).toEqual({ v2: 1, 'v2-copy': 1, same: 1, last: 1 });
    expect(job.events().slice(4)).toEqual(['a', 'b', 'same']);
    expect(job.read('a.brief')).toMatch(/Use the new version[^$]*## The earlier result\n- v1/);
    expect(readdirSync(job.workspace.tasks)).toHaveLength(12);
  });

  test('that fails leaves the earlier result, which stands again once it is closed', async () => {
    const source =
      '[ $OPENCLAW_HOP = 1 ] && { data "- good"; tag done; } || { echo "- half" > "$OPENCLAW_DATA_FILE"; tag blocked; }';
    const job = board([step('a', source), gives('b', 'b', { depends_on: ['a'] })]);
    await job.run();
    await job.tasks('redo', 'a', 'Again');
    const failed = await finish(job);
    expect([failed.json.complete, counts(failed)]).toEqual([false, { good: 1, b: 1 }]);
    const { json } = await job.tasks('query', 'job', 'SELECT name FROM items ORDER BY 1');
    expect(json.rows).toEqual([{ name: 'b' }, { name: 'good' }]);
    expect((await job.tasks('close', 'a')).json.state).toBe('done');
    const kept = await finish(job);
    expect([kept.json.complete, counts(kept), job.events()]).toEqual([true, { good: 1, b: 1 }, ['a', 'b', 'a']]);
  });

  test('outdates a running dependant after its hop, and asks before a delivery', async () => {
    const proof = 'printf "proof: channel=mail; message_id=m1; location=inbox\\n" >> "$OPENCLAW_STATUS_FILE"';
    const job = board([
      gives('a', 'v$OPENCLAW_HOP', { resources: [] }),
      step('post', `tag done; ${proof}`, { depends_on: ['a'], delivery: true }),
      step('b', `${COPIES}; gate go; tag done`, { depends_on: ['a'] }),
    ]);
    const running = job.run();
    await until(() => job.events().includes('b') && job.dataText('b'));
    await openBoard({ workspace: job.workspace.root }).redo({ id: 'a', text: 'Again' });
    await until(() => job.journal('b').some(({ type }) => type === 'outdated'));
    job.write('go', '');
    const result = await running;
    expect([states(result), counts(result)]).toEqual([
      { a: 'done', post: 'need_user', b: 'done' },
      { v2: 1, 'v2-copy': 1 },
    ]);
  });

  test('of a finder regrows its family, and that of a head redoes its members', async () => {
    const job = board([
      step('list', 'data "- a"; [ $OPENCLAW_HOP = 1 ] || data "- b"; tag done'),
      gives('each', 'of-{{ x }}', { for_each: { x: { from: 'list' } } }),
      gives('sum', 'sum', { depends_on: ['each'] }),
    ]);
    await job.run();
    await job.tasks('redo', 'list', 'There are more');
    await finish(job);
    expect(job.events().slice(3)).toEqual(['list', 'each', 'sum']);
    await job.tasks('redo', 'each', 'Look again');
    expect([(await finish(job)).json.complete, job.events().slice(6)]).toEqual([true, ['each', 'each']]);
  });

  test('shows a model only the earlier result of the source that it reads', async () => {
    const model = await modelServer(
      ({ text }) => `- ${/Bird: (\w+)/.exec(text)[1]}${text.includes('Plural') ? 's' : ''}`,
    );
    const job = board([{ name: 'read', skill: 'extract', sources: ['a.md', 'b.md'] }], {
      env: model.env,
      files: { 'a.md': 'Bird: heron', 'b.md': 'Bird: wren' },
    });
    await job.run();
    await job.tasks('redo', 'read', 'Plural');
    expect(counts(await finish(job))).toEqual({ herons: 1, wrens: 1 });
    expect(model.requests.slice(2).map(({ text }) => text.match(/^- (heron|wren)$/gm))).toEqual([
      ['- heron'],
      ['- wren'],
    ]);
  });
});

describe('skip', () => {
  test('lets dependants go on and tells them, is named in the report, and is taken back by a retry', async () => {
    const job = board([
      step('a', '[ -e mended ] && { data "- rest"; tag done; } || { data "- part"; tag blocked; }'),
      gives('b', 'b', { depends_on: ['a'] }),
    ]);
    expect((await job.cli(['tasks', 'run', '--file', 'plan.yaml', '--yes'])).stdout).toMatch(
      /without it: .*tasks skip a_\d+\n/,
    );
    await job.tasks('skip', 'a');
    const { json, code } = await finish(job);
    expect([code, json.complete, json.skipped]).toEqual([0, true, [{ subtask: 'a', source: null }]]);
    expect(job.read(json.output)).toMatch(/skipped by the user.*\n> - a\n/);
    expect(job.read('b.brief')).toMatch(/- part[^$]*The user skipped a,/);
    job.write('mended', '');
    await job.tasks('retry', 'a');
    expect([(await finish(job)).json.skipped, job.events()]).toEqual([[], ['a', 'b', 'a', 'b']]);
  });

  test('of a head reaches its unfinished members, as its retry does', async () => {
    const job = board([
      step('list', 'data "- a"; data "- b"; tag done'),
      step('each', '[ {{ x }} = a -o -e mended ] && tag done || tag blocked', { for_each: { x: { from: 'list' } } }),
      gives('sum', 'sum', { depends_on: ['each'] }),
    ]);
    await job.run();
    await job.tasks('skip', 'each');
    expect(states(await finish(job))).toMatchObject({
      'each-a': 'done',
      'each-b': 'closed',
      each: 'closed',
      sum: 'done',
    });
    job.write('mended', '');
    await job.tasks('retry', 'each');
    expect(states(await finish(job))).toMatchObject({ 'each-b': 'done', each: 'done' });
  });
});

test('in a repository, added work inherits it, a moved branch is merged again, and a skipped one is passed over', async () => {
  const edit = (name, source, more) => ({ name, goal: name, command: shell(`${source}; tag done`), ...more });
  const job = board(
    [edit('a', 'echo "v$OPENCLAW_HOP" > a.txt'), edit('never', 'touch never.txt', { depends_on: ['a'] })],
    {
      plan: { repo: 'code' },
      files: { 'code/x.txt': '', 'add.yaml': [edit('c', 'cp a.txt c.txt', { depends_on: ['never'] })] },
    },
  );
  const git = (...args) =>
    execFileSync('git', ['-C', job.path('code'), '-c', 'user.name=t', '-c', 'user.email=t@t', ...args], {
      encoding: 'utf8',
    });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'x'],
  ])
    git(...args);
  await job.plan();
  await job.tasks('skip', 'never');
  await job.tasks('add', '--file', 'add.yaml', '--yes');
  await job.tasks('spawn', '--yes');
  await job.tasks('redo', 'a', 'Again');
  await job.tasks('spawn');
  const { json } = await job.tasks('merge');
  expect([git('show', `${json.branch}:c.txt`), existsSync(job.path('code/c.txt'))]).toEqual(['v2\n', false]);
});
