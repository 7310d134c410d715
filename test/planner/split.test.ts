import { describe, expect, test } from 'vitest';
import { connectModel } from '../../src/models/connect.js';
import { installedIn } from '../../src/operations/workspace/installed.js';
import { planGoal } from '../../src/planner/planner.js';
import { loadSettings } from '../../src/workspace/settings.js';
import { modelServer } from '../support/model-server.js';
import { sandbox } from '../support/sandbox.js';

const SALES = '帮我分析销售下滑的原因';

async function split(goal, { sources = [], script } = {}) {
  const box = sandbox({ 'a.md': '', 'docs/a.md': '' });
  const server = script && (await modelServer(script));
  const model = server && connectModel(loadSettings(box.workspace, server.env), undefined, server.env);
  const notices = [];
  const request = { goal, sources, folder: box.dir, model, onNotice: (text) => notices.push(text) };
  const { plan } = await planGoal(request, installedIn(box.workspace));
  return { subtasks: plan.subtasks, names: plan.subtasks.map(({ name }) => name), notices, requests: server?.requests };
}

describe('by rule', () => {
  test('a complex goal goes in three stages, each after the last', async () => {
    const { subtasks } = await split(SALES);
    expect(subtasks.map(({ name, depends_on }) => [name, depends_on])).toEqual([
      ['收集', undefined],
      ['分析', ['收集']],
      ['结论', ['分析']],
    ]);
    for (const { goal } of subtasks) expect(goal).toContain(SALES);
  });

  test('a simple goal is one subtask, and costs no call', async () => {
    expect((await split('Write an apology email', { script: [] })).names).toEqual(['write-an-apology-email']);
  });

  test('each source is an independent subtask, unless another has all its files', async () => {
    const { subtasks, names } = await split('List the places', {
      sources: ['a.md', 'docs/a.md', 'docs/*.md', 'https://example.com/kyoto?p=1'],
    });
    expect(names).toEqual(['a', 'a (2)', 'kyoto']);
    for (const subtask of subtasks) expect(subtask).toMatchObject({ skill: 'extract', resources: [] });
  });
});

describe('by a model', () => {
  const good = {
    subtasks: [
      { name: 'facts', goal: 'Quote <think>this</think>', skill: 'extract' },
      { name: 'why', goal: 'g', depends_on: ['facts'] },
    ],
  };

  test('it chooses among the installed skills, and a decoy in its thoughts is ignored', async () => {
    const reply = `<think>{"subtasks": [{"name": "decoy", "goal": "g"}]}</think>\n\`\`\`json\n${JSON.stringify(good)}\n\`\`\``;
    const { subtasks, requests, notices } = await split(SALES, { script: [reply] });
    expect([subtasks, notices]).toEqual([good.subtasks, []]);
    expect(requests[0].text).toMatch(/- extract: .*- harvest: .*- sub-agent: /s);
  });

  test.each([
    [{ depends_on: ['ghost'] }, 'no subtask "ghost"'],
    [{ skill: 'made-up' }, 'no skill named made-up'],
    [{ command: ['rm', 'x'] }, 'command: unknown key'],
    [{ grants: ['commands'] }, 'grants: unknown key'],
    [{ acceptance: [{ command: ['node'] }] }, 'may not hold a command'],
    [{ sources: ['a.md'] }, "not one of the user's sources"],
  ])('%j is sent back once for repair', async (fault, complaint) => {
    const bad = JSON.stringify({ subtasks: [{ name: 'a', goal: 'g', ...fault }] });
    const { names, requests } = await split(SALES, { script: [bad, JSON.stringify(good)] });
    expect(requests[1].messages.at(-1).content).toContain(complaint);
    expect(names).toEqual(['facts', 'why']);
  });

  test.each([
    [['Sure!', JSON.stringify(good)], 'No subtask reads "a.md"'],
    [[{ status: 401 }], '401'],
  ])("failing that, the rule's split is used with a notice", async (script, why) => {
    const { names, notices } = await split(SALES, { sources: ['a.md'], script });
    expect(names).toEqual(['a']);
    expect(notices).toEqual([expect.stringMatching(/the rule's split is used/)]);
    expect(notices[0]).toContain(why);
  });

  test('a missing source is reported before any call', async () => {
    await expect(split(SALES, { sources: ['lost.md'], script: [] })).rejects.toThrow('lost.md does not exist');
  });
});
