import { describe, expect, test, vi } from 'vitest';
import { metaInvokeTool } from '../../src/engine/meta-invoke.js';
import { openRunLog } from '../../src/engine/run-log.js';
import { Journal } from '../../src/journal/journal.js';
import { matchSkill } from '../../src/operations/skills/match-skill.js';
import { modelServer } from '../support/model-server.js';
import { call, emit, metaSkill, skillFile, workbench } from '../support/skills.js';

const triggered = (triggers, fields) => metaSkill([emit('a', 'ran {{ input }}')], { triggers, ...fields });
const skills = {
  short: triggered(['report']),
  long: triggered(['weekly report', '周报']),
  urgent: triggered(['now'], { 'meta-priority': 5 }),
  hidden: triggered(['weekly report please'], { 'disable-model-invocation': true }),
  plain: skillFile({ triggers: ['hello'] }),
};
const off = { meta_skills: { enabled: false } };

test.each([
  ['Misreported figures', 'short'],
  ['The WEEKLY Report please', 'long'],
  ['帮我写周报', 'long'],
  ['weekly report, now', 'urgent'],
  ['hello', null],
])('%j triggers %s', (message, skill) => {
  expect(matchSkill(workbench(skills).workspace, message).skill).toBe(skill);
});

test('a match comes with the routing hint, unless MetaSkills are off', () => {
  expect(matchSkill(workbench(skills).workspace, '周报').hint).toMatch(
    /^\[Meta Routing Hint\][\s\S]*Matched skill: long\n/,
  );
  expect(matchSkill(workbench(skills, { settings: off }).workspace, '周报')).toEqual({ skill: null });
});

describe('meta_invoke', () => {
  async function toolIn(bench, more) {
    const openLog = (id) => openRunLog(new Journal(bench.workspace, id), id, bench.records(id));
    return metaInvokeTool({ ...(await bench.optionsFor()), openLog, ...more });
  }

  test('lets an agent run a MetaSkill, and the same call again is free', async () => {
    const work = vi.fn(() => 'the report');
    const invoke = { calls: [{ name: 'meta_invoke', args: { skill: 'job', input: 'x' } }] };
    const model = await modelServer([invoke, invoke, 'Done.']);
    const bench = workbench({ job: metaSkill([call('a', 'work')]) }, { model, tools: { work } });
    await bench.run('sub-agent', { input: 'Go.', tools: new Map([['meta_invoke', await toolIn(bench)]]) });
    expect(model.requests[1].messages.at(-1).content).toBe('the report');
    expect(work).toHaveBeenCalledOnce();
  });

  test('repeats no side effect for a reworded call, nor for an edited skill', async () => {
    const pay = vi.fn(() => 'receipt');
    const steps = [call('a', 'pay', { side_effect: true })];
    const bench = workbench({ job: metaSkill(steps) }, { tools: { pay } });
    const invoke = async (input) => (await toolIn(bench)).run({ skill: 'job', input });
    expect(await invoke('pay it')).toBe('receipt');
    await expect(invoke('please pay it')).rejects.toThrow('already run with another input: pay it');
    bench.install('job', metaSkill(steps, { description: 'Edited.' }));
    expect(await invoke('pay it')).toBe('receipt');
    expect(pay).toHaveBeenCalledOnce();
  });

  test('refuses what a model may not run', async () => {
    const tool = await toolIn(workbench(skills));
    expect(tool.description).not.toMatch(/hidden|plain/);
    for (const skill of ['hidden', 'plain'])
      await expect(tool.run({ skill, input: '' })).rejects.toThrow('not a MetaSkill that');
    const disabled = await toolIn(workbench(skills, { settings: off }));
    expect(disabled.description).not.toContain('short');
    await expect(disabled.run({ skill: 'short', input: '' })).rejects.toMatchObject({ code: 'policy_disabled' });
  });

  test('takes a question to a person, and never to the model', async () => {
    const bench = workbench({ asks: metaSkill([{ id: 'q', kind: 'user_input', with: { prompt: 'Sure?' } }]) });
    const args = { skill: 'asks', input: '', answer: 'yes' };
    await expect((await toolIn(bench)).run(args)).rejects.toThrow(/waits for a person:\nSure\?/);
    expect(await (await toolIn(bench, { ask: async () => 'go on' })).run(args)).toBe('go on');
  });

  test('is closed to MetaSkills', async () => {
    const bench = workbench({ outer: metaSkill([call('a', 'meta_invoke')]) }, { tools: { meta_invoke: () => '' } });
    expect((await bench.run('outer')).error.code).toBe('nested_meta_skill');
  });
});
