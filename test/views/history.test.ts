import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { journalOf } from '../../src/board/events.js';
import { findSubtask } from '../../src/board/lookup.js';
import { Activity } from '../../src/subagent/activity.js';
import { LiveSubtask } from '../../src/views/live-subtask.js';
import { readLogs } from '../../src/views/logs.js';
import { skillRun } from '../../src/views/skill-run.js';
import { board } from '../support/board.js';
import { modelServer } from '../support/model-server.js';

const AT = '2026-01-01T00:00:00.000Z';
const PLAN = [
  ['read', 'llm_chat'],
  ['check', 'llm_chat'],
];
const hop = (number) => ({ type: 'hop_start', hop: number, pid: 1, data_bytes: 0, completed: 0, total: 9, next: 'Go' });
const started = (run) => ({
  type: 'run_started',
  run,
  skill: 's',
  digest: '',
  input: '',
  source: `${run}.md`,
  plan: PLAN,
});
const step = (run, id) => ({ run, step: id, kind: 'llm_chat', ms: 100 });
const finished = (run, id) => ({ type: 'step_finished', ...step(run, id), status: 'completed', output: `of ${run}` });
const ended = (run) => ({ type: 'run_finished', run, isStructured: false });
const unitFailed = (source, fields) => ({
  type: 'unit_failed',
  source,
  reason: 'empty',
  tries: 2,
  is_final: true,
  ...fields,
});
const verdict = (state, claim) => ({ type: 'verdict', state, failures: 0, refusals: 0, claim });

/** A planned subtask whose journal the test writes. */
async function journalled() {
  const box = board([{ name: 'a' }]);
  await box.plan();
  const subtask = findSubtask(box.workspace, 'a');
  const journal = journalOf(subtask);
  journal.append([hop(1)]);
  const opening = readFileSync(journal.file, 'utf8').replace(/"at":"[^"]+"/g, `"at":"${AT}"`);
  const textOf = (records) => records.map((record) => `${JSON.stringify({ at: AT, ...record })}\n`).join('');
  return {
    subtask,
    write(records) {
      writeFileSync(journal.file, opening + textOf(records));
      return new LiveSubtask(subtask);
    },
    append: (...records) => appendFileSync(journal.file, textOf(records)),
    log: (json = false) => logOf(box, json),
  };
}

async function logOf(box, json = false) {
  const found = [];
  for await (const { lines, record } of readLogs(box.workspace, { id: 'a', json }))
    found.push(...(json ? [record] : lines));
  return found;
}

test("a step that is left out is logged only for a person's own skill", async () => {
  const { write, log } = await journalled();
  const skipped = (run, id) => ({ ...finished(run, id), status: 'skipped', output: '' });
  write([started('x'), skipped('x', 'read'), { ...started('y'), skill: 'translate' }, skipped('y', 'check')]);
  expect((await log()).filter((line) => line.includes('skipped'))).toEqual([expect.stringContaining('Step read')]);
});

test('however runs interleave, each step and failure stays with its own', async () => {
  const { write, log } = await journalled();
  const recordsOf = (run, fails) => {
    const error = { code: 'x', kind: 'other', message: `bad ${run}` };
    const ending = fails
      ? [
          { type: 'step_failed', ...step(run, 'check'), error },
          { type: 'run_failed', run, error, isStructured: false },
          unitFailed(`${run}.md`, { run_id: run, reason: error.message }),
        ]
      : [finished(run, 'check'), ended(run)];
    return [
      started(run),
      { type: 'activity', hop: 1, text: 'read', steps: [[run, 'read']] },
      finished(run, 'read'),
      ...ending,
    ];
  };
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.boolean(), { minLength: 2, maxLength: 6 }),
      fc.infiniteStream(fc.nat()),
      async (fails, picks) => {
        const queues = fails.map((one, index) => recordsOf(`r${index}`, one));
        const records = [];
        for (let left = queues; left.length > 0; left = left.filter((queue) => queue.length > 0))
          records.push(left[picks.next().value % left.length].shift());
        const live = write(records);
        const lines = await log();
        for (const [index, hasFailed] of fails.entries()) {
          const [id, source] = [`r${index}`, `r${index}.md`];
          expect(lines.filter((line) => line.includes(`[${source}]`)).map((line) => line.split('] ')[1])).toEqual([
            'It runs the skill s',
            'Step read is running',
            `Step read took 0.1 s: of ${id}`,
            ...(hasFailed
              ? [`Step check failed: bad ${id}`, `✗ It is a gap after 2 tries: bad ${id}`]
              : [`Step check took 0.1 s: of ${id}`]),
          ]);
          expect(live.history.listRuns().filter((run) => run.id === id)).toMatchObject([
            { label: source, state: hasFailed ? 'blocked' : 'done', isGap: hasFailed },
          ]);
          const failures = live.history.failures.filter((failure) => failure.source === source);
          expect(failures.map(({ message }) => message)).toEqual(hasFailed ? [`bad ${id}`] : []);
          expect(skillRun(live, id).steps.map(({ output, error }) => error ?? output)).toEqual([
            `of ${id}`,
            `${hasFailed ? 'bad' : 'of'} ${id}`,
          ]);
        }
      },
    ),
    { seed: 1, numRuns: 30 },
  );
});

test('the form is that of the question which is asked, also in a later hop', async () => {
  const { write, append } = await journalled();
  const paused = (run, question) => ({
    type: 'run_paused',
    run,
    step: 'read',
    question,
    form: { intro: run, fields: [] },
  });
  const asks = (next) => verdict('need_user', { tag: 'need_user', completed: 0, total: 9, next, files: [] });
  const live = write([
    started('x'),
    started('y'),
    paused('x', 'Which? Or none?'),
    paused('y', 'Which?'),
    asks('Which? Or none?'),
  ]);
  expect(live.history.form?.intro).toBe('x');
  append(hop(2), { type: 'run_answered', run: 'x', step: 'read', text: 'none' }, ended('x'), asks('Which?'));
  live.refresh();
  expect(live.history.form?.intro).toBe('y');
});

test('a run is running only in a hop that has worked on it', async () => {
  const { write } = await journalled();
  const resumed = { type: 'activity', hop: 2, text: 'read', steps: [['x', 'read']] };
  const { history } = write([started('x'), started('y'), verdict('waiting'), hop(2), started('z'), resumed]);
  expect(history.listRuns().map(({ state }) => state)).toEqual(['running', 'waiting', 'running']);
});

test('an early gap stays listed among thousands of runs, until it is retried', async () => {
  const { write, append, log } = await journalled();
  const others = Array.from({ length: 2000 }, (_, index) => [started(`r${index}`), ended(`r${index}`)]).flat();
  const live = write([unitFailed('scan.pdf', { pages: [2, 3], reason: 'pages 2–3: empty', tries: 1 }), ...others]);
  const listed = live.history.listRuns();
  expect([listed.length, listed[0]]).toMatchObject([
    201,
    { label: 'scan.pdf', isGap: true, problem: 'pages 2–3: empty' },
  ]);
  expect(live.history.failures).toMatchObject([{ source: 'scan.pdf', message: 'pages 2–3: empty' }]);
  expect((await log())[1]).toBe('  [scan.pdf] ✗ It is a gap after 1 try: pages 2–3: empty');
  append({ type: 'retried' });
  live.refresh();
  expect(live.history.listRuns()[0]).toMatchObject({ state: 'blocked', isGap: false });
});

test('a source that could not be read is no longer listed as a gap once it has been', async () => {
  const { write } = await journalled();
  const read = { type: 'source_recovered', source: 'x.md' };
  const { history } = write([unitFailed('x.md', { run_id: undefined }), read, started('x'), ended('x')]);
  expect(history.listRuns()).toMatchObject([{ label: 'x.md', state: 'done' }]);
});

test("the first release's runs, which name no source, keep their labels and their log", async () => {
  const { write, log } = await journalled();
  const { history } = write([
    { ...started('x'), source: undefined },
    { type: 'activity', hop: 1, text: 'read: thinking' },
  ]);
  expect(history.listRuns()).toMatchObject([{ id: 'x', label: 'Go', state: 'running' }]);
  expect(await log()).toEqual(['Hop 1 starts', '  It runs the skill s', '  Step read is running']);
});

test('the log shows an unknown or a damaged record, and nothing acts on it', async () => {
  const { write, log } = await journalled();
  const { history } = write([
    { type: 'new_thing', size: 3 },
    { type: 'closed', reason: 7 },
    { type: 'note', at: 'noon' },
  ]);
  expect(history.progress.state).toBe('running');
  expect(await log()).toEqual(['Hop 1 starts', '  new thing: size=3', '  closed: reason=7']);
  expect((await log(true)).slice(1)).toEqual([
    { at: AT, type: 'new_thing', size: 3 },
    { at: AT, type: 'closed', reason: 7 },
  ]);
});

test('units at one step are counted, and each is named once', async () => {
  const { subtask, write, log } = await journalled();
  const live = write(['x', 'y', 'z'].map(started));
  const activity = new Activity(subtask, 1);
  for (const runs of [['x', 'y'], ['z']]) {
    for (const run of runs) void activity.during('read', new Promise(() => {}), [run, 'read']);
    await vi.waitUntil(async () => (await log()).at(-1) === `  [${runs.at(-1)}.md] Step read is running`, 30_000);
  }
  activity.close();
  live.refresh();
  expect(live.history.progress.open?.activity).toBe('read ×3');
  expect((await log(true)).slice(-2).map(({ steps }) => steps.map(([run]) => run))).toEqual([['x', 'y'], ['z']]);
});

test("a real run's log tells apart two sources of one name", async () => {
  const model = await modelServer(({ text }) => (text.includes('heron') ? '- heron' : '- otter'));
  const box = board([{ name: 'a', sources: ['north/notes.md', 'south/notes.md'] }], { env: model.env });
  box.write('north/notes.md', 'A heron.');
  box.write('south/notes.md', 'An otter.');
  await box.run();
  expect((await logOf(box)).filter((line) => line.includes('💬')).sort()).toEqual([
    '  [north/notes.md] 💬 - heron',
    '  [south/notes.md] 💬 - otter',
  ]);
});

test('a hop that is stopped, lost or goes on after a failure is not logged as one more', async () => {
  const { write, log } = await journalled();
  const waiting = (fields) => ({ ...verdict('waiting'), failures: 1, ...fields });
  const live = write([
    waiting({ reason: 'It crashed.' }),
    ...[hop(2), { type: 'hop_stop', hop: 2, why: 'person' }, waiting({ reason: 'It was stopped.' })],
    ...[hop(3), waiting({ reason: 'It was lost.', is_interrupted: true })],
    ...[hop(4), waiting({ refusals: 1 })],
  ]);
  expect((await log()).filter((line) => !/^(Hop| )/.test(line))).toEqual([
    '🔁 Failure 1: It crashed.',
    'It was stopped.',
    'It was lost.',
  ]);
  expect(live.history.failures).toHaveLength(1);
});
