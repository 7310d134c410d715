import { expect, test } from 'vitest';
import { readData } from '../../src/board/data-file.js';
import { retry } from '../../src/operations/tasks/intervene.js';
import { steer } from '../../src/operations/tasks/steer.js';
import { stopSubtask } from '../../src/operations/tasks/stop-subtask.js';
import { status } from '../../src/views/status.js';
import { board, counts, states } from '../support/board.js';
import { hang, modelServer } from '../support/model-server.js';
import { project, shell } from '../support/project.js';
import { until } from '../support/sandbox.js';

const times = (text, part) => text.split(part).length - 1;
const unitsOf = (box, name) => [...readData(box.fileOf(name, '数据'))].flatMap(({ header }) => header ?? []);
const lineOf = (box, name) => status(box.workspace).groups[0].views.find((view) => view.name === name);

test('an agent gets each note once and in its place, across a kill, and answers again for a late one', async () => {
  const read = { calls: [{ name: 'read_file', args: { path: 'a.md' } }] };
  const model = await modelServer([
    async () => {
      const steered = await box.tasks('steer', 'guides', 'Only', 'temples {{ 1 + 1 }}');
      expect(steered.json).toMatchObject({ reaches: 'next_turn', notes: [{ is_read: false }] });
      return read;
    },
    hang,
    async () => {
      await steer(box.workspace, 'guides', 'No prices');
      return '- Kiyomizu: 400 yen';
    },
    '- Kiyomizu: a temple',
    '- Ginkakuji: a temple',
  ]);
  const box = board([{ name: 'guides', sources: ['a.md', 'b.md'] }], {
    files: { 'a.md': 'Kiyomizu', 'b.md': 'Ginkakuji' },
    env: model.env,
  });
  const run = box.startRun();
  await until(() => model.requests.length === 2 && lineOf(box, 'guides').activity === 'thinking after read_file a.md');
  process.kill(box.journal('guides').find(({ type }) => type === 'hop_start').pid, 'SIGKILL');
  const result = await run.ended;

  expect(counts(result)).toEqual({ Kiyomizu: 1, Ginkakuji: 1 });
  expect(box.dataText('guides')).not.toContain('yen');
  expect(unitsOf(box, 'guides').map(({ no_reuse }) => no_reuse)).toEqual([true, true]);
  expect(model.requests.map(({ text }) => times(text, 'Only temples {{ 1 + 1 }}'))).toEqual([0, 1, 1, 1, 1]);
  expect(model.requests.map(({ text }) => times(text, 'No prices'))).toEqual([0, 0, 0, 1, 1]);
  expect(model.requests[2].messages).toEqual(model.requests[1].messages);
  expect(model.requests[3].messages.map(({ role }) => role).join(' ')).toBe(
    'system user assistant tool user assistant user',
  );
  expect(result.json.subtasks[0]).toMatchObject({ activity: null, notes: [{ is_read: true }, { is_read: true }] });
});

test("a note reaches a MetaSkill's later model steps", async () => {
  const model = await modelServer([
    async () => {
      await until(() => lineOf(box, 'job').activity === 'draft');
      await steer(box.workspace, 'job', 'Be brief');
      return 'a draft';
    },
    'good',
    '- the end',
  ]);
  const steps = [
    { id: 'draft', kind: 'llm_chat' },
    { id: 'rate', kind: 'llm_classify', output_choices: ['good', 'bad'], depends_on: ['draft'] },
    { id: 'polish', kind: 'llm_chat', depends_on: ['rate'] },
  ];
  const skill = {
    name: 'three',
    description: 'Three steps',
    kind: 'meta',
    final_text_mode: 'raw',
    composition: { steps },
  };
  const box = board([{ name: 'job', skill: 'three' }], {
    files: { 'workspace/skills/three/SKILL.md': `---\n${JSON.stringify(skill)}\n---\n` },
    env: model.env,
  });
  expect(states(await box.run())).toEqual({ job: 'done' });
  expect(model.requests.map(({ text }) => times(text, 'Be brief'))).toEqual([0, 1, 1]);
  expect(unitsOf(box, 'job')).toMatchObject([{ no_reuse: true }]);
});

test('one subtask is stopped while the others go on, and a retry resumes it with its work and its notes', async () => {
  const slow = shell(`if [ $OPENCLAW_HOP = 2 ]; then cat > brief; data '- b'; tag done; exit; fi
    data '- a'; log started; gate steered
    for n in 1 2; do openclaw-tasks tasks checkpoint $OPENCLAW_TASK_ID --completed 1/2 >> told; done
    log told; gate never`);
  const box = board([
    { name: 'slow', command: slow, resources: [] },
    { name: 'other', command: shell('gate go; tag done'), resources: [] },
    { name: 'after', command: shell('tag done'), resources: [], depends_on: ['slow'] },
  ]);
  const run = box.startRun();
  await box.event('started');
  expect((await steer(box.workspace, 'slow', 'Hurry')).reaches).toBe('next_checkpoint');
  expect((await steer(box.workspace, 'after', 'Later')).reaches).toBe('next_hop');
  box.write('steered', '');
  await box.event('told');
  expect(times(box.read('told'), 'Hurry')).toBe(1);

  expect((await box.tasks('stop', 'slow')).json).toMatchObject({
    state: 'partial',
    cause: 'stopped',
    completed: 1,
    failures: 0,
  });
  expect(box.statusText('slow')).toContain('Stopped by the user.');
  box.write('go', '');
  const first = await run.ended;
  expect([first.code, states(first)]).toEqual([3, { slow: 'partial', other: 'done', after: 'waiting' }]);
  expect(lineOf(box, 'slow').hop).toBe(1);

  await retry(box.workspace, 'slow');
  expect(counts(await box.run())).toEqual({ a: 1, b: 1 });
  expect(times(box.read('brief'), 'Hurry')).toBe(1);
});

test('a subtask that is stopped before it starts gets no hop, and what cannot be steered or stopped says why', async () => {
  const box = await project([{ name: 'held' }, { name: 'quick', command: shell('tag done') }]);
  const { workspace } = box;
  for (const _ of [1, 2]) expect((await stopSubtask(workspace, 'held')).view.cause).toBe('stopped');
  expect(await box.supervise()).toMatchObject([{ state: 'partial', hop: 0 }, { state: 'done' }]);
  expect((await steer(workspace, 'held', 'x'.repeat(7999))).message).toContain('after you answer or retry it');
  await expect(steer(workspace, 'held', 'xx')).rejects.toThrow('room for 1 more');
  await expect(steer(workspace, 'held', ' ')).rejects.toThrow('The note is empty');
  await expect(steer(workspace, 'quick', 'x')).rejects.toThrow('is done, so it can take no note');
  await expect(stopSubtask(workspace, 'quick')).rejects.toThrow('is done, so it has nothing to stop');
});
