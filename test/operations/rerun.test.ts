import { once } from 'node:events';
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openBoard } from '../../src/index.js';
import { retry } from '../../src/operations/tasks/intervene.js';
import { plan as planOperation } from '../../src/operations/tasks/plan.js';
import { run as runOperation } from '../../src/operations/tasks/run.js';
import { skip } from '../../src/operations/tasks/skip.js';
import { rig } from '../report/rig.js';
import { modelServer } from '../support/model-server.js';
import { emit, metaSkill } from '../support/skills.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

/** One model call, with the source as its prompt. */
const skillOf = (name, given = {}) => ({
  [`workspace/skills/${name}/SKILL.md`]: `---\n${JSON.stringify({
    name,
    description: name,
    kind: 'meta',
    final_text_mode: 'raw',
    composition: { steps: [{ id: 'a', kind: 'llm_chat', with: { task: '{{ inputs.source_text }}', ...given } }] },
  })}\n---\n`,
});
const LOGS_ITS_RUN = [
  'sh',
  '-c',
  `echo ran >> events; printf '## Subagent Return\\ntag: done\\n' > "$OPENCLAW_STATUS_FILE"`,
];
const shout = ({ messages }) => messages.at(-1).content.toUpperCase();

/** Runs plans through the library. Each result has the model calls that it took. */
async function library(files, script = shout, settings = {}) {
  const model = await modelServer(script);
  const box = rig({ ...skillOf('one'), 'workspace/orchestrator.yaml': settings, ...files }, model.env);
  const board = openBoard({ workspace: box.workspace.root });
  function plan(subtasks, { fresh, ...fields } = {}) {
    const named = subtasks.map((one) => ({ goal: 'Do', ...one }));
    return board.plan({ plan: { project: 'job', goal: 'Do', ...fields, subtasks: named }, folder: box.dir, fresh });
  }
  async function run(subtasks, { between, ...fields } = {}) {
    const { project, outline } = await plan(subtasks, fields);
    between?.();
    const spawned = await board.spawn({ project, approve: () => true });
    return { outline, ...spawned, ...(await board.aggregate({ project })), calls: model.requests.splice(0) };
  }
  return { ...box, plan, run };
}
const WRITER = { name: 'w', skill: 'one', sources: ['in'], write_to: 'out/{{ source.relpath }}' };

describe('write_to', () => {
  test('parts are joined as the source had them, never cut inside code, and reused whole', async () => {
    const lines = (word, count) => Array.from({ length: count }, (_, n) => `${word} ${n} of the page`);
    const code = `\`\`\`\n${lines('code', 25).join('\n\n')}\n\`\`\``;
    const text = `${[...lines('text', 90), code, lines('  - row', 300).join('\n'), 'end'].join('\n\n')}\n`;
    const files = {
      'in/a.md': `\ufeff${text.replaceAll('\n', '\r\n')}`,
      ...skillOf('one', { system: 'to {{ lang }}' }),
    };
    const box = await library(files, shout, { model: { context_tokens: 2048 } });
    const subtasks = [{ ...WRITER, for_each: { lang: ['ja'] } }];
    const { calls } = await box.run(subtasks);
    expect(box.read('out/a.md')).toBe(text.toUpperCase());
    expect(calls.length).toBeGreaterThan(3);
    expect(calls.filter((call) => call.text.includes(code))).toHaveLength(1);
    expect(calls[0].messages[0].content).toBe('to ja');

    rmSync(box.path('out/a.md'));
    expect(await box.run(subtasks)).toMatchObject({ calls: [], reused: 1 });
    expect(box.read('out/a.md')).toBe(text.toUpperCase());
  });

  test('a page that is cut off is paid for once and holds up no other, until too many in a row are', async () => {
    const texts = ['cut', 'one', 'cut', 'two', 'cut', 'cut', 'three'];
    const files = Object.fromEntries(texts.map((text, index) => [`in/${index}.md`, text]));
    const script = ({ text }) => ({ content: text, finish: text === 'cut' ? 'length' : 'stop' });
    const box = await library(files, script, { breaker: { limit: 2 } });
    const { subtasks, calls } = await box.run([{ ...WRITER, sources: ['in'] }]);
    expect(calls.map(({ text }) => text)).toEqual(texts.slice(0, -1));
    expect(subtasks[0]).toMatchObject({ state: 'blocked', completed: 2 });
    expect(subtasks[0].problem.match(/\d\.md/g)).toEqual(['0.md', '2.md', '4.md', '5.md']);
    expect(box.read('out/3.md')).toBe('two\n');
  });

  test('a page that was cut off waits for a retry, which takes an edit to the skill', async () => {
    const file = 'workspace/skills/two/SKILL.md';
    const chat = (max_tokens) => ({ task: '{{ inputs.source_text }}', max_tokens });
    const skill = (limit) =>
      metaSkill([emit('a', 'ready'), { id: 'b', kind: 'llm_chat', depends_on: 'a', with: chat(limit) }]);
    const texts = ['cut', 'one', 'cut', 'two', 'cut', 'three'];
    const files = Object.fromEntries(texts.map((text, index) => [`in/${index}.md`, text]));
    let finish = 'length';
    const script = ({ text }) => ({ content: text, finish: text === 'cut' ? finish : 'stop' });
    const box = await library({ ...files, [file]: skill(10) }, script, { breaker: { limit: 2 } });
    const again = () => box.run([{ ...WRITER, skill: 'two' }]);
    await again();

    await skip(box.workspace, 'w', [box.path('in/4.md')]);
    const { calls, subtasks } = await again();
    expect([calls, subtasks[0].problem.match(/\d\.md/g)]).toEqual([[], ['0.md', '2.md']]);

    box.write(file, skill(1000));
    finish = 'stop';
    await retry(box.workspace, 'w');
    expect(await again()).toMatchObject({ calls: { length: 2 }, subtasks: [{ state: 'done' }] });
  });

  test('a cut-off or empty reply fails its unit, also where the skill or an agent would take it', async () => {
    const files = {
      'cut/a.md': 'cut',
      'empty/b.md': 'empty',
      'cut2/c.md': 'cut',
      ...skillOf('short', { max_tokens: 9 }),
    };
    const script = ({ text }) => (/^empty$/.test(text) ? ' ' : { content: 'Half a sen', finish: 'length' });
    const box = await library(files, script);
    const { subtasks, calls } = await box.run([
      { ...WRITER, name: 'a', skill: 'short', sources: ['cut'] },
      { ...WRITER, name: 'b', sources: ['empty'] },
      { ...WRITER, name: 'c', skill: 'sub-agent', sources: ['cut2'] },
    ]);
    expect(subtasks.map(({ state, problem }) => [state, /was (cut off|empty)/.exec(problem)[1]])).toEqual([
      ['need_user', 'cut off'],
      ['need_user', 'empty'],
      ['need_user', 'cut off'],
    ]);
    expect(subtasks[0].problem).toContain(box.path('cut/a.md'));
    expect(existsSync(box.path('out'))).toBe(false);
    expect(calls[3].text).toContain('saved as a file');
    expect(calls[3].tools.map((tool) => tool.function.name)).not.toContain('append_data');
  });

  test("a person's file is kept, even one saved during the call, and a link made after the approval is not followed", async () => {
    const box = await library(
      { 'in/a.md': 'a', 'in/b.md': 'b', 'in/c.md': 'c', 'in/z/d.md': 'd', 'out/a.md': 'mine' },
      (call) => {
        if (call.text === 'b') box.write('out/b.md', 'mine too');
        return shout(call);
      },
    );
    mkdirSync(box.path('elsewhere'));
    const first = await box.run([WRITER], { between: () => symlinkSync(box.path('elsewhere'), box.path('out/z')) });
    expect(first.subtasks[0]).toMatchObject({ state: 'blocked', problem: expect.stringContaining('was not approved') });
    expect(first.files.map(({ state }) => state)).toEqual(['foreign', 'foreign', 'written']);
    expect(existsSync(box.path('elsewhere/d.md'))).toBe(false);

    rmSync(box.path('out/z'));
    box.write('out/c.md', '\ufeffC\r\n');
    const second = await box.run([WRITER], { fresh: true });
    expect(second.calls.map(({ text }) => text)).toEqual(['c', 'd']);
    expect([box.read('out/a.md'), box.read('out/b.md')]).toEqual(['mine', 'mine too']);
  });

  test('files written among the sources never become sources, even when their own has gone', async () => {
    const box = await library({ 'in/a.md': 'a', 'in/b.md': 'b' });
    const subtasks = [{ ...WRITER, write_to: 'in/{{ source.stem }}.ja{{ source.ext }}' }];
    await box.run(subtasks);
    renameSync(box.path('in/b.md'), box.path('in/c.md'));
    const { outline, files } = await box.run(subtasks, { project: 'renamed' });
    expect(outline).toContain(
      `Deleted source: ${box.path('in/b.md')}. Made from it, and left in place: ${box.path('in/b.ja.md')}`,
    );
    expect(files).toMatchObject([
      { file: box.path('in/a.ja.md'), state: 'reused' },
      { file: box.path('in/c.ja.md'), state: 'written' },
    ]);
  });
});

describe('a plan that is run again', () => {
  const PASS = '{"score": 100, "reason": "fine"}';

  test('pays for no unit, review or synthesis until its text, skill, input or model changes', async () => {
    const box = await library({ 'in/a.md': '- a', 'in/b.md': '- b' }, (call) =>
      /"score"/.test(call.text) ? PASS : shout(call),
    );
    const read = { name: 'read', skill: 'one', sources: ['in'], acceptance: ['It is loud'] };
    const sum = { name: 'sum', skill: 'one', depends_on: ['read'] };
    const first = await box.run([read, sum], { synthesis: true });
    expect(first.calls).toHaveLength(5);
    const again = await box.run([read, sum], { synthesis: true });
    expect(again).toMatchObject({ calls: [], reused: 3, items: first.items, synthesis: first.synthesis });
    expect(again.outline).toContain('- 3 reused, 0 to run');

    box.write('in/b.md', '- B');
    const sameData = await box.run([read, sum], { synthesis: true });
    expect(sameData.outline).toContain('1 reused, 1 to run, 1 to run only if');
    expect(sameData.calls.map(({ text }) => text)).toEqual(['- B']);

    const toRun = async (change) => Number(/(\d) to run/.exec((await box.plan([{ ...read, ...change }])).outline)[1]);
    expect([await toRun({ weight: 2 }), await toRun({ input: 'other' }), await toRun({ model: 'other' })]).toEqual([
      0, 2, 2,
    ]);
    box.write(...Object.entries(skillOf('one', { system: 'edited' }))[0]);
    expect(await toRun({ weight: 3 })).toBe(2);
  });

  test('before it has finished, names the files that are new, and takes an edited list as an edited plan', async () => {
    const subtasks = [{ name: 'a', goal: 'Do', sources: ['in'], sources_from: 'list.md' }];
    const files = { 'in/a.md': 'a', 'x.md': 'x', 'y.md': 'y', 'list.md': 'x.md' };
    const box = await library({ ...files, 'plan.yaml': { project: 'job', goal: 'Do', subtasks } });
    const onNotice = (text) => box.notices.push(text);
    const plan = async () => (await planOperation(box.workspace, { file: box.path('plan.yaml'), onNotice })).project;
    await plan();
    box.write('list.md', '# Only a remark\n- [x] x.md');
    box.write('in/b.md', 'b');
    expect((await plan()).name).toBe('job');
    expect(box.notices).toEqual([
      `Added since job was planned, and left for the next run of this plan: ${box.path('in/b.md')}`,
    ]);
    box.write('list.md', 'y.md');
    expect((await plan()).subtasks[0].sources.map(({ location }) => location)).toEqual(
      ['y.md', 'in/a.md', 'in/b.md'].map(box.path),
    );
  });

  test('fetches a page again, and goes by its text', async () => {
    const pages = { '/a': 'a', '/dir/': 'b' };
    const server = createServer((request, response) =>
      response.setHeader('content-type', 'text/plain').end(pages[request.url]),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const sources = Object.keys(pages).map((path) => `http://127.0.0.1:${server.address().port}${path}`);
    const box = await library({});
    await box.run([{ ...WRITER, sources }]);
    pages['/dir/'] = 'changed';
    const { outline, calls } = await box.run([{ ...WRITER, sources }]);
    expect(outline).toContain('0 reused, 0 to run, 2 to run only if');
    expect(calls.map(({ text }) => text)).toEqual(['changed']);
    expect([box.read('out/a'), box.read('out/dir/index')]).toEqual(['A\n', 'CHANGED\n']);
  });

  test('repeats commands, deliveries, and agents that looked round or wrote', async () => {
    const box = await library({ 'in/a.md': 'proof: channel=c; message_id=1; location=here' }, ({ text, messages }) => {
      if (text.startsWith('proof')) return text;
      const call = { Look: { name: 'list_dir' }, Write: { name: 'write_file', args: { path: 'x', content: 'x' } } }[
        /^(Look|Write)/.exec(messages[1].content)?.[0]
      ];
      return call && messages.length === 2 ? { calls: [call] } : 'Done.';
    });
    const subtasks = [
      { name: 'command', command: LOGS_ITS_RUN },
      { name: 'deliver', skill: 'one', sources: ['in'], delivery: true },
      { name: 'look', goal: 'Look' },
      { name: 'write', goal: 'Write', sources: ['in'] },
      { name: 'think', goal: 'Think' },
    ];
    expect((await box.run(subtasks)).calls).toHaveLength(6);
    const again = await box.run(subtasks);
    expect(again).toMatchObject({ complete: true, reused: 1, outline: expect.stringContaining('1 reused, 4 to run') });
    expect(again.calls).toHaveLength(5);
    expect(box.read('events')).toBe('ran\nran\n');
  });

  test('is resumed if `tasks run` never gave its report, so that not even a command is repeated', async () => {
    const plan = {
      project: 'job',
      goal: 'Do',
      subtasks: [{ name: 'a', goal: 'Do', command: LOGS_ITS_RUN }],
    };
    const box = rig({ 'plan.yaml': plan });
    await runOperation(box.workspace, { file: box.path('plan.yaml'), approve: () => true });
    const again = async () => (await box.cli(['tasks', 'run', '--file', 'plan.yaml', '--yes', '--json'])).json.project;
    expect([await again(), box.read('events')]).toEqual(['job', 'ran\n']);
    expect([await again(), box.read('events')]).toEqual(['job-2', 'ran\nran\n']);
  });
});
