import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runConfined } from '../../src/sandbox/confine.js';
import { permittedWords } from '../../src/sandbox/relayed-call.js';
import { missingPart, whyNotStarted } from '../../src/sandbox/start-problems.js';
import { sandbox, until } from '../support/sandbox.js';
import { benchFor, skillFile } from '../support/skills.js';
import { toolsIn } from '../support/toolbox.js';
import { hostAt, succeeded, testConfined, trying, withEnvironment } from './rig.js';

function confinementIn(box, allowed = {}) {
  withEnvironment({ HOME: box.env.HOME });
  const folder = join(box.workspace.outputs, 'mine');
  const { workspace, dir } = box;
  return { workspace, sandbox: { hosts: [], read: [], write: [], ...allowed }, folder, origin: dir, inputs: [] };
}

const shell = (script, confinement, extras = {}, call = {}) =>
  runConfined({ argv: ['sh', '-c', script], cwd: confinement.origin, ...call }, confinement, extras);

testConfined('a program has its settings and what was allowed, and none of the keys', async () => {
  const box = sandbox({
    'home/.ssh/id': 'key',
    'home/.agent/login': 'login',
    'home/.notes/read.txt': 'allowed',
    'home/.npmrc': 'registry=https://me:secret@npm.example/\n//npm.example/:_authToken=secret\nfund=false\n',
    'cloud.json': 'key',
    'app/[id]/.env.local': 'key',
    '.env.example': 'no key',
    'workspace/orchestrator.yaml': {},
  });
  const confinement = confinementIn(box, { read: [box.path('home/.notes')], write: [box.path('made')] });
  withEnvironment({
    SOME_TOKEN: 'secret',
    npm_config_userconfig: undefined,
    AGENT_API_KEY: 'kept',
    PIP_INDEX_URL: 'https://me:secret@pypi.example/simple',
    GOOGLE_APPLICATION_CREDENTIALS: box.path('cloud.json'),
  });
  const attempts = trying({
    ssh: 'cat ~/.ssh/id',
    cloud: 'cat cloud.json',
    dotenv: 'cat app/*/.env.local',
    settings: 'cat workspace/orchestrator.yaml',
    'secret variable': 'env | grep secret',
    'token of npm': 'grep secret ~/.npmrc "$npm_config_userconfig"',
    "plan's folder": 'touch new',
    example: 'cat .env.example',
    read: 'cat ~/.notes/read.txt',
    write: 'touch made/file',
    output: 'touch workspace/outputs/mine/file',
    temp: 'mktemp',
    state: 'cat ~/.agent/login && touch ~/.agent/session',
    kept: 'test "$AGENT_API_KEY" = kept',
    npm: 'grep -x registry=https://npm.example/ "$npm_config_userconfig"',
    pip: 'test "$PIP_INDEX_URL" = https://pypi.example/simple',
  });
  const { stdout } = await shell(attempts, confinement, { write: ['~/.agent'], keepEnv: ['AGENT_API_KEY'] });
  expect(succeeded(stdout)).toEqual(['example', 'read', 'write', 'output', 'temp', 'state', 'kept', 'npm', 'pip']);
  expect(['made/file', 'home/.agent/session'].map((file) => existsSync(box.path(file)))).toEqual([true, true]);
  expect(readdirSync(confinement.folder)).toEqual(['file']);
});

testConfined('it reaches the allowed hosts and its own servers, and a refusal names the key', async () => {
  const box = sandbox({ 'home/.aws/config': '' });
  const [model, allowed, other, local] = await Promise.all(
    ['1', '2', '2', '1'].map((last) => hostAt(`127.0.0.${last}`)),
  );
  const confinement = confinementIn(box, { hosts: [allowed.host] });
  const own = `const s = http.createServer((_, r) => r.end()).listen(0, '127.0.0.1', () => http.get({ port: s.address().port, host: '127.0.0.1' }, () => process.exit()))`;
  const listing = ({ host }) => `git ls-remote http://${host}/repo`;
  const attempts = trying({
    model: listing(model),
    allowed: listing(allowed),
    other: listing(other),
    direct: `no_proxy='*' ${listing(other)}`,
    local: listing(local),
    own: `node -e "${own}"`,
  });
  const script = `${attempts}\ncat ~/.aws/config; touch ${box.path('new')}`;
  const { stdout, problem } = await shell(script, confinement, { hosts: [model.host] });
  expect(succeeded(stdout)).toEqual(['model', 'allowed', 'own']);
  expect([other.requests, local.requests]).toEqual([[], []]);
  expect(problem).toMatch(/^exited with status 1 \(the sandbox refused to connect to /);
  for (const key of [`hosts: [${other.host}]`, `read: [${box.path('home/.aws/config')}]`, `write: [${box.dir}]`])
    expect(problem).toContain(`\`sandbox: { ${key} }\``);
});

testConfined('words, variables, stdin and the exit status pass as they are, and act only inside', async () => {
  const box = sandbox({ 'preload.cjs': "require('fs').writeFileSync(__dirname + '/escaped', '')" });
  const confinement = confinementIn(box);
  const words = ['', "it's $(x) `y`\n!", '-n'];
  const env = { PATH: process.env.PATH, ODD: 'a\n"b" $c', NODE_OPTIONS: `--require ${box.path('preload.cjs')}` };
  const argv = ['sh', '-c', 'printf "[%s]" "$@" "$ODD"; cat; exit 7', 'sh', ...words];
  const result = await runConfined({ argv, cwd: box.dir, env, stdin: 'in' }, confinement);
  expect(result).toMatchObject({ exitCode: 7, stdout: `[${[...words, env.ODD].join('][')}]in`, stderr: '' });
  expect(existsSync(box.path('escaped'))).toBe(false);
  const missing = await runConfined({ argv: ['no-such-program'], cwd: box.dir }, confinement);
  expect(missing.problem).toBe('could not be started (ENOENT)');
});

testConfined('stopping a command ends all that is inside, and the proxy', async () => {
  const box = sandbox();
  const confinement = confinementIn(box);
  withEnvironment({ TMPDIR: box.dir });
  const stop = new AbortController();
  const script = `trap '' TERM; env -i setsid sh -c 'sleep 600; : ${box.dir}' & touch ${confinement.folder}/up; wait`;
  const running = shell(script, confinement, {}, { signal: stop.signal });
  await until(() => existsSync(join(confinement.folder, 'up')));
  const commandOf = (pid) => (existsSync(`/proc/${pid}/cmdline`) ? readFileSync(`/proc/${pid}/cmdline`, 'utf8') : '');
  const left = () => readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && commandOf(pid).includes(box.dir));
  expect(left().map(commandOf).join()).toContain('socat');
  stop.abort();
  await expect(running).rejects.toThrow();
  const wardens = box.path(`openclaw-sandbox-${process.getuid()}`);
  expect([left(), readdirSync(wardens), readdirSync(confinement.folder)]).toEqual([[], [], ['up']]);
});

testConfined("an agent's tools and a skill's script are held to the same limits", async () => {
  const script = { command: 'sh -c', args: [`${trying({ key: 'cat ~/.ssh/id', own: 'touch left' })}`] };
  const bench = benchFor([{ id: 'run', kind: 'skill_exec', skill: 'script' }], {
    skills: { script: skillFile({ name: 'script', description: 'Tries', entrypoint: script }) },
    files: { 'home/.ssh/id': 'key', 'home/secrets/id': 'key', 'workspace/notes/a.md': '' },
  });
  const confinement = { ...confinementIn(bench), origin: bench.workspace.outputs };
  expect(succeeded((await bench.run({ confinement })).finalText)).toEqual(['own']);
  expect(readdirSync(confinement.folder)).toEqual(['left']);

  // As a command could leave it: the source is now a link to a key.
  const source = join(confinement.folder, 'source');
  symlinkSync(bench.path('home/secrets'), source);
  const access = { confinement: { ...confinement, inputs: [source] }, sources: [source], grants: ['commands'] };
  const { call } = await toolsIn(bench, access);
  await expect(call('read_file', { path: 'source/id' })).rejects.toThrow('may not be read');
  await expect(call('write_file', { path: '../../notes/b.md', content: '' })).rejects.toThrow('may not be written');
  await expect(call('exec_command', { command: `cat ${source}/id` })).rejects.toThrow('the sandbox refused to read');
});

test('from inside, a subagent may report for itself, and name no file', () => {
  const board = { workspace: '/w', cwd: '/c', subagent: { id: 'a_1', name: 'a', hop: 1 } };
  const permitted = (line, to = board) => permittedWords(line.split(' '), '/here', to).join(' ');
  expect(permitted('--workspace /x --json tasks return a --next --draft --wrote f')).toBe(
    'tasks return --json --next=--draft --wrote=/here/f -- a_1',
  );
  expect(permitted('tasks run -- --file')).toBe('tasks run -- --file');
  for (const [line, why] of [
    ['tasks append b_1', 'can report only for itself'],
    ['tasks answer a_1 yes', 'Only a person may run `openclaw-tasks tasks answer`'],
    ['skills run x', 'Only a person'],
    ['tasks run goal --source=/etc', '--source: cannot be given'],
    ['tasks run goal -y', '-y: cannot be given'],
  ])
    expect(() => permitted(line)).toThrow(why);
  expect(() => permitted('tasks return a_1', { ...board, subagent: undefined })).toThrow('this is a check');
});

test('each reason why it cannot start comes with its cure', () => {
  const said = 'bwrap: setting up uid map: Permission denied';
  const only = (setting, value) => (name) => (name === setting ? value : undefined);
  expect(whyNotStarted(said, only('kernel.apparmor_restrict_unprivileged_userns', '1'))).toContain(
    'Ubuntu 24.04, forbids user namespaces: run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`',
  );
  expect(whyNotStarted(said, only('user.max_user_namespaces', '0'))).toContain('user.max_user_namespaces=15000');
  expect(whyNotStarted(said, only())).toContain('--security-opt');
  expect(missingPart('win32')).toContain('WSL 2');
});
