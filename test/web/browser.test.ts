import { once } from 'node:events';
import { appendFileSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { journalOf } from '../../src/board/events.js';
import { findSubtask } from '../../src/board/lookup.js';
import { readProject } from '../../src/board/project.js';
import { plan } from '../../src/operations/tasks/plan.js';
import { supervisorLease } from '../../src/supervisor/leases.js';
import { renderStatus, status } from '../../src/views/status.js';
import { hasOwnTrash } from '../report/rig.js';
import { board } from '../support/board.js';
import { browserTest } from '../support/browser.js';
import { modelServer } from '../support/model-server.js';
import { shell } from '../support/project.js';
import { sandbox, until } from '../support/sandbox.js';
import { emit, metaSkill } from '../support/skills.js';
import { button, card, follow, overflowOf } from './locators.js';
import { served } from './served.js';

const trip = metaSkill(
  [
    {
      id: 'details',
      kind: 'user_input',
      clarify: {
        intro: 'Tell me of the trip.',
        fields: [
          { name: 'season', type: 'enum', options: ['spring', 'autumn'], required: true, prompt: 'Which season?' },
          { name: 'days', type: 'integer', min: 1, max: 9, default: 3 },
          { name: 'elements', required: true, prompt: 'What do you like?' },
          { name: 'children', type: 'boolean' },
        ],
      },
    },
    { id: 'advise', kind: 'llm_chat', depends_on: ['details'], with: { task: 'Advise on {{ outputs.details }}' } },
  ],
  { name: 'trip' },
);

browserTest('a person takes a job from its plan to the trash, and the work outlives the server', async (newPage) => {
  const model = await modelServer(['- Kiyomizu: for the **maples**']);
  const box = board(
    [
      {
        name: 'slow',
        command: shell('data "- Kiyomizu"; log "slow $OPENCLAW_HOP"; gate end; tag done'),
        resources: [],
      },
      {
        name: 'flaky',
        command: shell('[ -e mended ] || { echo "no signal" >&2; exit 1; }; data "- Gion"; tag done'),
        resources: [],
      },
      { name: 'ask', skill: 'trip', resources: [] },
      { name: 'last', command: shell('tag done'), depends_on: ['ask', 'slow', 'flaky'] },
    ],
    {
      files: { 'workspace/skills/trip/SKILL.md': trip, 'home/.profile': '' },
      settings: { breaker: { limit: 2 } },
      env: model.env,
    },
  );
  const isAtRest = () => !supervisorLease(box.workspace, 'job').liveOwner();
  const [first, page] = await Promise.all([served(box), newPage()]);
  await page.goto(first.url.href);
  await page.getByText('Nothing is on the board yet').waitFor();

  // Another process plans, and the keyboard alone approves.
  await plan(box.workspace, { file: box.path('plan.yaml') });
  await card(page, 'job').getByText('ask (parallel): trip').waitFor();
  expect(box.events()).toEqual([]);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await card(page, 'flaky').getByText('no signal').waitFor();

  // What is typed into a form outlasts the changes around it.
  const form = card(page, 'ask');
  await form.getByLabel('Which season?').selectOption('autumn');
  await form.getByLabel('What do you like?').fill('temples: "old" ones\nand 抹茶');
  const running = page.getByRole('region', { name: 'Running' });
  await box.event('slow 1');
  await button(running, 'Steer…').click();
  await page.keyboard.type('Temples only');
  await button(page, 'Send the note').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await page.locator(':focus').allInnerTexts()).toEqual(['Steer…']);
  await button(running, 'Stop').click();
  await card(page, 'slow').getByText('Stopped', { exact: true }).waitFor();

  // With no supervisor left, an answer and a retry each have to start one.
  await until(isAtRest);
  await button(form, 'Answer').click();
  await page.getByText('1 done').waitFor();
  expect(model.requests[0].text).toContain(
    JSON.stringify({ season: 'autumn', days: 3, elements: 'temples: "old" ones\nand 抹茶' }),
  );
  await until(isAtRest);
  box.write('mended', '');
  await button(card(page, 'flaky'), 'Retry').click();
  await page.getByText('2 done').waitFor();

  await follow(page, 'job');
  await follow(page, 'Graph');
  const graph = page.getByRole('region', { name: 'Dependency graph' });
  expect(await graph.waitFor().then(() => graph.getByRole('link').allTextContents())).toEqual([
    'slowStopped',
    'flakyDone',
    'askDone',
    'lastWaiting',
  ]);
  expect(await graph.locator('.canvas > svg path').count()).toBe(3);
  const tops = await graph.getByRole('link').evaluateAll((all) => all.map((one) => one.getBoundingClientRect().top));
  expect([tops[0] < tops[1], tops[1] < tops[2]]).toEqual([true, true]);
  await follow(page, 'Timeline');
  await page.getByRole('img', { name: /Hop 1: failed.*Hop 2: failed.*Hop 3: done/ }).waitFor();
  await follow(page, 'Tokens');
  await page.getByRole('columnheader', { name: 'Calls' }).waitFor();
  expect(await page.getByRole('row').nth(1).innerText()).toMatch(/^ask\s+[1-9]\d+\s+1\s/);
  await follow(page, 'ask');
  expect(await card(page, 'Step advise').locator('strong').innerText()).toBe('maples');
  await page.goBack();
  await follow(page, 'flaky');
  await follow(page, 'Failures (2)');
  await page.getByText('no signal').nth(1).waitFor();
  await page.goBack();
  await page.goBack();
  await follow(page, 'slow');
  await page.getByText('Temples only').waitFor();

  await until(isAtRest);
  await button(page, 'Give it up…').click();
  await button(page, 'Yes, give it up').click();
  await button(page, 'Reopen').click();
  await box.event('slow 2');
  first.child.kill('SIGKILL');
  await page.getByRole('alert').getByText('The server has ended').waitFor();
  box.write('end', '');
  await until(isAtRest);
  expect(status(box.workspace).groups[0].views.map(({ state }) => state)).toEqual(Array(4).fill('done'));

  await page.goto((await served(box)).url.href);
  await button(page, 'Write the report').click();
  await page.getByText('The report is in').waitFor();
  await follow(page, 'job');
  expect(await page.getByRole('table', { name: 'Ranking' }).locator('b').first().innerText()).toBe('Kiyomizu');
  await follow(page, 'Report');
  await card(page, 'job.md').getByRole('cell', { name: 'Gion' }).waitFor();
  if (!hasOwnTrash) return;
  await button(page, 'Clean up…').click();
  await button(page, 'List those too').click();
  await button(page, 'Move 12 files to the trash').waitFor();
  expect(readdirSync(box.workspace.tasks)).toHaveLength(12);
  await button(page, 'Move 12 files to the trash').click();
  await page.getByText('Nothing is on the board yet').waitFor();
  expect([readdirSync(box.workspace.tasks), existsSync(box.path('workspace/outputs/job.md'))]).toEqual([[], true]);
});

browserTest("a sample goes on, and a subagent's plan is approved with none of it hidden", async (newPage) => {
  const command = ['echo', 'x'.repeat(21_000), 'the tail'];
  const child = { project: 'child', goal: 'Help', subtasks: [{ name: 'help', goal: 'Help', command }] };
  // Its first hop only says that a command cannot be sampled.
  const boss = shell('[ $OPENCLAW_HOP = 2 ] && openclaw-tasks tasks run --file child.yaml; tag done');
  const box = board([{ name: 'boss', command: boss }], { files: { 'child.yaml': child } });
  const [{ url }, page] = await Promise.all([served(box), newPage(), box.run('--sample', '1')]);
  await page.goto(url.href);
  await button(page, 'Run the rest').click();
  await button(page, 'Approve its subagents').waitFor();
  expect(await card(page, 'boss').innerText()).toContain('the tail');
  expect(renderStatus(box.workspace, status(box.workspace, 'job').groups[0])).toContain('the tail');
  expect(readProject(box.workspace, 'child').approved_at).toBeUndefined();
  await button(page, 'Approve its subagents').click();
  await page.getByText('1 done').waitFor();
  expect(readProject(box.workspace, 'child').approved_at).toBeDefined();
});

browserTest('planted markup is shown as text on every page, and loads nothing', async (newPage) => {
  const elsewhere = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
  onTestFinished(() => void elsewhere.close());
  await once(elsewhere, 'listening');
  const address = `http://127.0.0.1:${elsewhere.address().port}`;
  const tags = `<img src=${address}/a onerror=window.planted=1><script>window.planted=1</script>`;
  const markdown = `![pixel](${address}/b) [run](javascript:window.planted=1) [act](/act/start) [site](${address}/c)`;
  const planted = `${tags} ${markdown}`;
  const skill = metaSkill(
    [
      emit('say', planted),
      {
        id: 'each',
        kind: 'fan_out',
        iterable: [tags],
        fan_out_template: { kind: 'tool_call', tool: 'emit_text', tool_args: { text: '{{ item }}' } },
      },
      {
        id: 'ask',
        kind: 'user_input',
        depends_on: ['say'],
        clarify: { intro: planted, fields: [{ name: 'a', prompt: planted }] },
      },
    ],
    { name: 'plant' },
  );
  const box = board([{ name: 'bait', goal: planted, skill: 'plant' }], {
    plan: { goal: planted },
    files: { 'workspace/skills/plant/SKILL.md': skill },
  });
  const [{ url }, page] = await Promise.all([served(box), newPage(), box.run()]);
  const origins = new Set();
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  const showsText = async (within) => {
    await within.getByText(tags).first().waitFor();
    expect(await page.locator('main :is(img, script), main a:not([href^="#"], [href^="http:"])').count()).toBe(0);
  };

  await page.goto(url.href);
  await showsText(card(page, 'bait').locator('label'));
  await follow(page, 'bait');
  await showsText(card(page, 'Step say'));
  await showsText(card(page, 'Step each_0'));
  const links = card(page, 'Step say').getByRole('link');
  expect(await links.evaluateAll((all) => all.map(({ text, href, rel }) => [text, href, rel]))).toEqual([
    ['[image: pixel]', `${address}/b`, 'noreferrer'],
    ['site', `${address}/c`, 'noreferrer'],
  ]);
  await follow(page, 'Task');
  await showsText(page.locator('.file'));
  await follow(page, 'Data');
  await page.getByText('It is empty so far.').waitFor();
  // As an editor would.
  appendFileSync(
    box.fileOf('bait', '数据'),
    `- an item: ${planted}\n\n${'*'.repeat(20_000)}deep${'*'.repeat(20_000)}\n`,
  );
  await showsText(page.locator('.file'));
  await follow(page, 'job');
  await showsText(page.getByRole('table', { name: 'Ranking' }));
  expect([await page.evaluate(() => window.planted), [...origins]]).toEqual([undefined, [url.origin]]);
});

browserTest('1,000 subtasks and a large data file fit a dark phone', async (newPage) => {
  const box = sandbox();
  const file = (index, kind) => `workspace/tasks/part-${index}_20260426_${kind}.md`;
  for (let index = 1000; index < 2000; index++)
    box.write(file(index, '状态'), `- Status: ${index === 1777 ? '❌ Blocked' : '✅ Done'}\n`);
  writeFileSync(
    box.path(file(1777, '数据')),
    `${'- an item: 清水寺\n'.repeat(1_000_000)}- ${'long'.repeat(200)}\n- the end\n`,
  );
  const page = await newPage({ viewport: { width: 360, height: 700 }, colorScheme: 'dark' });
  await page.goto((await served(box)).url.href);
  await follow(page, 'Written by hand');
  await follow(page, 'Graph');
  await page.getByRole('button', { name: /^part-1000 and 999 more/ }).waitFor();
  expect([await page.getByRole('row').count(), await overflowOf(page)]).toEqual([51, 0]);
  expect(await page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor)).toBe('rgb(19, 20, 23)');

  await button(page, 'Blocked 1').click();
  await page.getByText('1 subtask', { exact: true }).waitFor();
  await page.getByRole('table').getByRole('link').click();
  await button(page, 'Last').first().click();
  await page.getByText('the end').waitFor();
  expect(await overflowOf(page)).toBe(0);
});

browserTest("a subtask's runs are listed by source, with its gaps", async (newPage) => {
  const model = await modelServer(['- heron']);
  const box = board([{ name: 'birds', sources: ['a.md'] }], { env: model.env, files: { 'a.md': 'A heron.' } });
  await box.run();
  const gap = { source: box.path('scan.pdf'), reason: 'It has no text.', tries: 1, is_final: true };
  journalOf(findSubtask(box.workspace, 'birds')).append({ type: 'unit_failed', ...gap });
  const page = await newPage();
  await page.goto((await served(box)).url.href);
  await follow(page, 'job');
  await follow(page, 'Graph');
  await follow(page, 'birds');
  await page.getByRole('combobox').selectOption({ label: '2. scan.pdf (Gap)' });
  await page.getByText('It has no text.').waitFor();
  expect(await page.getByRole('option').allTextContents()).toEqual(['The latest', '1. a.md', '2. scan.pdf (Gap)']);
});

browserTest('a family grows in the graph, and its question has Yes and No', async (newPage) => {
  const box = board([
    { name: 'list', command: shell('data "- a"; data "- b"; tag done') },
    { name: 'audit', for_each: { x: { from: 'list', max: 1 } }, command: shell('[ -e hold ] && gate end; tag done') },
  ]);
  await box.run();
  const [server, page] = await Promise.all([served(box), newPage()]);
  const stale = await server.act('answer', {
    id: findSubtask(box.workspace, 'audit').id,
    hop: 0,
    text: 'yes',
    question: 'Another',
  });
  expect(JSON.stringify(stale)).toContain('has moved on');
  await page.goto(server.url.href);
  await follow(page, 'job');
  await follow(page, 'Graph');
  const graph = page.getByRole('region', { name: 'Dependency graph' });
  await graph.getByText('audit-a').waitFor();
  await button(card(page, 'audit'), 'No').waitFor();
  await graph.getByText('Asks to grow').waitFor();
  box.write('hold', '');
  await button(card(page, 'audit'), 'Yes').click();
  await graph.getByText('audit-b').waitFor();
  await graph.getByText('Growing').waitFor();
  box.write('end', '');
  await graph.getByText('2/2').waitFor();
});
