import { existsSync, mkdirSync, readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { readProject } from '../../src/board/project.js';
import { cleanup } from '../../src/operations/housekeeping/cleanup.js';
import { plan } from '../../src/operations/tasks/plan.js';
import { PickableFolder } from '../../src/planner/picked-sources.js';
import { expandSource } from '../../src/planner/sources.js';
import { keepUpload, uploadsIn } from '../../src/workspace/uploads.js';
import { hasOwnTrash } from '../report/rig.js';
import { browserTest } from '../support/browser.js';
import { modelServer } from '../support/model-server.js';
import { numbers } from '../support/notes.js';
import { project } from '../support/project.js';
import { sandbox, until } from '../support/sandbox.js';
import { labelOf, rowsIn, ticketsCsv } from '../support/tickets.js';
import { button, card, follow, overflowOf, textsOf } from './locators.js';
import { served } from './served.js';

const GOAL = 'Label each ticket as bug or billing';
const READING = { answer: 'table', task: 'Label it', fields: [{ name: 'category', choices: ['bug', 'billing'] }] };

browserTest('a job is dropped in, sampled, and then finished with no page or server', async (newPage) => {
  const asked = [];
  const gate = { isShut: false };
  const model = await modelServer(async (request) => {
    const rows = rowsIn(request);
    if (rows.length === 0) return JSON.stringify(READING);
    await until(() => !gate.isShut);
    asked.push(...rows.map(({ ticket }) => ticket));
    return JSON.stringify({ rows: rows.map(({ row, ticket }) => ({ row, category: labelOf(ticket) })) });
  });
  const all = numbers(130);
  const box = sandbox({ 'old/more.csv': ticketsCsv(all.slice(128)), 'old/.env': 'KEY=1' }, model.env);
  const [web, page] = await Promise.all([served(box), newPage({ viewport: { width: 375, height: 700 } })]);
  await page.goto(web.url.href);
  await follow(page, 'New job');
  await page.getByLabel('What should be done?').fill(GOAL);
  const csv = (name, text) => ({ name, mimeType: 'text/csv', buffer: Buffer.from(text) });
  await page
    .getByLabel('Choose files')
    .setInputFiles([csv('my tickets.csv', ticketsCsv(all.slice(0, 126))), csv('none.csv', '')]);
  await page.getByText('It is empty.').waitFor();
  await button(page, 'Plan it').click();
  await page.getByRole('alert').getByText('Wait for them, or remove them').waitFor();
  await button(page, 'Remove none.csv').click();
  await page.evaluate(
    (text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], 'late.csv'));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    },
    ticketsCsv(all.slice(126, 128)),
  );
  await page.getByText(/^Pick from/).press('Enter');
  await button(page, 'Open old').press('Enter');
  await page.getByRole('checkbox', { name: 'more.csv' }).press('Space');
  expect(await textsOf(page.locator('.entries li'))).toEqual(['more.csv']);
  await page.getByText(/^late.csv \d+ B/).waitFor();
  expect(await overflowOf(page)).toBe(0);

  await page.reload();
  expect(await textsOf(page.getByRole('list', { name: 'Sources' }).locator('p'))).toEqual(
    [/^my tickets.csv \d kB/, /^late.csv/, /^old\/more.csv/].map((text) => expect.stringMatching(text)),
  );
  expect(await page.getByLabel('What should be done?').inputValue()).toBe(GOAL);
  await button(page, 'Plan it').press('Enter');
  await page.getByText(/3 sources, 130 rows/).waitFor();
  await page.getByText(/^Estimate: \d+ or more model calls/).waitFor();
  expect(asked).toEqual([]);

  await page.evaluate(() =>
    new MutationObserver(() => {
      window.wasPaused ||= document.body.textContent.includes('no supervisor is running');
    }).observe(document.body, { childList: true, characterData: true, subtree: true }),
  );
  await button(page, 'Run a sample first').press('Enter');
  await page.getByText(/^A sample of .* runs in the background/).waitFor();
  expect(await page.evaluate(() => window.wasPaused)).toBe(false);
  await card(page, 'Sample done')
    .getByText(/The rest, going by the sample: ~\d+ model calls/)
    .waitFor();
  await page.getByRole('row', { name: /TICKET 3, sent.*billing/ }).waitFor();
  expect(asked.length).toBeLessThan(130);
  const stored = () => readProject(box.workspace, 'label-each-ticket-as');
  expect(existsSync(stored().output)).toBe(false);

  gate.isShut = true;
  await button(page, 'Run the rest').press('Enter');
  await page
    .getByRole('status')
    .getByText(/^label-each-ticket-as runs in the background/)
    .waitFor();
  web.child.kill('SIGKILL');
  await web.ended;
  gate.isShut = false;
  await until(() => stored().finished_at);
  expect(asked.toSorted((a, b) => a - b)).toEqual(all);
  expect(box.read(stored().output)).toMatch(/TICKET 129, sent \| billing/);
});

browserTest('with no model the form says how to set one, and no request reaches a file outside', async (newPage) => {
  const box = sandbox({ 'notes/a.md': 'a', '.env': 'KEY=1' });
  const outside = sandbox({ 'secret.md': 'x' });
  const [web, page] = await Promise.all([served(box), newPage()]);
  await page.goto(`${web.url.href}#job=new`);
  await card(page, 'No model is set').getByText('openclaw-tasks init').waitFor();
  const refusal = async (more) => (await web.act('planJob', { goal: GOAL, picked: [], uploads: [], ...more })).error;
  expect(await refusal({ picked: ['notes'] })).toMatch(/^No model is set. Run `openclaw-tasks init` in a terminal/);
  const secret = outside.path('secret.md');
  expect(await refusal({ picked: [secret] })).toMatch(/is not among the files below/);
  for (const upload of [secret, relative(box.workspace.uploads, secret)])
    expect(await refusal({ uploads: [upload] })).toMatch(/is not in the workspace/);
  expect((await web.read('folder', { path: '..' })).error).toMatch(/is not among the files below/);

  const gbk = box.write('gbk.txt', Buffer.from([0xb9, 0xa4, 0xb5, 0xa5]));
  const subtasks = [{ name: 'read', goal: 'Read', sources: [gbk] }];
  await plan(box.workspace, { plan: { project: 'old', goal: 'Read', subtasks } });
  expect((await web.read('proposal', { project: 'old' })).outline).toMatch(
    /gbk.txt: is not UTF-8 text. Save it as UTF-8/,
  );

  const send = (query, more) =>
    web.raw(`/upload?${new URLSearchParams(query)}`, { method: 'POST', body: 'x', ...more });
  const { token } = web;
  expect((await send({ name: 'a.md' })).status).toBe(403);
  expect((await send({ name: 'a.md', token }, { headers: { origin: 'http://localhost:1' } })).status).toBe(403);
  const tooLarge = await send({ name: 'big.csv', token }, { body: Buffer.alloc(64 * 1024 * 1024 + 1) });
  expect(tooLarge.text).toMatch(/larger than 64 MB/);
  expect(readdirSync(box.workspace.uploads)).toEqual([]);
});

test('only a plain file or folder below the root can be picked', () => {
  const box = sandbox({
    'secret.md': 'x',
    ...Object.fromEntries(
      [
        'a.md',
        '.env',
        '.git/config',
        'notes/b.md',
        'notes/.env',
        'notes/deep/c.md',
        'notes/mixed/d.md',
        'notes/mixed/d.md~',
      ].map((name) => [`root/${name}`, 'x']),
    ),
  });
  const root = box.path('root');
  const links = { 'out.md': '../secret.md', up: '..', 'key.md': '.env', 'notes/mixed/up': '../../..' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  const folder = new PickableFolder(root);
  expect(folder.list('').map(({ name }) => name)).toEqual(['notes', 'a.md']);

  const secret = box.path('secret.md');
  const escapes = [
    '..',
    '../secret.md',
    'notes/../../secret.md',
    '..\\secret.md',
    secret,
    '/',
    '~',
    '~/x',
    '.',
    './a.md',
  ];
  const others = [
    '*',
    '**/*.md',
    '{..,notes}/*.md',
    `file://${secret}`,
    'http://localhost/a',
    'a.md\0',
    'a.md/x',
    '%2e%2e',
  ];
  const hidden = ['.env', '.git', '.git/config', 'notes/.env', 'up/secret.md', ...Object.keys(links)];
  for (const path of [...escapes, ...others, ...hidden]) {
    expect(() => folder.sourcesOf([path]), path).toThrow('is not among the files below');
    expect(() => folder.list(path), path).toThrow('is not among the files below');
  }

  const { sources, links: left } = folder.sourcesOf(['notes']);
  const below = (files) => files.map((file) => relative(root, file));
  expect([below(sources), left]).toEqual([['notes/b.md', 'notes/deep', 'notes/mixed/d.md'], ['notes/mixed/up']]);
  expect(below(sources.flatMap((source) => expandSource(source, '/')))).toEqual([
    'notes/b.md',
    'notes/deep/c.md',
    'notes/mixed/d.md',
  ]);
});

const bytesOf = async function* (text) {
  yield Buffer.from(text);
};

test.each([
  ['../../orchestrator.yaml', 'orchestrator.yaml'],
  ['C:\\fakepath\\工单 1.CSV', '工单-1.CSV'],
  ['.env', 'env'],
  ['..', 'task'],
  ['~{{ a }}*\0\n.md', 'a.md'],
  [`${'x'.repeat(400)}.xlsx`, `${'x'.repeat(96)}.xlsx`],
])('an upload has a safe name: %#', async (name, kept) => {
  const { workspace } = sandbox();
  const upload = await keepUpload(workspace, name, bytesOf('x'));
  expect(upload).toBe(`2d711642b726b044/${kept}`);
  expect(uploadsIn(workspace)).toEqual([join(workspace.uploads, upload)]);
});

test('clean-up offers an upload with the last project that reads it, and an unused one when it is idle', async () => {
  const [own, shared, idle, fresh] = ['a', 'b', 'c', 'd'].map(
    (name) => `workspace/web-uploads/${name.repeat(16)}/${name}.md`,
  );
  const files = Object.fromEntries([own, shared, idle, fresh].map((name) => [name, 'x']));
  const box = await project([{ name: 'read', sources: [own, shared] }], { files });
  const subtasks = [{ name: 'again', goal: 'Read', command: ['true'], sources: [box.path(shared)] }];
  await plan(box.workspace, { plan: { project: 'other', goal: 'Read', subtasks } });
  utimesSync(box.path(idle), 0, 0);
  const offered = async (options) =>
    (await cleanup(box.workspace, { project: 'job', ...options })).files.flatMap(({ path, group, reason }) =>
      path.includes('web-uploads') ? `${group} ${reason}` : [],
    );
  expect(await offered({ recent: true })).toEqual(['kept read', 'kept read', 'older upload', 'kept other']);
  box.track('read').record({ type: 'closed', reason: 'Enough' });
  expect(await offered({})).toEqual(['kept recent', 'kept read', 'older upload', 'kept other']);
  expect(await offered({ recent: true })).toEqual(['project upload', 'kept read', 'older upload', 'kept other']);
  if (!hasOwnTrash) return;
  mkdirSync(box.env.HOME);
  expect((await box.tasks('cleanup', 'job', '--recent', '--yes')).json.failure).toBeUndefined();
  expect([own, shared, idle, fresh].map((name) => existsSync(dirname(box.path(name))))).toEqual([
    false,
    true,
    false,
    true,
  ]);
});
