import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { patchLines } from '../../src/views/patch-lines.js';
import { doing, passes, planned, repository } from '../repo/rig.js';
import { browserTest } from '../support/browser.js';
import { button, card, follow, overflowOf, textsOf } from './locators.js';
import { served } from './served.js';

const TESTS =
  "test('adds', () => {\n  assert(add(1, 1) === 2);\n});\ntest('takes', () => {\n  assert(take(2, 1) === 1);\n});\n";

browserTest('a change is read, sent back, accepted and merged', async (newPage) => {
  const box = repository({
    'name.txt': 'old\n',
    'sum.test.js': TESTS,
    'check.sh': '#!/bin/sh\necho "not ok 1 - flaky"\nexit 1\n',
  });
  const gate = box.path('gate');
  // It holds a merge until the gate is there, and then fails once both changes are in.
  const together = passes(
    `case $PWD in */merged) until [ -e ${gate} ]; do sleep 0.02; done; grep -q takes sum.test.js || { echo "takes is untested"; exit 1; };; esac`,
  );
  const job = await planned(box, {
    repo: { path: 'app', check: ['./check.sh'] },
    subtasks: [
      doing(
        'rename',
        'if [ -e big.txt ]; then echo newer > name.txt; else printf "<b>new\\033\\n" > name.txt; seq 30000 > big.txt; fi',
        { acceptance: together },
      ),
      doing(
        'trim',
        'head -3 sum.test.js > short; mv short sum.test.js; if grep -q "Say why"; then echo "// take is gone" >> sum.test.js; fi',
      ),
    ],
  });
  const [web, page] = await Promise.all([served(box), newPage({ viewport: { width: 375, height: 700 } }), job.spawn()]);
  await page.goto(web.url.href);
  await follow(page, 'See the change');
  const [rename, trim] = ['rename', 'trim'].map((name) => card(page, `The change of ${name}`));
  await trim.getByText(/sum.test.js: tests deleted/).waitFor();
  expect(await textsOf(trim.locator('.patch tr.removed'))).toEqual([
    "4−test('takes', () => {",
    '5−  assert(take(2, 1) === 1);',
    '6−});',
  ]);
  const request = async (change, text) => {
    await button(change, 'Request changes…').press('Enter');
    await page.getByRole('dialog').getByRole('textbox').fill(text);
    await button(page, 'Send it back').click();
  };
  await request(trim, 'Say why');
  await trim.getByText('// take is gone').waitFor();
  await button(trim, 'Accept the change').press('Enter');
  await trim.getByText(/accepted by you/).waitFor();

  await follow(page, 'tidy');
  expect(await textsOf(page.getByRole('list', { name: 'Failed before any work' }))).toEqual([
    expect.stringMatching(/check.sh.*flaky/),
  ]);
  expect(await textsOf(rename.getByRole('list', { name: 'Checks' }).locator('.mark'))).toEqual([
    'Fails only as it did before',
    'Passed',
  ]);
  await rename.locator('summary', { hasText: 'name.txt' }).press('Enter');
  expect(await textsOf(rename.locator('.patch tr.added'))).toEqual(['1+<b>new^[']);
  await rename.locator('summary', { hasText: 'big.txt' }).press('Enter');
  await button(rename, 'Last').first().click();
  await rename.getByRole('row', { name: '30000 + 30000' }).waitFor();
  expect(await rename.getByRole('row').count()).toBeLessThan(420);
  expect(await overflowOf(page)).toBe(0);

  await request(rename, 'Call it newer');
  await rename.getByRole('row', { name: '1 + newer' }).waitFor();

  const merge = card(page, 'Merge');
  await button(merge, 'Merge').press('Enter');
  await merge.getByText('Merging', { exact: true }).waitFor();
  expect((await web.act('merge', { project: 'tidy' })).error).toMatch(/still at work/);
  writeFileSync(gate, '');
  await merge.getByText('After trim was merged, this failed:').waitFor();
  await merge.getByText(/\ntakes is untested\n/).waitFor();
  await button(merge, 'Waive that check…').press('Enter');
  await button(page, 'Yes, waive it').press('Enter');
  const { branch } = job.project.repo;
  await merge.getByText(`git -C ${box.root} merge ${branch}`).waitFor();
  expect(box.git('show', `${branch}:name.txt`)).toBe('newer');
  await merge.getByText('Diff of the merged branch').click();
  expect(await textsOf(merge.locator('.diff summary code'))).toEqual(['big.txt', 'name.txt', 'sum.test.js']);
});

test("a patch's lines are numbered, and content that looks like a header stays", () => {
  const patch = [
    'diff --git a/a b/a',
    'old mode 100644',
    'index 1..2',
    '--- a/a',
    '+++ b/a',
    '@@ -7,2 +9,2 @@ f()',
    ' same',
    '--- a',
    '+++ b',
    '\\ No newline at end of file',
    '',
  ];
  expect(patchLines(patch.join('\n')).map(({ kind, number, text }) => [kind, number, text])).toEqual([
    ['note', undefined, 'old mode 100644'],
    ['note', undefined, '@@ -7,2 +9,2 @@ f()'],
    ['same', 9, 'same'],
    ['removed', 8, '-- a'],
    ['added', 10, '++ b'],
    ['note', undefined, '\\ No newline at end of file'],
  ]);
});
