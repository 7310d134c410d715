import { expect, test, vi } from 'vitest';
import { splitStep } from '../../src/engine/step-error.js';
import { outageOf } from '../../src/models/gate/outcomes.js';
import { Fault } from '../../src/system/errors.js';
import { inLanguage } from '../../src/system/language.js';
import { board, runCommandsWith } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { noteFile, notesJob } from '../support/notes.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

const plan = { language: 'zh' };
const refusal = (status) => ({ status, body: { error: { message: 'As it came' } } });
const withoutAddress = (text) => text.replace(/http:\S+/, '服务器');

test("a model's failures are told in Chinese, with the server's words as they came", async () => {
  const replies = { 2: refusal(500), 4: '', 6: { content: '- half', finish: 'length' }, 8: refusal(401) };
  const job = await notesJob(8, (number) => replies[number], { plan, subtask: { resources: undefined } });
  const { json } = await job.run();
  const reasonOf = (number) => json.gaps.find(({ source }) => source === job.path(noteFile(number))).reason;
  expect([2, 4, 6].map(reasonOf).map(withoutAddress)).toEqual([
    '服务器 返回了 500：“As it came”。如果问题持续，请查看服务器的日志或状态页。',
    '模型连续两次给出了空回复。请换一个模型来处理。',
    '模型的回复因达到长度上限而被截断。请减少要求的内容，或设置 with.max_tokens 以接受被截断的回复。',
  ]);
  expect(job.statusText('read')).toContain('返回了 401：“As it came”。请检查 OPENAI_API_KEY 中的密钥。');
});

test("a command's failures are told in Chinese", async () => {
  const returnDone = `printf '## Subagent Return\\ntag: done\\n' > "$OPENCLAW_STATUS_FILE"`;
  const subtasks = [
    { name: 'crash', command: ['sh', '-c', 'echo broken >&2; exit 3'] },
    { name: 'slow', command: ['sleep', '30'], timeout_seconds: 0.2 },
    { name: 'short', command: ['sh', '-c', returnDone], acceptance: [{ contains: '梨' }, { command: ['false'] }] },
  ];
  const { json } = await board(subtasks, { plan, settings: { breaker: { limit: 1 } } }).run();
  expect(json.subtasks.map(({ problem }) => problem)).toEqual([
    'sh 以状态码 3 退出：broken',
    '执行 0.2 秒后超时。',
    '未通过验收：数据中不包含“梨”。`false` 以状态码 1 退出。',
  ]);
});

test('an outage that a project in another language gave up on is worded afresh', () => {
  const gaveUp = { at: 0, since: 0, wasThrottled: false, message: 'It answered 503.', language: 'en' };
  const told = (own) => outageOf(gaveUp, 'host', own).message.replace(/\d\d:\d\d/, 'T');
  const own = new Fault('network', '它返回了 503。');
  expect(told(own)).toBe('host has not answered since T, which is longer than model.outage_minutes. It answered 503.');
  const wait = 'host 从 T 起没有响应，已超过 model.outage_minutes 设定的时长。';
  expect(inLanguage('zh', () => [told(own), told()])).toEqual([`${wait}它返回了 503。`, wait]);
});

test.each(['step a: b: c', '步骤 a：b: c'])('the step of "%s" is found in either language', (message) => {
  expect(splitStep(message)).toEqual({ step: 'a', rest: 'b: c' });
});
