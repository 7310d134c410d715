import { appendFileSync, rmSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { appendUnit } from '../../src/board/data-file.js';
import { readProject, updateProject } from '../../src/board/project.js';
import { cleanup } from '../../src/operations/housekeeping/cleanup.js';
import { answer } from '../../src/operations/tasks/intervene.js';
import { supervisorLease } from '../../src/supervisor/leases.js';
import { hasOwnTrash, rig } from '../report/rig.js';
import { browserTest } from '../support/browser.js';
import { project, shell } from '../support/project.js';
import { emit, metaSkill } from '../support/skills.js';
import { button, card, follow, overflowOf, textsOf } from './locators.js';
import { served } from './served.js';

// The page says only what is so. Most boards here are put straight into their state, which spares running them.

const PHONE = { viewport: { width: 375, height: 700 }, colorScheme: 'dark' };

async function open(box, newPage, route = '', options = {}) {
  const [{ url }, page] = await Promise.all([served(box), newPage(options)]);
  await page.goto(`${url.href}#${route}`);
  return page;
}

const verdict = (state, more) => ({ type: 'verdict', state, failures: 0, refusals: 0, ...more });
const approve = (box) =>
  updateProject(box.workspace, 'job', (stored) => void Object.assign(stored, { approved_at: stored.created_at }));
const rowOf = (page, name) => page.getByRole('row').filter({ has: page.getByRole('link', { name, exact: true }) });

/** This process stands in for the project's supervisor, so an action starts none. */
function holdLease(lease) {
  lease.take();
  onTestFinished(() => lease.release());
}

browserTest('a result names its sources, shows the units that count, and says all that it lacks', async (newPage) => {
  const box = rig({ 'zod/package.json': '{}', 'hono/package.json': '{}', 'old.md': 'x' });
  const sources = ['zod/package.json', 'hono/package.json', 'old.md'];
  await box.project(
    [
      { name: 'needs', sources },
      { name: 'notes', data: '- x' },
    ],
    { acceptance: [{ min_items: 500 }], synthesis: true },
  );
  const [needs, notes] = [box.track('needs'), box.track('notes')];
  const { data } = needs.subtask.files;
  const [zod, hono, old] = sources.map(box.path);
  appendUnit(data, { key: zod, source: zod, attempt: 1 }, '- refused');
  for (const source of [zod, hono, 'https://example.com/docs/a', 'https://example.com/docs/b'])
    appendUnit(data, { key: source, source, attempt: 2 }, '- left-pad');
  appendFileSync(data, '<!-- unit {"key":"torn","attempt":2} -->\n- half-writ');
  needs.record({ type: 'skipped', source: old });
  notes.record({ type: 'steered', text: 'Shorter' });
  await box.aggregate();

  const page = await open(box, newPage);
  const caveats = page.getByRole('list', { name: 'Caveats' }).getByRole('listitem');
  expect(await textsOf(caveats)).toEqual([
    'Criterion not met: At least 500 different items (The data has 2.)',
    expect.stringMatching(/^The report has no synthesis: No model is set/),
    'Skipped sources: old.md',
    'Finished before it read your note: notes',
  ]);
  expect(await page.locator('main').innerText()).not.toMatch(/Finished\n|Clean up/);
  await page.getByText('Incomplete', { exact: true }).waitFor();

  await follow(page, 'job');
  const names = ['zod/package.json', 'hono/package.json', 'example.com/…/a', 'example.com/…/b'];
  expect(await textsOf(page.locator('.ranking .facts > span'))).toEqual(names.map((name, n) => `[${n + 1}] ${name}`));
  await follow(page, 'Report');
  await card(page, 'job.md').getByText('[2] hono/package.json').waitFor();

  await page.evaluate((id) => location.assign(`#subtask=${id}&tab=data`), needs.subtask.id);
  expect(await textsOf(page.locator('.unit'))).toEqual(names.map((name) => `${name}left-pad`));
  await page.getByText('2 replaced or half-written units').waitFor();
  await button(page, 'Source').click();
  await page.locator('pre').getByText('half-writ').waitFor();
  await page.evaluate((id) => location.assign(`#subtask=${id}`), notes.subtask.id);
  await page.getByText('Too late: never read').waitFor();

  await follow(page, 'Board');
  appendFileSync(notes.subtask.files.data, '- y\n');
  await card(page, 'job').getByText('Report out of date').waitFor();
  await button(page, 'Write it again').click();
  await page.getByRole('status').getByText('The report is incomplete').waitFor();
  await page.getByText('Nothing is waiting on you.').waitFor();
  rmSync(notes.subtask.files.data);
  await caveats.getByText('The data file has gone: notes').waitFor();
});

browserTest('a card says why, acts once, and announces only what happened', async (newPage) => {
  const harvest = { skill: 'harvest', input: '(?<name>x)', sources: ['a/README.md', 'b/README.md'], resources: [] };
  const box = await project(
    [
      { name: 'db', command: shell('echo "FATAL: database is locked"; echo "0 errors"; exit 1'), resources: [] },
      { name: 'second', resources: [] },
      { name: 'third', resources: [] },
      { name: 'read', ...harvest },
      { name: 'think', skill: 'sub-agent', resources: [] },
      { name: 'last', depends_on: ['db', 'think'] },
    ],
    {
      settings: { breaker: { limit: 1 }, concurrency: 1 },
      files: { 'a/README.md': Buffer.from('caf\xe9 x', 'latin1'), 'b/README.md': Buffer.from('na\xefve x', 'latin1') },
    },
  );
  for (const name of ['second', 'third']) box.track(name).record(verdict('blocked', { reason: 'It broke.' }));
  await approve(box);
  await box.supervise();
  const states = () => box.views().map(({ state }) => state);
  const page = await open(box, newPage);
  await card(page, 'db').getByText('sh exited with status 1: FATAL: database is locked').waitFor();
  expect(await textsOf(card(page, 'read').getByRole('button'))).toEqual([
    'Retry',
    'Go on without a/README.md',
    'Go on without b/README.md',
    'Give it up…',
  ]);
  await button(card(page, 'think'), 'Go on').click();
  await card(page, 'think').getByRole('alert').getByText('Nothing was started. No model is set.').waitFor();
  expect(await page.getByRole('status').innerText()).toBe('');
  expect(await page.locator('main').innerText()).toMatch(/^(?!.* --[a-z]).*give its `encoding` in the plan/s);

  holdLease(supervisorLease(box.workspace, 'job'));
  await button(card(page, 'second'), 'Give it up…').dblclick();
  await page.getByRole('dialog', { name: 'Give up second?' }).waitFor();
  await page.keyboard.press('Enter');
  await button(page, 'Cancel').click();
  await button(card(page, 'second'), 'Retry').click();
  await card(page, 'second').waitFor({ state: 'detached' });
  expect(await page.locator(':focus').getAttribute('aria-label')).toBe('third');
  // The second half of a double-click, on the button that has moved under the pointer.
  await button(card(page, 'third'), 'Retry').hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button(card(page, 'db'), 'Give it up…').click();
  await button(page, 'Yes, give it up').click();
  await card(page, 'last').getByText('It depends on what was given up: db.').waitFor();
  expect(states()).toEqual(['closed', 'waiting', 'blocked', 'need_user', 'blocked', 'waiting']);

  await follow(page, 'job');
  expect(await rowOf(page, 'last').innerText()).toContain('Waits for db, think');
  expect(await rowOf(page, 'second').innerText()).toContain('Waits for its turn');
  expect(await rowOf(page, 'read').innerText()).toMatch(/Has gaps.*2 gaps: a\/README.md, b\/README.md/s);
  await follow(page, 'read');
  expect(await textsOf(page.getByRole('combobox').locator('option'))).toEqual([
    'The latest',
    '1. a/README.md (Gap)',
    '2. b/README.md (Gap)',
  ]);
  await follow(page, 'Gaps (2)');
  expect(await textsOf(page.getByRole('list', { name: 'Gaps' }).locator('.mark'))).toEqual(harvest.sources);
});

browserTest('a form sends what it shows, keeps what is typed, and is answered once', async (newPage) => {
  const fields = [
    { name: 'dest_city', required: true, prompt: 'Where to?' },
    { name: 'n_days', type: 'integer', max: 9, default: 3, prompt: 'How long?' },
    { name: 'pace', type: 'enum', options: ['slow', 'fast'], default: 'slow', prompt: 'Which pace?' },
  ];
  const ask = { id: 'q', kind: 'user_input', clarify: { intro: 'Tell me.', fields } };
  const skill = metaSkill([ask, emit('say', '- {{ outputs.q }}', { depends_on: ['q'] })], { name: 'trip' });
  const others = Array.from({ length: 11 }, (_, n) => ({ name: `other-${n}`, resources: [] }));
  const box = await project([...others, { name: 'ask', skill: 'trip', resources: [] }], {
    files: { 'workspace/skills/trip/SKILL.md': skill },
  });
  const setOthers = (event) => others.map(({ name }) => box.track(name).record(event));
  setOthers({ type: 'closed', reason: 'Not now.' });
  await approve(box);
  await box.supervise();
  await answer(box.workspace, 'ask', 'dest_city: Nara\nn_days: 30');
  await box.supervise();
  const lease = supervisorLease(box.workspace, 'job');
  holdLease(lease);

  const page = await open(box, newPage, 'project=job');
  const form = card(page, 'ask');
  const alerts = form.getByRole('alert');
  expect(await textsOf(alerts)).toEqual(['expected a whole number, at most 9.']);
  expect(await page.locator('main').innerText()).not.toMatch(/n_days|dest_city/);
  await form.getByLabel('Where to?').fill(' ');
  await button(form, 'Answer').click();
  await form.locator('label', { hasText: 'Where to?' }).getByText('an answer is needed.').waitFor();
  expect([await alerts.count(), await page.getByRole('status').innerText()]).toEqual([1, '']);

  await form.getByLabel('How long?').fill('');
  await form.getByLabel('Which pace?').selectOption('');
  await form.getByLabel('Where to?').fill('Kyo');
  setOthers([{ type: 'retried' }, verdict('blocked', { reason: 'It broke.' })]);
  await page.getByText('And 10 more subtasks for you').waitFor();
  await page.keyboard.type('to');
  await follow(page, 'Board');
  expect(await form.getByLabel('Where to?').inputValue()).toBe('Kyoto');

  const [request] = await Promise.all([page.waitForRequest(/act\/answer/), button(form, 'Answer').click()]);
  await page.getByText('ask has your answer.').waitFor();
  // What a second tab, opened at the same time, would send.
  const stale = { ...request.postDataJSON(), text: '{"dest_city": "Osaka"}' };
  expect((await (await page.request.post(request.url(), { data: stale })).json()).error).toMatch(/has moved on/);
  lease.release();
  await box.supervise();
  expect(box.dataText('ask')).toContain('- {"dest_city":"Kyoto"}');
});

browserTest('a clean-up names whose files it takes, and shows why it failed', async (newPage) => {
  const box = rig();
  await box.project([{ name: 'b', data: '- x' }], { project: 'older' });
  box.age(10);
  await box.project([{ name: 'a', data: '- x' }]);
  expect((await cleanup(box.workspace, { project: 'job' })).report).toContain('left idle, of older');
  const page = await open(box, newPage, 'project=job');
  const dialog = page.getByRole('dialog', { name: 'Clean up job' });
  await button(page, 'Clean up…').click();
  await dialog.getByText('None is of job. They are of other work that has lain idle for a week: older (3).').waitFor();
  await button(dialog, 'List those too').click();
  const move = button(dialog, 'Move only its 3 files to the trash');
  await move.waitFor();
  if (!hasOwnTrash) return;

  const obstacle = box.write('home/.local/share/Trash', '');
  await move.click();
  await dialog
    .getByRole('alert')
    .getByText(/The trash failed.*Nothing was deleted/)
    .waitFor();
  expect(readProject(box.workspace, 'job').cleaned_at).toBeUndefined();
  rmSync(obstacle);
  await move.click();
  await page.getByText('Moved 3 files to the trash.').waitFor();
  expect(['a', 'b'].map((name) => box.filesIn(undefined, new RegExp(`^${name}_`)).length)).toEqual([0, 3]);
});

browserTest('a phone shows whole names, every figure and every state, and keeps its place', async (newPage) => {
  const box = rig();
  const nameOf = (n) => `customer-interviews-north-${n}`;
  const table = `| city | size |\n|---|---|\n${`| ${'Kyoto '.repeat(100)} | 1 |\n`.repeat(90)}`;
  await box.project(
    Array.from({ length: 53 }, (_, n) => ({ name: nameOf(n), state: 'waiting', data: n === 52 ? table : [] })),
  );
  await approve(box);
  holdLease(supervisorLease(box.workspace, 'job'));
  const [busy, away, proposed] = [0, 1, 2].map((n) => box.track(nameOf(n)));
  for (const tracked of [busy, away]) {
    holdLease(tracked.lease);
    tracked.record({ type: 'hop_start', hop: 1, pid: process.pid, data_bytes: 0, completed: 0, total: 9, next: '' });
  }
  busy.record({ type: 'model_call', model: 'local', input: 1000, output: 234, is_estimate: true });
  box.write(`workspace/tasks/${busy.subtask.id}_状态.md`, '- Status: 🔄 Running\n- Progress: 3/9\n');
  away.record({ type: 'server_wait', wait: { kind: 'outage', text: 'Waiting for the model.' } });
  proposed.record(verdict('need_user', { cause: 'proposal', reason: 'May it run?' }));

  const page = await open(box, newPage, 'project=job', PHONE);
  expect(await rowOf(page, nameOf(0)).innerText()).toMatch(/about \d+ (s|min) left/);
  expect(await rowOf(page, nameOf(1)).innerText()).toMatch(/Waiting for the model.*Server away/s);
  expect(await rowOf(page, nameOf(2)).innerText()).toContain('Proposed');
  expect(await rowOf(page, nameOf(3)).innerText()).toContain(`Waits for its turn, after ${nameOf(0)}`);
  expect(await page.locator('.heading').innerText()).toMatch(/Waiting for the server.*or more left/s);
  const countCut = (all) =>
    all.filter((one) => one.scrollWidth > one.clientWidth || one.scrollHeight > one.clientHeight).length;
  expect([await page.locator('td:first-child, .node, .node b').evaluateAll(countCut), await overflowOf(page)]).toEqual([
    0, 0,
  ]);

  await follow(page, 'Tokens');
  await page.getByText('~ marks an estimate').waitFor();
  expect(await rowOf(page, nameOf(0)).innerText()).toMatch(/1 call\s+[\d.]+ (m?s|min)\s+price unknown\s+~1,234/);
  expect(await page.locator('main').innerText()).not.toContain('$');
  await button(page, 'Next').last().click();
  await rowOf(page, nameOf(52)).waitFor();
  await button(page, 'Previous').last().click();
  await rowOf(page, nameOf(49)).waitFor();
  const { y } = await page.locator('tbody tr').first().boundingBox();
  expect([y > 0 && y < 700, await page.locator(':focus').innerText()]).toEqual([true, 'Previous']);

  await follow(page, 'Graph');
  const search = page.getByRole('searchbox');
  await search.fill(busy.subtask.id);
  await page.getByText('1 subtask', { exact: true }).waitFor();
  await search.fill('north');
  await button(page, 'Next').first().click();
  await follow(page, nameOf(52));
  await follow(page, 'Data');
  await button(page, 'Next').first().click();
  await page.getByText('2 of 2').first().waitFor();
  expect(await textsOf(page.getByRole('columnheader'))).toEqual(['city', 'size']);
  await page.goBack();
  await page.goBack();
  await rowOf(page, nameOf(52)).waitFor();
  expect(await search.inputValue()).toBe('north');
});
