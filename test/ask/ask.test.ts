import { afterEach, describe, expect, test, vi } from 'vitest';
import { ask } from '../../src/ask/ask.js';
import { askLogs, metrics } from '../../src/ask/metrics.js';
import { close } from '../../src/operations/tasks/intervene.js';
import { modelServer } from '../support/model-server.js';
import { sandbox } from '../support/sandbox.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const SIMPLE = '今天天气怎么样';
const MIDDLING = '帮我写一封道歉邮件';
const verdict = (score, reason = '') => JSON.stringify({ score, reason });

afterEach(() => vi.unstubAllEnvs());

async function rig(script, files = {}) {
  const server = await modelServer(script);
  const box = sandbox(files);
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
  const logs = [];
  return {
    ...box,
    logs,
    requests: server.requests,
    logged: (level) => logs.filter((line) => line.level === level).map(({ event }) => event),
    ask: (request, options) => ask(box.workspace, { request, onLog: (line) => logs.push(line), ...options }),
  };
}

describe('a simple request', () => {
  test('takes one call and no review', async () => {
    const content = '多半是晴天。[推断结论 · 置信度: 低 · 待数据验证]';
    const box = await rig([{ content, usage: { prompt_tokens: 30, completion_tokens: 12 } }]);
    expect(await box.ask(SIMPLE)).toMatchObject({
      success: true,
      content,
      plan: { complexity: 3, tasks: [{ task_id: 't1', type: 'generate', description: SIMPLE }] },
      metrics: { tokens: 42, truncated: false, quality_score: null, heal_triggered: false, degraded_mode: false },
    });
    expect(box.requests[0].text).toContain('[推断结论 · 置信度: 中 · 待数据验证]');
    expect(box.requests[0].tools).toBeUndefined();
    expect(box.logged('WARNING')).toEqual(['low_confidence']);
  });

  test('is cleaned up, at no further call', async () => {
    const box = await rig(['It is sunny in {city}. Could you tell me where you are?']);
    expect(await box.ask('How is the weather?')).toMatchObject({
      success: true,
      content: 'It is sunny in [missing: city].',
      metrics: { heal_triggered: false },
    });
    expect(box.requests[0].text).toContain('[Inference · confidence: medium · to be verified]');
    expect(box.logged('WARNING')).toEqual(['question_dropped', 'placeholder_marked']);
  });

  test('fails if the model only asks, and is then asked afresh', async () => {
    const box = await rig(['请提供城市。', '晴。']);
    const first = await box.ask(SIMPLE);
    expect(first).toMatchObject({ success: false, content: expect.stringContaining('[缺失：回答]') });
    expect(first.content).not.toContain('请提供');
    expect((await box.ask(SIMPLE)).content).toBe('晴。');
  });

  test('sees its source, and a missing one costs nothing', async () => {
    const box = await rig(['Tuesday.'], { 'note.txt': 'We meet on Tuesday.' });
    await expect(box.ask('When?', { sources: [box.path('gone.txt')] })).rejects.toThrow('does not exist');
    await box.ask('When?', { sources: [box.path('note.txt')] });
    expect(box.requests[0].text).toContain('We meet on Tuesday.');
  });

  test('is cut when long, with the whole on disk', async () => {
    const box = await rig(['晴'.repeat(4000), '晴'.repeat(4001), { content: 'It is', finish: 'length' }]);
    expect((await box.ask(SIMPLE)).metrics.truncated).toBe(false);
    const long = await box.ask(SIMPLE);
    expect(long.content).toMatch(/^晴{3900,3990}\n\n\[已截断\]$/);
    expect(long.metrics.truncated).toBe(true);
    expect(box.read(long.full_content_file)).toBe(`${'晴'.repeat(4001)}\n`);
    expect(await box.ask('Weather?')).toMatchObject({ content: 'It is\n\n[truncated]', metrics: { truncated: true } });
  });

  test('keeps an answer that could not be delivered', async () => {
    const box = await rig(['晴。']);
    await expect(box.ask(SIMPLE, { deliver: () => Promise.reject(new Error('gone')) })).rejects.toThrow('gone');
    expect((await box.ask(SIMPLE)).content).toBe('晴。');
  });
});

describe('a middling request', () => {
  test('passes at 70', async () => {
    const box = await rig(['很抱歉。', verdict(70)]);
    expect(await box.ask(MIDDLING)).toMatchObject({
      success: true,
      content: '很抱歉。',
      plan: { intent: 'generation', complexity: 4 },
      metrics: { quality_score: 70, heal_triggered: false },
    });
  });

  test('is healed in order, and each try is told what was wrong', async () => {
    const box = await rig([
      '致{客户}',
      '太短',
      verdict(69, 'No cause given.'),
      '还是短',
      'Great!',
      '简版',
      verdict(75),
    ]);
    expect(await box.ask(MIDDLING)).toMatchObject({
      success: true,
      content: '简版',
      metrics: { quality_score: 75, heal_triggered: true, degraded_mode: true },
    });
    expect(box.requests[1].text).toMatch(/占位符 \{客户\}.*detailed_reasoning/s);
    expect(box.requests[3].text).toMatch(/太短.*No cause given.*reverse_reasoning/s);
    expect(box.requests[5].text).toMatch(/无法解读评审的结论.*degraded_mode/s);
    expect(box.logged('ERROR')).toEqual(['heal_triggered', 'heal_triggered', 'heal_triggered']);
  });

  test('is cleaned up when the model insists, and the score is that of the cleaned text', async () => {
    const box = await rig([...Array(4).fill('{客户}，很抱歉。请提供订单号。'), verdict(40, 'Thin.')]);
    expect(await box.ask(MIDDLING)).toMatchObject({
      success: false,
      content: '[缺失：客户]，很抱歉。',
      error: expect.stringContaining('Thin.'),
      metrics: { quality_score: 40, degraded_mode: true },
    });
    expect(box.requests[4].text).toContain('<result>\n[缺失：客户]，很抱歉。\n</result>');
  });

  test('falls back on an earlier draft when the last is empty', async () => {
    const box = await rig(['很抱歉。', verdict(50), '', '请提供姓名。', '', verdict(50)]);
    expect(await box.ask(MIDDLING)).toMatchObject({ success: false, content: '很抱歉。' });
  });

  test('goes on after a refusal at any call, and repeats no finished one', async () => {
    const replies = ['一', verdict(10), '一', verdict(20), '三', verdict(90)];
    const box = await rig(replies.flatMap((reply) => [{ status: 401 }, reply]));
    for (const _ of replies) expect(await box.ask(MIDDLING)).toMatchObject({ success: false, status: 'failed' });
    expect(await box.ask(MIDDLING)).toMatchObject({
      content: '三',
      metrics: { quality_score: 90, heal_triggered: true, degraded_mode: false },
    });
    expect(box.logs.filter(({ event }) => event === 'heal_triggered')).toHaveLength(2);
    expect(metrics(box.workspace)).toMatchObject({ requests: 1, error_rate: 0, heal_trigger_count: 1 });
  });
});

describe('a request on the board', () => {
  test('does not make up work that a person closed', async () => {
    const request = '帮我分析销售下滑的原因';
    const box = await rig([JSON.stringify({ subtasks: [{ name: '结论', goal: '写出结论' }] }), { status: 401 }]);
    await close(box.workspace, (await box.ask(request)).plan.tasks[0].subtask);
    expect(await box.ask(request)).toMatchObject({
      status: 'rejected',
      error: expect.stringContaining('已关闭：结论'),
    });
  });

  test('is one whose sources are too large for one prompt', async () => {
    const box = await rig(({ text }) => (text.startsWith('You are a reviewer') ? verdict(88) : 'On Tuesday.'), {
      'notes.txt': 'We meet on Tuesday. '.repeat(700),
      'workspace/orchestrator.yaml': { model: { context_tokens: 8000 } },
    });
    expect(await box.ask('When do we meet?', { sources: [box.path('notes.txt')] })).toMatchObject({
      success: true,
      content: expect.stringContaining('On Tuesday.'),
      plan: { complexity: 6, tasks: [{ input: box.path('notes.txt'), state: 'done' }] },
    });
  });
});

describe('a request that matches a trigger', () => {
  const skill = (steps) => ({
    'workspace/skills/greet/SKILL.md': `---\n${JSON.stringify({
      name: 'greet',
      description: 'Greets.',
      kind: 'meta',
      triggers: ['salute'],
      final_text_mode: 'raw',
      composition: { steps },
    })}\n---\n`,
  });
  const invoke = { calls: [{ name: 'meta_invoke', args: { skill: 'greet', input: 'salute' } }] };
  const emit = (text) => ({ id: 'say', kind: 'tool_call', tool: 'emit_text', tool_args: { text } });

  test('gets the hint and the tool', async () => {
    const box = await rig([invoke, 'Ahoy!'], skill([emit('Ahoy from the skill')]));
    expect((await box.ask('Salute Bob')).content).toBe('Ahoy!');
    expect(box.requests[0].text).toMatch(/\[Meta Routing Hint\].*Matched skill: greet/s);
    expect(box.requests[0].tools.map((tool) => tool.function.name)).toContain('meta_invoke');
    expect(box.requests[1].messages.at(-1).content).toBe('Ahoy from the skill');
  });

  test("waits on the skill's question, and goes on with the answer", async () => {
    const form = { id: 'who', kind: 'user_input', clarify: { fields: [{ name: 'name', prompt: 'Whom?' }] } };
    const box = await rig([invoke, 'Ahoy, Ann!'], skill([form, { ...emit('{{ outputs.who }}'), depends_on: ['who'] }]));
    expect(await box.ask('Salute')).toMatchObject({
      status: 'question',
      error: expect.stringMatching(/Whom\?.*--answer TEXT/s),
    });
    expect(await box.ask('Salute', { answer: 'Ann' })).toMatchObject({ success: true, content: 'Ahoy, Ann!' });
    expect(box.requests[1].messages.at(-1).content).toContain('Ann');
  });
});

test('the metrics and the log come from the journals', async () => {
  const degraded = ['一', verdict(10), '二', verdict(20), '三', verdict(30), '四', verdict(40)];
  const box = await rig(['晴。', '好', verdict(90), '{客户}', '好', verdict(80), ...degraded]);
  expect(metrics(box.workspace)).toMatchObject({ requests: 0, error_rate: 0, output_score: null });
  const { id } = await box.ask(SIMPLE);
  const firstLines = [...box.logs];
  for (let count = 0; count < 3; count++) await box.ask(MIDDLING);
  expect(metrics(box.workspace)).toEqual({
    requests: 4,
    error_rate: 0.25,
    output_score: 70,
    heal_trigger_count: 2,
    degraded_mode_count: 1,
  });
  expect(askLogs(box.workspace, id)).toEqual(firstLines);
  expect(askLogs(box.workspace)).toHaveLength(box.logs.length);
  expect(() => askLogs(box.workspace, 'other')).toThrow('There is no request "other"');
});
