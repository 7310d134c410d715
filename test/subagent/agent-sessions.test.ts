import { describe, expect, test, vi } from 'vitest';
import { commandOf } from '../../src/subagent/agents/agent-rights.js';
import { workspaceAt } from '../../src/workspace/paths.js';
import { counts } from '../support/board.js';
import { quickBoard } from '../support/quick-board.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const PRELUDE = `
echo "args $*" >> events; cat > brief
call() { echo '{"tool":"edit '$1'"}'; echo '{"id":"'$1'","in":1000,"cached":900}'; }
`;
const calls = { id: 'id', input_tokens: 'in', cached_input_tokens: 'cached', model: 'model' };

/** A program in shell, which has sessions, a log of each, and totals for the session. */
function withProgram(source, subtask = {}, options = {}) {
  const mine = {
    command: ['sh', '-c', PRELUDE + source, 'sh'],
    resume_args: ['{session}'],
    output: {
      ...{ format: 'json_lines', answer: 'answer', error: 'error', session: 'session', activity: 'tool', calls },
      ...{ resets_at: 'resets', totals: 'session', input_tokens: 'total', cost: 'cost' },
    },
    log: { files: ['{session}.log'], calls },
  };
  return quickBoard([{ name: 'a', agent: 'mine', ...subtask }], { ...options, settings: { agents: { mine } } });
}

test('a program that dies goes on in its session, and each call is counted once, wherever it shows', async () => {
  const box = withProgram(`echo '{"session":"s1"}'
    if [ -z "$1" ]; then call c1 | tee s1.log; call c2 >> s1.log; kill -9 $$; fi
    call c3 | tee -a s1.log; echo '{"answer":"- found","total":3500}'`);
  const { json } = await box.run();
  expect(json.subtasks[0]).toMatchObject({ state: 'done', hop: 2, spent: { tokens: 3500, cache_reads: 2700 } });
  expect([box.events(), box.read('brief')]).toEqual([['args ', 'args s1'], expect.stringMatching(/^You have worked/)]);
  const ofType = (type) => box.journal('a').filter((record) => record.type === type);
  expect(ofType('model_call').map(({ call_id }) => call_id)).toEqual(['c1', 'c2', 'c3', undefined]);
  expect(ofType('activity').map(({ text }) => text)).toEqual(['edit c1', 'edit c3']);
});

test('a session that is gone is replaced within the hop, and `autopilot` starts a new one', async () => {
  const box = withProgram(`[ "$1" = s1 ] && exit 1
    run=$(wc -l < events); echo '{"session":"s'$run'"}'
    case $run in 1) exit 1;; 3) printf '%s\\n' '{"answer":"- one\\n## Subagent Return\\ntag: autopilot\\nnext: more"}';; *) echo '{"answer":"- two"}';; esac`);
  const result = await box.run();
  expect([counts(result), result.json.subtasks[0].hop]).toEqual([{ one: 1, two: 1 }, 3]);
  expect(box.events().map((line) => line.trim())).toEqual(['args', 'args s1', 'args', 'args']);
});

test('it is stopped at a cap, which its cache reads do not use up', async () => {
  const box = withProgram('call c1; call c2; call c3; sleep 60', {}, { plan: { budget: { tokens: 250 } } });
  expect((await box.run()).json.subtasks[0]).toMatchObject({ cause: 'budget', failures: 0, spent: { tokens: 3000 } });
});

test('a model that is newer than the table has a likely price until the program gives its own', async () => {
  const box = withProgram(
    `echo '{"id":"c1","in":1000,"model":"claude-opus-5-9"}'; echo '{"answer":"- found","total":1000,"cost":1}'`,
  );
  expect((await box.run()).json.spent).toMatchObject({ calls: 1, cost: expect.closeTo(1), unpriced_calls: 0 });
  expect(box.journal('a').find(({ call_id }) => call_id).cost).toBeGreaterThan(0);
});

test('a limit is waited out within the hop, more often than the breaker allows tries', async () => {
  const box = withProgram(`[ $(wc -l < events) = 7 ] && echo '{"answer":"- found"}' && exit
    echo '{"error":"429 rate limit, try again in 5 ms"}'; exit 1`);
  expect((await box.run()).json.subtasks[0]).toMatchObject({ state: 'done', hop: 1 });
  expect(box.journal('a').filter(({ wait }) => wait)).toHaveLength(6);
});

test('a thousand sources are named by their folders', () => {
  const sources = Array.from({ length: 1000 }, (_, index) => ({ location: `/srv/docs/${index % 2}/${index}.txt` }));
  const task = { id: 'a', agent: 'mine', grants: ['edit'], command: ['{read}'], sources, depends_on: [] };
  expect(commandOf(workspaceAt('/w'), task)).toEqual(['/w/tasks/a_任务.md', '/srv/docs/0', '/srv/docs/1']);
});

describe('the Agent Client Protocol', () => {
  const PROGRAM = `
    const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
    const say = (text) => send({ method: 'session/update', params: { sessionId: 's', update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } } } });
    const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, name: kind, optionId: kind }));
    const tools = [['edit', 'own.txt'], ['edit', '../other.txt'], ['execute', 'x']];
    let prompt;
    require('readline').createInterface(process.stdin).on('line', (line) => {
      const { id, method, result } = JSON.parse(line);
      fs.appendFileSync('events', (method ?? result.outcome.optionId) + '\\n');
      if (method === 'initialize') return send({ id, result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } });
      if (method === 'session/load') say('- from its history\\n');
      if (method && method !== 'session/prompt') return send({ id, result: { sessionId: 's' } });
      prompt ??= id;
      const [kind, path] = process.env.OPENCLAW_HOP === '1' && tools.shift() || [];
      const toolCall = { toolCallId: path, title: kind + ' ' + path, kind, locations: [{ path }] };
      if (kind) return send({ id: path, method: 'session/request_permission', params: { sessionId: 's', options, toolCall } });
      say('- hop ');
      say(process.env.OPENCLAW_HOP);
      const usage = { inputTokens: 10, cachedReadTokens: 90, outputTokens: 5, totalTokens: 105 };
      send({ id: prompt, result: { stopReason: 'end_turn', usage } });
    });`;

  test('permissions follow the grants, and a refused done goes on in the loaded session', async () => {
    const mine = { command: [process.execPath, '-e', PROGRAM], output: { format: 'acp' } };
    const subtask = {
      name: 'a',
      agent: 'mine',
      grants: ['edit'],
      acceptance: [{ command: ['sh', '-c', 'grep -q load events'] }],
    };
    const box = quickBoard([subtask], { settings: { agents: { mine } } });
    const result = await box.run();
    expect([counts(result), result.json.spent.tokens]).toEqual([{ 'hop 2': 1 }, 210]);
    expect(box.events().join(' ')).toBe(
      'initialize session/new session/prompt allow_once reject_once reject_once initialize session/load session/prompt',
    );
  });
});
