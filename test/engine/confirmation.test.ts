import { describe, expect, test, vi } from 'vitest';
import { openRunLog } from '../../src/engine/run-log.js';
import { answer, retry } from '../../src/operations/tasks/intervene.js';
import { project } from '../support/project.js';
import { benchFor, call, emit, metaSkill } from '../support/skills.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const skill = {
  request_template: { requires_confirmation: true, outcome: 'A post', outcome_zh: '一篇帖子', assumptions: ['Public'] },
};

function confirming(more = []) {
  const post = vi.fn(() => 'posted');
  return { post, ...benchFor([call('a', 'post'), ...more], { skill, tools: { post } }) };
}

describe('a skill that requires confirmation', () => {
  test('asks before any step, and again until the answer is clear', async () => {
    const { run, post } = confirming();
    const { question } = await run({ input: 'Announce it' });
    expect(question).toContain('Request: Announce it\nIt will make: A post\nIt assumes: Public\nRun it?');
    for (const unclear of [undefined, 'yes, but not today', 'is that ok?'])
      expect((await run({ answer: unclear })).status).toBe('paused');
    expect(post).not.toHaveBeenCalled();
    expect((await run({ answer: '{"confirm": true}' })).finalText).toBe('posted');
  });

  test.each(['No.', '不要', 'cancel', '{"confirm": false}'])('does not run after %j, and asks afresh', async (no) => {
    const { run, post } = confirming();
    expect((await run({ input: '发布一下' })).question).toContain('将会产出：一篇帖子');
    expect((await run({ answer: no })).error.code).toBe('user_input_cancelled');
    expect((await run()).status).toBe('paused');
    expect(post).not.toHaveBeenCalled();
  });

  test.each([
    ['yes', ['paused', 'paused', 'ok']],
    ['no', ['paused', 'paused', 'failed']],
  ])('keeps the answer %j through a kill after any record', async (reply, statuses) => {
    const bench = confirming();
    await bench.run();
    await bench.run({ answer: reply });
    for (const [index, status] of statuses.entries()) {
      const log = openRunLog({ append() {} }, 'run', bench.records().slice(0, index + 1));
      expect((await bench.run({ log })).status).toBe(status);
    }
  });

  test('goes on with a run that an earlier release began without asking', async () => {
    const bench = confirming([{ id: 'q', kind: 'user_input', depends_on: 'a' }]);
    await bench.run({ consent: true });
    expect(bench.records().filter(({ step }) => step === '(confirmation)')).toEqual([]);
    expect((await bench.run({ answer: 'done' })).finalText).toBe('done');
    expect(bench.post).toHaveBeenCalledOnce();
  });

  test('asks once for all the sources of a subtask, and a no stops them all', async () => {
    const files = {
      'workspace/skills/post/SKILL.md': metaSkill([emit('a', '- {{ inputs.source_text }}')], skill),
      ...{ 'a.txt': 'ant', 'b.txt': 'bee', 'c.txt': 'cat' },
    };
    const job = await project([{ name: 'one', skill: 'post', sources: ['*.txt'], parallel: 2 }], { files });
    const { id, files: board } = job.subtask('one');
    const stateAfter = async (act) => {
      await act;
      return (await job.supervise())[0].state;
    };
    expect(await stateAfter()).toBe('need_user');
    expect(await stateAfter(answer(job.workspace, id, 'no'))).toBe('blocked');
    expect(await stateAfter(retry(job.workspace, id))).toBe('need_user');
    expect(job.read(board.data)).not.toMatch(/^- (ant|bee|cat)/m);
    expect(await stateAfter(answer(job.workspace, id, 'yes'))).toBe('done');
    expect(job.read(board.data).match(/^- (ant|bee|cat)/gm)).toHaveLength(3);
    expect(job.read(board.data)).not.toContain('no_reuse');
  });
});
