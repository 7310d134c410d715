import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { appendUnit, settledText } from '../../src/board/data-file.js';
import { journalOf } from '../../src/board/events.js';
import { outputFolder } from '../../src/board/subtask.js';
import { Journal } from '../../src/journal/journal.js';
import { replaceFile } from '../../src/system/durable.js';
import { cursorIn, Inbox } from '../../src/workers/inbox.js';
import { itemSchema, jobSchema } from '../../src/workers/messages.js';
import { Mirror } from '../../src/workers/mirror.js';
import { Outbox } from '../../src/workers/outbox.js';
import { packJob } from '../../src/workers/pack.js';
import { workspaceAt } from '../../src/workspace/paths.js';
import { loadSettings } from '../../src/workspace/settings.js';
import { project } from '../support/project.js';

const checkpoint = { completed: 0, total: 1, next: '' };
const numbered = (items, first = 1) => items.map((item, index) => ({ ...item, number: first + index }));

async function inHop(subtask = {}, options = {}) {
  const box = await project([{ name: 'one', ...subtask }], options);
  const tracked = box.track('one');
  const start = (hop) => tracked.record({ type: 'hop_start', hop, pid: 1, data_bytes: 0, ...checkpoint });
  start(1);
  const inbox = new Inbox(tracked, 1, { job: 'job', hop: 1, item: 0, dataBytes: 0 });
  const pack = () => {
    const { subtask, progress } = tracked;
    const about = { name: 'job', goal: '', language: 'en', budget: {} };
    const brief = { project: about, dependencies: [], checkpoint, parallel: 1 };
    return packJob({ brief, position: 1 }, { subtask, progress, journal: [] });
  };
  const endHop = () => tracked.recordVerdict({ state: 'waiting', failures: 0, refusals: 0 });
  return { box, tracked, subtask: tracked.subtask, inbox, start, endHop, pack };
}

test("a worker cannot give a verdict, a person's word or a refund, or write outside its folders", async () => {
  const records = [
    { type: 'verdict', state: 'done', failures: 0, refusals: 0 },
    { type: 'answered', text: 'yes' },
    { type: 'proposed', hop: 1, project: 'other', outline: '' },
    { type: 'journal', version: 2 },
    { type: 'data_received', data_bytes: 0 },
    { type: 'model_call', model: 'm', input: -1000, output: 0 },
  ];
  const isTaken = (record) =>
    itemSchema.validate({ kind: 'record', record: { at: '2026-01-01T00:00:00Z', ...record } });
  for (const record of records) expect(isTaken(record), record.type).toBe(false);
  expect(isTaken({ type: 'model_call', model: 'm', input: 1000, output: 0 })).toBe(true);
  expect(itemSchema.validate({ kind: 'file', place: 'output', path: '../x', base64: '' })).toBe(false);

  const { box, subtask, inbox } = await inHop();
  mkdirSync(outputFolder(subtask), { recursive: true });
  symlinkSync(box.dir, join(outputFolder(subtask), 'link'));
  const file = { kind: 'file', place: 'output', path: 'link/planted', base64: 'eA==' };
  await expect(inbox.apply(numbered([file]))).rejects.toThrow('is not inside');
  expect(existsSync(box.path('planted'))).toBe(false);
});

test('nothing is applied once its hop has been judged', async () => {
  const { box, inbox, start, endHop } = await inHop();
  endHop();
  start(2);
  const before = [box.dataText('one'), box.statusText('one'), box.journal('one')];
  const late = [
    { kind: 'data', text: '- late' },
    { kind: 'return', claim: { ...checkpoint, tag: 'done', files: [] } },
  ];
  expect(await inbox.apply(numbered(late))).toBe(false);
  expect([box.dataText('one'), box.statusText('one'), box.journal('one')]).toEqual(before);
});

test('data that a relay appended just before it was killed is not appended again, and a true repeat is', async () => {
  const { box, tracked, subtask, inbox, start, endHop } = await inHop();
  const same = { kind: 'data', text: '- same' };
  await inbox.apply(numbered([{ kind: 'taken', worker: 'w' }, same]));
  appendFileSync(subtask.files.data, '- same\n');
  endHop();
  start(2);
  const cursor = cursorIn([...journalOf(subtask).readNew()], 1);
  expect(cursor).toMatchObject({ job: 'job', item: 2 });
  await new Inbox(tracked, 2, cursor).apply(numbered([same, same], 3));
  expect(box.dataText('one').match(/- same/g)).toHaveLength(3);
});

test('the record of a side effect is synced before the worker is answered, though a file comes after it', async () => {
  const { inbox } = await inHop();
  const append = vi.spyOn(Journal.prototype, 'append');
  onTestFinished(() => append.mockRestore());
  const record = { type: 'step_begun', step: 'pay' };
  await inbox.apply(
    numbered([
      { kind: 'record', record },
      { kind: 'file', place: 'output', path: 'a', base64: '' },
    ]),
  );
  expect(append.mock.calls).toMatchObject([[[record], { sync: true }]]);
});

test('a file that a hop removes goes from the board too, also where a folder takes its name', async () => {
  const { box, subtask, inbox, pack } = await inHop();
  const onBoard = join(outputFolder(subtask), 'report');
  replaceFile(onBoard, 'old');
  const { job, contents } = pack();
  const own = workspaceAt(box.path('worker'));
  const mirror = new Mirror(box.path('mirror'), job, { runsCommands: false });
  mirror.layOut((index) => contents[index], { workspace: own, settings: loadSettings(own, {}) });
  const outbox = new Outbox(mirror);
  const copy = join(outputFolder(mirror.subtask), 'report');
  rmSync(copy);
  replaceFile(join(copy, 'one.md'), 'new');
  await inbox.apply(numbered(outbox.collect({ isLast: true })));
  expect(box.read(join(onBoard, 'one.md'))).toBe('new');
});

test('half a unit or half a line is held back', async () => {
  const { subtask } = await inHop();
  const file = subtask.files.data;
  const from = statSync(file).size;
  appendFileSync(file, '- whole\n- hal');
  expect(settledText(file, { from, isLast: false }).text).toBe('- whole');
  expect(settledText(file, { from, isLast: true }).text).toBe('- whole\n- hal');
  appendUnit(file, { key: 'k', attempt: 1 }, '- unit');
  const end = statSync(file).size;
  appendFileSync(file, '<!-- unit {"key":"torn","attempt":1} -->\n- torn\n');
  expect(settledText(file, { from, isLast: true })).toEqual({
    text: expect.stringMatching(/- unit\n<!-- \/unit -->$/),
    end,
  });
});

test("a job brings a command's script and sources, and cannot reach the worker's files or plant a skill", async () => {
  const files = { 'post.sh': 'echo', 'a.md': 'text', 'private.md': 'no' };
  const { box, pack } = await inHop({ command: ['sh', 'post.sh'], sources: ['a.md'] }, { files });
  const { job, contents } = pack();
  expect(job.files.filter(({ of }) => !of).map(({ path }) => path)).toEqual([box.path('a.md'), box.path('post.sh')]);
  const bad = [
    { files: [{ path: '/../x', isProgram: false }] },
    { files: [{ of: { id: '..', place: 'output' }, path: 'skills/x/SKILL.md', isProgram: false }] },
    { plan: { ...job.plan, id: '..' } },
    { plan: { ...job.plan, reuse_from: [{ id: '../../x', session_key: 'x' }] } },
    { workspace: '/../..' },
    { protocol: 0 },
  ];
  for (const change of bad) expect(jobSchema.validate({ ...job, ...change }), JSON.stringify(change)).toBe(false);

  job.files.push({ path: join(box.workspace.skills, 'planted/SKILL.md'), isProgram: false });
  job.plan.sources.push({ location: '../../../etc/passwd' });
  const own = workspaceAt(box.path('worker'));
  const mirror = new Mirror(box.path('mirror'), jobSchema.parse(job), { runsCommands: false });
  mirror.layOut((index) => contents[index] ?? Buffer.from('x'), { workspace: own, settings: loadSettings(own, {}) });
  const { plan, workspace } = mirror.subtask;
  expect(readFileSync(join(plan.cwd, 'post.sh'), 'utf8')).toBe('echo');
  expect(plan.sources.map(({ location }) => location)).toEqual(
    [box.path('a.md'), '/etc/passwd'].map((path) => box.path(`mirror/files${path}`)),
  );
  expect(existsSync(workspace.skills)).toBe(false);
});
