import { chmodSync, symlinkSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { findProgram } from '../../src/system/programs.js';
import { board, counts, script } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { quickBoard } from '../support/quick-board.js';
import { CLI } from '../support/sandbox.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

/** A board whose PATH has a program of this name, which logs its arguments and prints these documents. */
function withProgram(name, documents, subtask = {}, options = {}) {
  const box = quickBoard([{ name: 'a', agent: name, ...subtask }], options);
  const lines = documents.map((document) => JSON.stringify(document)).join('\n');
  chmodSync(
    box.write(`bin/${name}`, `#!/bin/sh\necho "$*" >> events\ncat > brief\ncat <<'END'\n${lines}\nEND\n`),
    0o755,
  );
  box.env.PATH = `${box.path('bin')}:${box.env.PATH}`;
  return box;
}

const custom = (source, subtask = {}) =>
  quickBoard([{ name: 'a', agent: 'mine', ...subtask }], {
    settings: { agents: { mine: { command: script(source) } } },
  });
const claudeSays = (fields) => ({
  type: 'result',
  is_error: false,
  total_cost_usd: 0.25,
  modelUsage: { m: { inputTokens: 10, cacheReadInputTokens: 90, outputTokens: 5 } },
  ...fields,
});

describe('the presets, on output in their documented shapes', () => {
  test.each([
    [
      'claude',
      [claudeSays({ result: '- found' })],
      '-p --output-format stream-json --verbose --include-partial-messages --model m --extra --max-budget-usd 2.00',
      0.25,
    ],
    [
      'codex',
      [
        { type: 'item.completed', item: { type: 'agent_message', text: 'I will look.' } },
        { type: 'item.completed', item: { type: 'agent_message', text: '- found' } },
        { type: 'turn.completed', usage: { input_tokens: 100, output_tokens: 5 } },
      ],
      'exec --json --skip-git-repo-check --config=allow_login_shell=false --model m --extra',
      0,
    ],
    [
      'openclaw',
      [{ ok: true, final: '- found', usage: { input: 10, cacheRead: 90, output: 5 }, costUsd: 0.5 }],
      'agent exec --message-file - --json --timeout 0 --model m --extra',
      0.5,
    ],
  ])("%s's answer is saved, and its usage is counted", async (name, documents, args, cost) => {
    const box = withProgram(name, documents, {
      model: 'm',
      agent_args: ['--extra'],
      budget: { cost: 2 },
      resources: ['db'],
      acceptance: [{ contains: 'found' }],
    });
    const result = await box.run();
    expect(result.question).toMatch(new RegExp(`runs ${name} .* --extra`));
    expect([counts(result), box.events()]).toEqual([{ found: 1 }, [args]]);
    expect(result.json.subtasks[0]).toMatchObject({ state: 'done', completed: 1, spent: { tokens: 105, cost } });
    for (const words of [
      'Do a',
      'db: exclusive',
      'Contains "found"',
      'How to report',
      ...Object.values(result.json.subtasks[0].files),
    ]) {
      expect(box.read('brief')).toContain(words);
    }
  });

  test.each([
    [
      { result: 'I need leave.', permission_denials: [{ tool_name: 'Write' }] },
      /denied a permission: Write.*grants/,
      /I need leave/,
    ],
    [{ is_error: true, result: 'Not logged in. Please run /login' }, /Please run \/login/, /^$/],
  ])('%j blocks at once', async (fields, problem, data) => {
    const box = withProgram('claude', [claudeSays(fields)]);
    expect((await box.run()).json.subtasks[0]).toMatchObject({
      state: 'blocked',
      hop: 1,
      problem: expect.stringMatching(problem),
    });
    expect(box.dataText('a')).toMatch(data);
  });

  test('a denied command is mentioned, and the checks decide', async () => {
    const denial = { tool_name: 'Bash', tool_use_id: 't', tool_input: { command: 'npm test' } };
    // As a list, which is what `verbose` in its settings makes of the output.
    const documents = [[{ type: 'system' }, claudeSays({ result: '- found', permission_denials: [denial] })]];
    const { json } = await withProgram('claude', documents, { acceptance: [{ contains: 'found' }] }).run();
    expect(json.subtasks[0]).toMatchObject({ state: 'done', denied: ['Bash npm test'] });
    const refused = await withProgram('claude', documents, { acceptance: [{ contains: 'more' }] }).run();
    expect(refused.json.subtasks[0]).toMatchObject({
      state: 'blocked',
      hop: 1,
      problem: expect.stringMatching(/refused.*Bash npm test/),
    });
  });

  test('`edit` adds the rights that the approval shows, and `commands` alone adds none', async () => {
    const source = 'notes/a) Bash (b.txt';
    const run = async (grants) => {
      const subtask = { grants, sources: ['notes', 'https://example.com/a'] };
      const box = withProgram('claude', [claudeSays({ result: '- found' })], subtask, { files: { [source]: 'x' } });
      const { question } = await box.run();
      return { box, question: question.replaceAll("'", ''), args: box.events()[0] };
    };
    const { box, question, args } = await run(['edit', 'commands']);
    expect(question).toContain(`runs claude ${args},`);
    const rules = ['Edit(//.*/outputs/a_\\d+/\\*\\*)', 'notes/a\\? Bash \\?b.txt)', 'domain:example.com', '=Bash$'];
    expect(args).toMatch(new RegExp(rules.join('.*').replace(/[()]/g, '\\$&')));
    expect(args).toContain(`Read(/${box.fileOf('a', '任务')})`);
    expect((await run(['commands'])).args).not.toContain('allowedTools');
  });

  test('an agent that may not run our commands, and answers instead, is not blocked for it', async () => {
    const denial = { tool_name: 'Bash', tool_input: { command: 'openclaw-tasks tasks return a --tag done' } };
    expect(
      counts(await withProgram('claude', [claudeSays({ result: '- found', permission_denials: [denial] })]).run()),
    ).toEqual({ found: 1 });
  });

  test('each attempt is passed what is left of the budget, until nothing is', async () => {
    const box = withProgram(
      'claude',
      [claudeSays({ result: '- one' })],
      { acceptance: [{ min_items: 2 }] },
      { plan: { budget: { cost: 0.4 } } },
    );
    const result = await box.run();
    expect(box.events().map((args) => args.split(' ').at(-1))).toEqual(['0.40', '0.15']);
    expect([result.json.subtasks[0].cause, counts(result)]).toEqual(['budget', { one: 1 }]);
  });
});

describe("a preset of the user's own", () => {
  test('may give its tag at the end of its answer', async () => {
    const box = custom(
      `console.log('- page ' + hop + (hop < 2 ? '\\n\\n## Subagent Return\\ntag: autopilot\\nnext: page 2' : ''))`,
    );
    const result = await box.run();
    expect([result.json.complete, counts(result)]).toEqual([true, { 'page 1': 1, 'page 2': 1 }]);
    expect(box.dataText('a')).not.toContain('Return');
  });

  test('may follow the protocol, and what it says in signing off is not counted again', async () => {
    const tagged = await custom(`data('- found'); tag('done'); console.log('- found\\nAll done.')`).run();
    const untagged = await custom(`data('- found'); console.log('- found\\n- more')`).run();
    expect([counts(tagged), counts(untagged)]).toEqual([{ found: 1 }, { found: 1, more: 1 }]);
  });

  test('is not taken at its word for a delivery', async () => {
    expect((await custom(`console.log('Sent!')`, { delivery: true }).run()).json.subtasks[0]).toMatchObject({
      state: 'need_user',
      cause: 'proof',
    });
  });
});

test('--agent serves a goal in words, and a plan says what is wrong with its agents', async () => {
  const box = withProgram('claude', [claudeSays({ result: '- found' })]);
  expect(
    counts(await box.tasks('run', 'List the things', '--source', 'plan.yaml', '--agent', 'claude', '--yes')),
  ).toEqual({ found: 1 });

  symlinkSync(CLI, box.path('bin/openclaw'));
  chmodSync(CLI, 0o755);
  const subtasks = [
    { agent: 'ghost' },
    { agent: 'claude', skill: 'extract' },
    { agent_args: ['-x'] },
    { agent: 'openclaw' },
  ];
  box.write('bad.yaml', {
    goal: 'g',
    subtasks: subtasks.map((one, index) => ({ name: `s${index}`, goal: 'g', ...one })),
  });
  const { code, stderr } = await box.tasks('plan', '--file', 'bad.yaml');
  expect(code).toBe(2);
  expect(stderr).toMatch(/no agent "ghost".*Keep one.*agent_args needs an agent.*is this program/s);
});

test('the real pi runs a subtask, with a tool of its own', async ({ skip }) => {
  skip(!findProgram('pi', '.'), 'pi is not on the PATH');
  const command = 'echo "- appended" | openclaw-tasks tasks append "$OPENCLAW_TASK_ID" --unit one';
  const server = await modelServer([{ calls: [{ name: 'bash', args: { command } }] }, '- appended\n- answered']);
  const models = {
    providers: {
      local: { baseUrl: server.url, api: 'openai-completions', apiKey: 'none', models: [{ id: 'scripted' }] },
    },
  };
  const box = board([{ name: 'a', goal: 'Find the things', agent: 'pi', model: 'local/scripted' }], {
    files: { 'home/.pi/agent/models.json': models },
    env: { PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' },
  });
  const result = await box.run();
  expect([result.code, counts(result)]).toEqual([0, { appended: 1, answered: 1 }]);
  expect(JSON.stringify(server.requests[0].messages)).toContain('Find the things');
  expect(result.json.subtasks[0].spent.tokens).toBeGreaterThan(100);
}, 120_000);
