// What the scenario's user has on disk. Keys may be added for a later release, in files of their own.

const PRELUDE = 'call() { verb=$1; shift; openclaw tasks "$verb" "$OPENCLAW_TASK_ID" "$@"; }';
/** A subagent that writes the two files itself. */
const reporting = (tag, first = '') => [
  'sh',
  '-c',
  `${PRELUDE}\n${first}\nprintf '## Subagent Return\\ntag: ${tag}\\nnext: Which one?\\n' > "$OPENCLAW_STATUS_FILE"`,
];
const subtask = (name, fields) => ({ name, goal: `Do ${name}`, resources: [], ...fields });
const plan = (project, subtasks, fields) => ({ project, goal: 'List the birds', language: 'en', subtasks, ...fields });
const SHOW_VARIABLES = (file) => `env | sed -n 's/^\\(OPENCLAW_[A-Z_]*\\)=.*/\\1/p' > ${file}`;

/** One subtask that asks, one that is blocked, and two that lack a source. */
const stuck = (name) =>
  plan(name, [
    subtask(`${name}-asks`, { command: reporting('need_user') }),
    subtask(`${name}-blocked`, { command: reporting('blocked') }),
    subtask(`${name}-waits`, {
      command: ['true'],
      sources: ['notes/a.md', 'notes/b.md'],
      depends_on: [`${name}-asks`],
    }),
  ]);

const BUDGET = { tokens: 100_000, cost: 5, seconds: 600, hops: 50 };
const ACCEPTANCE = ['It is short', { min_items: 1 }, { contains: 'heron' }, { command: ['true'] }];

export const FILES = {
  'home/.profile': '',
  'notes/a.md': 'A heron and a wren.\n',
  'notes/b.md': 'A heron.\n',
  'list.txt': 'notes/b.md\n',
  'repo/README.md': 'Birds\n',
  'store/sessions.json': {},
  'store/orphan.jsonl': '{}\n',
  'transcript.jsonl': { type: 'user', message: { role: 'user', content: 'Count the birds' } },
  'bin/crontab': '#!/bin/sh\nif [ "$1" = -l ]; then touch "$HOME/tab"; cat "$HOME/tab"; else cat > "$HOME/tab"; fi\n',
  'workspace/orchestrator.yaml': { prices: { scripted: { input: 1, output: 2 } }, concurrency: 1 },
  'workspace/skills/count/SKILL.md': `---
name: count
description: Asks how many birds there were
kind: meta
triggers: [count the birds]
final_text_mode: step:say
composition:
  steps:
    - id: ask
      kind: user_input
      clarify: { mode: form, fields: [{ name: many, type: integer, required: true }] }
    - { id: say, kind: tool_call, depends_on: [ask], tool: emit_text, tool_args: { text: Counted } }
---
`,
  'birds.yaml': plan(
    'birds',
    [
      subtask('read', { skill: 'extract', sources: ['notes/*.md'], acceptance: [{ min_items: 1 }] }),
      subtask('copy', { skill: 'extract', sources: ['notes/a.md'], write_to: 'copies/{{ source.relpath }}' }),
      subtask('post', {
        command: reporting('done', `${SHOW_VARIABLES('subagent.env')}; echo '- kite: one' | call append --unit k`),
        depends_on: ['read'],
      }),
    ],
    { synthesis: true },
  ),
  'by-hand.yaml': plan('by-hand', [subtask('hand', { command: ['true'] })]),
  'cli.yaml': stuck('cli'),
  'mcp.yaml': stuck('mcp'),
  'library.yaml': stuck('library'),
  'change.yaml': plan('change', [subtask('edit', { command: reporting('done', 'echo heron > birds.txt') })], {
    repo: 'repo',
  }),
  'told.yaml': plan('told', [subtask('told', { command: reporting('done') })]),
  'every-key.yaml': plan(
    'every-key',
    [
      subtask('read-{{ bird }}', {
        for_each: { bird: ['heron', 2] },
        skill: 'extract',
        input: 'List them',
        sources: [{ source: 'notes/a.md', mark: 'heron', raw: true }],
        sources_from: ['list.txt'],
        repo: false,
        format: 'One line each',
        labels: ['browser'],
        weight: 2,
        date: '2026-01-01',
        timeout_seconds: 60,
        acceptance: ACCEPTANCE,
        grants: ['commands', 'web'],
        model: 'scripted',
        budget: BUDGET,
      }),
      subtask('other', { agent: 'own', agent_args: ['-v'], repo: { path: 'repo', base: 'main', setup: ['true'] } }),
      subtask('send', { command: ['true'], delivery: true, depends_on: ['other'], repo: false }),
    ],
    {
      output: 'out/every.md',
      repo: { path: 'repo', base: 'main', setup: ['true'] },
      aggregate: 'rank',
      aliases: { heron: ['egret'] },
      half_life_days: 30,
      relevance: { heron: 2 },
      acceptance: ACCEPTANCE,
      synthesis: 'Be short',
      citations: true,
      agent: 'own',
      agent_args: ['-q'],
      budget: BUDGET,
    },
  ),
};

/** Every key of `orchestrator.yaml`. `url` is the scripted server's. */
export const everySetting = (url) => ({
  model: {
    name: 'scripted',
    base_url: url,
    api_key_env: 'OPENAI_API_KEY',
    runtime: 'native',
    context_tokens: 8000,
    timeout_seconds: 60,
  },
  prices: { scripted: { input: 1, output: 2 } },
  budget: { tokens: 100_000 },
  concurrency: 2,
  breaker: { limit: 2, network_wait_seconds: 0 },
  workers: { lock_seconds: 5 },
  skill_dirs: ['../workspace/skills'],
  meta_skills: { enabled: true },
  agents: {
    own: {
      command: ['true'],
      model_args: ['--model', '{model}'],
      cost_args: ['--cost', '{cost}'],
      token_args: ['--tokens', '{tokens}'],
      output: {
        format: 'json_lines',
        answer: { path: 'text', when: { type: 'result' } },
        error: 'error',
        denied: ['denied.*'],
        input_tokens: 'in',
        output_tokens: 'out',
        cost: 'cost',
      },
    },
  },
  mcp_servers: {
    local: { command: 'true', args: ['a'], env: { A: 1 }, pass_env: ['HOME'], tools: ['a'], timeout_seconds: 5 },
    remote: { url, api_key_env: 'OPENAI_API_KEY' },
  },
  web_search: { provider: 'searxng', base_url: url, api_key_env: 'OPENAI_API_KEY' },
  notify: { command: ['sh', '-c', SHOW_VARIABLES('"$HOME/../notify.env"'), '{message}'], timeout_seconds: 20 },
  session_cleanup: { announce: ['true'] },
});
