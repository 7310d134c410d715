import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { editClaudeHooks } from '../../src/hosts/claude-settings.js';
import { editCodexServers } from '../../src/hosts/codex-config.js';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { CLI, sandbox } from '../support/sandbox.js';

describe('setup claude', () => {
  const theirs = { matcher: 'startup', hooks: [{ type: 'command', command: 'echo hello' }] };

  test("shows its changes, makes them once approved, and keeps the user's settings", async () => {
    const box = sandbox({
      'dotfiles/claude.json': { numStartups: 3, mcpServers: { other: { command: 'x' } } },
      'home/.claude/settings.json': { model: 'opus', hooks: { SessionStart: [theirs] } },
      'chat.jsonl': { role: 'user', content: 'List the temples' },
    });
    symlinkSync(box.path('dotfiles/claude.json'), box.path('home/.claude.json'));
    chmodSync(box.path('dotfiles/claude.json'), 0o600);
    const setup = (...flags) => box.cli(['setup', 'claude', '--workspace', "it's here", ...flags]);
    const skill = box.path('home/.claude/skills/openclaw-tasks/SKILL.md');
    const files = () => ['home/.claude.json', 'home/.claude/settings.json'].map(box.read);

    const before = files();
    expect(await setup()).toMatchObject({ code: 3, stdout: expect.stringContaining(`Create ${skill}`) });
    expect([...files(), existsSync(skill)]).toEqual([...before, false]);

    expect((await setup('--yes')).code).toBe(0);
    const after = files();
    const [config, settings] = after.map((text) => JSON.parse(text));
    const ours = { type: 'stdio', command: process.execPath, args: [CLI, '--workspace', box.path("it's here"), 'mcp'] };
    expect(config).toEqual({ numStartups: 3, mcpServers: { other: { command: 'x' }, 'openclaw-tasks': ours } });
    expect(settings).toMatchObject({ model: 'opus', hooks: { SessionStart: [theirs, { matcher: 'compact' }] } });
    expect(lstatSync(box.path('home/.claude.json')).isSymbolicLink()).toBe(true);
    expect(statSync(box.path('home/.claude.json')).mode & 0o777).toBe(0o600);
    expect((await setup('--json')).json.outcome).toBe('unchanged');
    expect(files()).toEqual(after);

    const shell = (command, input) => execFileSync('sh', ['-c', command], { env: box.env, input, encoding: 'utf8' });
    const event = { hook_event_name: 'PreCompact', session_id: 's', transcript_path: box.path('chat.jsonl') };
    shell(settings.hooks.PreCompact[0].hooks[0].command, JSON.stringify(event));
    expect(shell(/^ {4}(.+ tasks) STEP$/m.exec(box.read(skill))[1].concat(' resume'))).toContain('List the temples');
  });

  test('moves its hooks when we have moved', () => {
    const hook = (folder) => `node ${folder}/main.js --workspace /w claude-hook`;
    expect(editClaudeHooks(editClaudeHooks('', '', hook('/old')), '', hook('/new'))).toBe(
      editClaudeHooks('', '', hook('/new')),
    );
  });

  test('writes nothing if any file is broken', async () => {
    const box = sandbox({ 'moved/settings.json': '{"hooks": ' });
    const result = await box.cli(['setup', 'claude-code', '--yes'], { env: { CLAUDE_CONFIG_DIR: box.path('moved') } });
    expect(result).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('moved/settings.json: is not valid JSON'),
    });
    expect(['moved/skills', 'moved/.claude.json'].map(box.path).filter(existsSync)).toEqual([]);
  });
});

describe("Codex's config", () => {
  const edit = (text, folder = '/w') =>
    editCodexServers(text, 'config.toml', { server: ['node', folder], variables: ['OPENAI_API_KEY'] });
  const theirs = '# Mine\nmodel = "o5"  # fast\n\n[mcp_servers.other]\ncommand = "x"\n';

  test('gains one table, and keeps its comments', () => {
    const edited = edit(theirs);
    expect(edited.startsWith(theirs)).toBe(true);
    expect(parse(edited).mcp_servers['openclaw-tasks']).toEqual({
      command: 'node',
      args: ['/w'],
      env_vars: ['OPENAI_API_KEY'],
    });
    expect(edit(edited)).toBe(edited);
  });

  test('keeps what the user added to our table, and what follows it', () => {
    const text = `${edit(theirs)}tool_timeout_sec = 600\n[mcp_servers.openclaw-tasks.env]\nA = "b"\n# Next\n[tui]\nx = 1\n`;
    const edited = edit(text, '/new');
    expect(edited).toContain('# Next\n[tui]\nx = 1\n');
    expect(parse(edited).mcp_servers['openclaw-tasks']).toMatchObject({
      args: ['/new'],
      tool_timeout_sec: 600,
      env: { A: 'b' },
    });
  });

  test('is refused where an edit would break it', () => {
    expect(() => edit('mcp_servers = { other = { command = "x" } }\n')).toThrow('Add this by hand');
    expect(() => edit('a = 1\nmodel = \n')).toThrow('config.toml: line 2');
  });
});

test.each([
  ['codex', ['.agents/skills/openclaw-tasks/SKILL.md', '.codex/config.toml']],
  ['openclaw', ['.openclaw/skills/openclaw-tasks/SKILL.md']],
  ['pi', ['.pi/agent/skills/openclaw-tasks/SKILL.md']],
])("setup %s writes its own files, and never OpenClaw's config", async (host, written) => {
  const box = sandbox({ 'home/.openclaw/openclaw.json': '{ /* theirs */ }' });
  const { json } = await box.cli(['setup', host, '--yes', '--json']);
  const files = written.map((file) => box.path(`home/${file}`));
  expect(json.changes.map(({ file }) => file)).toEqual(files);
  expect(files.filter(existsSync)).toEqual(files);
  expect(box.read('home/.openclaw/openclaw.json')).toBe('{ /* theirs */ }');
});

test("the manual's install line gives openclaw-tasks, and leaves OpenClaw's command alone", () => {
  const page = readFileSync(join(PACKAGE_ROOT, 'docs/reference/hosts.md'), 'utf8');
  const line = /^npm install --prefix .+$/m.exec(page)[0];
  const { name, version, type, bin } = JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8'));
  // A checkout that is built already, so that nothing is fetched and the other tests keep their dist.
  const box = sandbox({
    'prefix/bin/openclaw': '#!/bin/sh\necho the real one\n',
    'checkout/package.json': { name, version, type, bin },
  });
  chmodSync(box.path('prefix/bin/openclaw'), 0o755);
  symlinkSync(join(PACKAGE_ROOT, 'dist'), box.path('checkout/dist'));
  const PATH = [box.path('prefix/bin'), box.env.PATH].join(delimiter);
  const npm = {
    npm_config_prefix: box.path('prefix'),
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
  };
  const shell = (command) => execFileSync('sh', ['-c', command], { cwd: box.dir, env: { ...box.env, ...npm, PATH } });
  shell(line.replace('SOURCE', './checkout'));
  expect(String(shell('openclaw; openclaw-tasks --version'))).toBe(`the real one\n${version}\n`);
});
