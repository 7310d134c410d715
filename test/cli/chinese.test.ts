import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openBoard } from '../../src/index.js';
import { board } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { hang, modelServer } from '../support/model-server.js';
import { until } from '../support/sandbox.js';
import { emit, metaSkill } from '../support/skills.js';

const NOT_PROSE = [
  // What programs read in the three files: front matter, comments and the Return block's keys.
  /^---\n[\s\S]*?\n---$|<!--.*-->|Subagent( Return)?|^(task_id|tag|next|completed|files_written|proof):( null)?/gm,
  // Commands, flags, paths and addresses.
  /openclaw-tasks( [\w-]+){1,2}|`[^`\n]*`|--[\w-]+|[\w./~:<>%-]*\/[\w./~:<>%-]*|\.md\b/g,
  // Tags, verbs, placeholders and units.
  /\b(autopilot|done|partial|blocked|need_user|answer|retry|skip|close|ID|TEXT|SOURCE|AMOUNT|tokens|KB)\b/g,
  // Names: of a skill and its steps, a program, a variable, and the host's memory and task.
  /\b(extract|list|nothing_found|false|OPENAI_API_KEY|memory|task)\b/g,
];

/** Each line that has English left in it. */
const englishIn = (text) =>
  NOT_PROSE.reduce((rest, allowed) => rest.replace(allowed, ''), text)
    .split('\n')
    .filter((line) => /[a-z]{2}/i.test(line));

test('all that a Chinese project shows is Chinese, whatever befalls it', async () => {
  let isMended = false;
  const server = await modelServer(({ text }) => {
    if (text.includes('故障') && !isMended) return { status: 401, body: { error: { message: '密钥无效' } } };
    if (text.includes('空白') && !isMended) return '';
    return text.includes('缓慢') && !isMended ? hang() : '- 清水寺：值得一去';
  });
  const fields = [{ name: '城市', required: true, prompt: '去哪里？' }];
  const steps = [{ id: 'q', kind: 'user_input', clarify: { fields } }, emit('s', '- 京都', { depends_on: ['q'] })];
  const reads = (name, more) => ({
    name,
    goal: '列出景点',
    skill: 'extract',
    sources: [`${name}.md`],
    resources: [],
    ...more,
  });
  const box = board(
    [
      reads('顺利'),
      reads('故障'),
      reads('空白'),
      reads('缓慢'),
      reads('超支', { sources: ['顺利.md', '超支.md'], parallel: 1, budget: { tokens: 1 } }),
      reads('后续', { depends_on: ['空白'] }),
      { name: '提问', goal: '问清行程', skill: 't', resources: [] },
      { name: '出错', goal: '运行程序', command: ['false'], resources: [] },
    ],
    {
      plan: { project: '京都', goal: '整理京都的景点' },
      settings: { breaker: { limit: 2, network_wait_seconds: 0 } },
      env: { OPENAI_BASE_URL: server.url, OPENCLAW_MODEL: '模型' },
      files: {
        ...Object.fromEntries(
          ['顺利', '故障', '空白', '缓慢', '超支', '后续'].map((name) => [`${name}.md`, `${name}的游记`]),
        ),
        'home/.keep': '',
        'workspace/skills/t/SKILL.md': metaSkill(steps, { name: 't' }),
      },
    },
  );
  const shown = [];
  const keep = ({ code, stdout, stderr }) => {
    const files = readdirSync(box.workspace.tasks).map((name) => box.read(`${box.workspace.tasks}/${name}`));
    shown.push(stderr, stdout, ...files);
    return code;
  };
  const tasks = async (...args) => keep(await cliHere(box, ['tasks', ...args]));

  expect(await tasks('run', '--file', 'plan.yaml')).toBe(3);
  const spawned = box.start(['tasks', 'spawn', '--yes']);
  await until(() => server.requests.some(({ text }) => text.includes('缓慢')));
  expect(await tasks('steer', '缓慢', '简短一些')).toBe(0);
  expect(await tasks('stop', '缓慢')).toBe(0);
  expect(keep(await spawned.ended)).toBe(3);
  const { json } = await cliHere(box, ['tasks', 'status', '--json']);
  expect(json.subtasks.map(({ state }) => state).join(' ')).toBe(
    'done blocked need_user partial partial waiting need_user blocked',
  );
  for (const verb of ['status', 'resume', 'aggregate']) await tasks(verb);
  for (const refused of [
    ['retry', '顺利'],
    ['redo', '故障', '再来'],
    ['steer', '顺利', '再来'],
    ['answer', '提问', ' '],
    ['diff', '顺利'],
    ['close', '没有'],
  ])
    expect(await tasks(...refused)).toBe(2);

  isMended = true;
  for (const act of [
    ['retry', '故障'],
    ['retry', '缓慢'],
    ['retry', '超支', '--budget', '1M'],
    ['skip', '空白'],
    ['close', '出错'],
    ['answer', '提问', '京都'],
    ['redo', '顺利', '再详细些'],
  ])
    expect(await tasks(...act)).toBe(0);
  await tasks('run', '--file', 'plan.yaml');
  shown.push(box.read('workspace/outputs/京都.md'));
  for (const args of [['logs'], ['stop'], ['cleanup', '--recent']]) await tasks(...args);
  // In a process of its own, whose trash is in its own home.
  expect(keep(await box.cli(['tasks', 'cleanup', '--recent', '--yes']))).toBe(0);
  await tasks('status', '京都');
  expect(await tasks('redo', '顺利', '再来')).toBe(2);
  expect([...new Set(shown.flatMap(englishIn))]).toEqual([]);
});

test('on a board of both languages each project speaks its own, also in calls that overlap', async () => {
  const box = board([]);
  const library = openBoard({ workspace: box.workspace.root });
  for (const [name, language] of [
    ['甲', 'zh'],
    ['b', 'en'],
  ])
    await library.plan({
      plan: { project: name, goal: name, language, subtasks: [{ name, goal: name, command: ['true'] }] },
      folder: box.dir,
    });
  await Promise.all(['甲', 'b'].map((id) => library.close({ id })));
  const refusals = ['甲', 'b', 'c'].map((id) => library.steer({ id, text: 'x' }).catch(({ message }) => message));
  expect(await Promise.all(refusals)).toEqual([
    expect.stringContaining('已关闭，因此不能接收留言。'),
    expect.stringContaining('is closed, so it can take no note.'),
    expect.stringContaining('There is no subtask "c".'),
  ]);
  const { stdout } = await cliHere(box, ['tasks', 'logs']);
  expect(stdout).toContain('[甲] 已关闭：已被用户关闭。');
  expect(stdout).toContain('[b] Closed: Closed by the user.');
});
