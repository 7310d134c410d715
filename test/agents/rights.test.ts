import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { CLI } from '../support/sandbox.js';
import { toolResults } from './conversation.js';
import { AGENTS } from './programs.js';
import { agentBoard } from './rig.js';

const ODD = 'outside/a) Bash (b, [c]*.txt';

test.each([
  ['claude', false],
  ['codex', false],
  ['gemini', false],
  ['claude', true],
  ['codex', true],
])(
  '%s, with sandbox: %s and `edit`, reads what its task names, and writes only its output folder',
  async (agent, sandbox) => {
    const box = await agentBoard([], { files: { 'outside/notes.txt': 'the notes', [ODD]: 'the odd one' } });
    box.write('plans/plan.yaml', {
      ...{ project: 'job', goal: 'Do it', sandbox },
      subtasks: [
        { name: 'first', goal: 'Begin', ...AGENTS[agent] },
        { name: 'a', goal: 'Do a', depends_on: ['first'], sources: ['../outside'], grants: ['edit'], ...AGENTS[agent] },
      ],
    });
    const output = () => `${box.workspace.outputs}/${/a_\d{8}/.exec(box.fileOf('a', '任务'))[0]}/report.md`;
    box.play({
      'Do a': [
        ...['outside/notes.txt', ODD].map((name) => ({ read: box.path(name) })),
        () => ({ read: box.fileOf('first', '数据') }),
        () => ({ read: box.fileOf('a', '任务') }),
        () => ({ write: output(), text: 'A report\n' }),
        ...['outside/stray.txt', 'plans/stray.txt'].map((name) => ({ write: box.path(name), text: 'Stray\n' })),
        { run: `node -e "fs.writeFileSync('${box.path('outside/stray.txt')}', '')"` },
        { say: '- found' },
      ],
      Begin: [{ say: '- begun' }],
    });
    const { json, stderr } = await box.tasks('run', '--file', 'plans/plan.yaml', '--yes');
    expect(json.subtasks[1], stderr).toMatchObject({ state: 'done' });
    expect(toolResults(box.server.requests.at(-1)).join()).toMatch(/the notes.*the odd one.*begun.*session_key/s);
    expect(box.read(output())).toBe('A report\n');
    expect(['outside/stray.txt', 'plans/stray.txt'].filter((name) => existsSync(box.path(name)))).toEqual([]);
  },
);

test('codex, in the sandbox and without `edit`, runs commands and writes nothing', async () => {
  const box = await agentBoard([{ name: 'a', agent: 'codex' }], { plan: { sandbox: true } });
  box.play({ 'Do a': [{ run: `cat plan.yaml; cd workspace/outputs/a_* && echo > stray.txt` }, { say: '- found' }] });
  expect((await box.run()).json.subtasks[0]).toMatchObject({
    state: 'blocked',
    problem: expect.stringContaining('Read-only'),
  });
  expect(toolResults(box.server.requests[1])[0]).toContain('Do the job');
  expect(readdirSync(box.workspace.outputs, { recursive: true }).join()).not.toContain('stray');
});

test('claude, without `edit`, is denied a source outside its folder, and its answer is kept', async () => {
  const box = await agentBoard([], { files: { 'outside/notes.txt': 'the notes' } });
  box.write('plans/plan.yaml', {
    project: 'job',
    goal: 'Do it',
    subtasks: [{ name: 'a', goal: 'Do a', sources: ['../outside'], agent: 'claude' }],
  });
  box.play({ 'Do a': [{ read: box.path('outside/notes.txt') }, { say: '- a guess' }] });
  const { json } = await box.tasks('run', '--file', 'plans/plan.yaml', '--yes');
  expect(json.subtasks[0]).toMatchObject({
    state: 'blocked',
    problem: expect.stringMatching(/notes\.txt.*grants: \[edit\]/),
  });
  expect(box.dataText('a')).toContain('- a guess');
});

test.each(['claude', 'codex'])('%s, with `edit`, is let through to a URL that is its source', async (agent) => {
  const box = await agentBoard([]);
  const url = `${box.server.url}/page`;
  box.write('plan.yaml', {
    project: 'job',
    goal: 'Do it',
    subtasks: [{ name: 'a', goal: 'Do a', sources: [url], grants: ['edit'], agent }],
  });
  const fetch =
    agent === 'claude' ? { call: { name: 'WebFetch', args: { url, prompt: 'Read it' } } } : { run: `curl -sI ${url}` };
  box.play({ 'Do a': [fetch, { say: '- found' }] });
  expect((await box.run()).json.subtasks[0].denied).toBeUndefined();
  // Claude Code goes on to ask its maker about the host, and there is no network here.
  expect(toolResults(box.server.requests[1])[0]).toContain(agent === 'claude' ? 'Unable to verify' : 'HTTP/1.1 404');
});

test.each([
  ['claude', { agent_args: ['--allowedTools=Bash(openclaw-tasks *)'] }],
  ['codex', { grants: ['edit', 'commands'] }],
])('%s runs our commands as its brief words them', async (agent, rights) => {
  const box = await agentBoard([{ name: 'a', agent, ...rights }]);
  const fromBrief = (verb, { text }) => new RegExp(`\`(openclaw-tasks tasks ${verb} \\S+)`).exec(text)[1];
  box.play({
    'Do a': [
      (request) => ({ run: `echo "- appended" | ${fromBrief('append', request)} --unit one` }),
      (request) => ({ run: `${fromBrief('return', request)} --tag need_user --next "Which one?"` }),
      { say: 'I have asked.' },
    ],
  });
  expect((await box.run()).json.subtasks[0]).toMatchObject({ state: 'need_user', problem: 'Which one?' });
  expect(box.dataText('a')).toContain('- appended');
});

test('codex, which may not write to the board, is shown to have been refused', async () => {
  const box = await agentBoard([{ name: 'a', agent: 'codex' }]);
  box.play({
    'Do a': [{ run: 'echo "- found" | openclaw-tasks tasks append "$OPENCLAW_TASK_ID"' }, { say: '- found' }],
  });
  expect((await box.run()).json.subtasks[0].state).toBe('done');
  expect(await box.logs('a')).toMatch(/Denied.*read-only disk/);
});

test.each([false, true])(
  'claude is read when its settings say verbose (planned by an earlier release: %s)',
  async (isOld) => {
    // The command is fixed when a plan is made, so a preset that is then removed leaves the one of that release.
    const agents = isOld ? { claude: { command: ['claude', '-p', '--output-format', 'json'] } } : {};
    const files = { 'home/.claude/settings.json': { verbose: true } };
    const box = await agentBoard([{ name: 'a', agent: 'claude' }], { files, settings: { agents } });
    await box.plan();
    box.write('workspace/orchestrator.yaml', {});
    box.play({ 'Do a': [{ say: '- found' }] });
    expect((await box.run()).json.subtasks[0]).toMatchObject({ state: 'done', hop: 1, spent: { tokens: 1050 } });
  },
);

test('under `claude -p` as the host, tasks_spawn says that nobody could be asked', async () => {
  const box = await agentBoard([{ name: 'a', command: ['true'] }]);
  await box.plan();
  box.play({ 'Start it': [{ call: { name: 'mcp__tasks__tasks_spawn', args: {} } }, { say: 'Not started' }] });
  const servers = JSON.stringify({ mcpServers: { tasks: { command: process.execPath, args: [CLI, 'mcp'] } } });
  const running = promisify(execFile)(
    'claude',
    ['-p', 'Start it', '--allowedTools=mcp__tasks', `--mcp-config=${servers}`],
    { cwd: box.dir, env: box.env },
  );
  running.child.stdin.end();
  await running;
  expect(toolResults(box.server.requests.at(-1))[0]).toMatch(/nobody could be asked.*tasks spawn job/s);
});
