import { readFileSync, rmSync } from 'node:fs';
import readXlsx from 'read-excel-file/node';
import { expect } from 'vitest';
import { appendUnit } from '../../src/board/data-file.js';
import { digestOf } from '../../src/system/digest.js';
import { rig } from '../report/rig.js';
import { browserTest } from '../support/browser.js';
import { modelServer } from '../support/model-server.js';
import { ticketsJob } from '../support/tickets.js';
import { button, card, overflowOf, textsOf } from './locators.js';
import { served } from './served.js';

const MARKUP = '<img src=x onerror=alert(1)>';

async function downloaded(page, name) {
  const arrival = page.waitForEvent('download');
  await page.getByRole('link', { name }).press('Enter');
  return readFileSync(await (await arrival).path());
}

browserTest('by keyboard: retry a gap, see why a row has its label, correct it and download', async (newPage) => {
  let isMended = false;
  const reply = (entries, tickets, { text }) => {
    if (text.includes('<row>')) return JSON.stringify({ quote: text.includes('TICKET 3,') ? 'ticket 3' : 'a refund' });
    return isMended ? entries : entries.filter((_, index) => tickets[index] < 59);
  };
  const box = await ticketsJob(60, reply, { subtask: { batch: 30 } });
  await box.run();
  const [{ url }, page] = await Promise.all([served(box), newPage()]);
  await page.goto(`${url.href}#project=job`);
  const bars = page.getByRole('figure', { name: 'Counts of category' }).getByRole('button');
  const rows = page.getByRole('table', { name: 'Table tickets' }).locator('tbody tr');
  const dialog = page.getByRole('dialog');
  const shows = (locator, texts) => expect.poll(() => locator.allTextContents(), { timeout: 30_000 }).toEqual(texts);

  await page.getByRole('region', { name: 'What the result lacks' }).getByText('tickets.csv, row 61').waitFor();
  await shows(bars, ['bug 39 67.2%', 'billing 19 32.8%']);
  isMended = true;
  await button(page, 'Retry').press('Enter');
  await shows(bars, ['bug 40 66.7%', 'billing 20 33.3%']);

  await button(page, 'Next').first().press('Enter');
  await shows(rows.first(), ['00051TICKET 51, sentbilling']);
  await button(page, 'zip').press('Enter');
  await page.keyboard.press('Enter');
  await shows(rows.first(), ['00060TICKET 60, sentbilling']);
  await bars.last().press('Enter');
  await page.getByRole('searchbox').pressSequentially('ticket 3,');
  await shows(rows.locator('td:first-child'), ['00033', '00003']);

  await rows.first().getByRole('button').press('Enter');
  await button(dialog, 'Ask which words show it (one model call)').press('Enter');
  await dialog.getByText('the model gave “a refund”, which is not in the row').waitFor();
  await page.keyboard.press('Escape');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await dialog.getByText('tickets.csv, row 4').waitFor();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await shows(dialog.locator('mark'), ['TICKET 3,']);
  await dialog.getByLabel('The right value').press('ArrowUp');
  await button(dialog, 'Correct it').press('Enter');
  await shows(bars, ['bug 41 68.3%', 'billing 19 31.7%']);
  await button(page, 'category: billing ✕').press('Enter');
  await page.getByText('6 of 60 records').waitFor();
  const csv = String(await downloaded(page, 'Download 6 as CSV'));
  expect(csv).toMatch(/^\ufeffzip,text,category\r\n00053,.*\r\n00003,"TICKET 3, sent",bug\r\n$/s);
  await page.getByRole('searchbox').fill('');
  const [table] = await readXlsx(await downloaded(page, 'Download XLSX'));
  expect([table.data.length, table.data.at(-3)]).toEqual([61, ['00003', 'TICKET 3, sent', 'bug']]);

  rmSync(box.path('tickets.csv'));
  await page.setViewportSize({ width: 375, height: 700 });
  await page.getByLabel('Show').selectOption('Corrected');
  await button(page, 'bug corrected, was billing').press('Enter');
  await dialog.getByText('The file has gone. This is the row as it was read.').waitFor();
  expect(await overflowOf(page)).toBe(0);
  await button(dialog, 'Undo the correction').press('Enter');
  await shows(bars, ['bug 40 66.7%', 'billing 20 33.3%']);
});

browserTest('a reference shows its passage, names split and join, and a follow-up is answered', async (newPage) => {
  const model = await modelServer(({ text }) =>
    text.includes('Which is old') ? 'Kiyomizu is old [1].' : 'Go early [2].',
  );
  const files = {
    'a.md': `Day one.\n\n${MARKUP} The *wooden* stage\nis old. Tea follows.`,
    'b.md': 'Clear Water Temple',
  };
  const box = rig({ ...files, 'secret.md': 'Uji is private' }, model.env);
  await box.project([{ name: 'guides', sources: Object.keys(files) }], { synthesis: true });
  const { data } = box.track('guides').subtask.files;
  const units = {
    'a.md': '- Kiyomizu: "the wooden stage is old"',
    'b.md': '- Clear Water Temple',
    'secret.md': '- Uji',
  };
  for (const [name, text] of Object.entries(units)) {
    const source = box.path(name);
    appendUnit(data, { key: source, source, attempt: 1, file_digest: digestOf(readFileSync(source)) }, text);
  }
  await box.aggregate();
  const [{ url }, page] = await Promise.all([served(box), newPage()]);
  await page.goto(`${url.href}#project=job`);
  const dialog = page.getByRole('dialog');
  const passageOf = async (reference) => {
    await reference.press('Enter');
    await dialog.getByText(box.path('')).waitFor();
    const shown = { text: await dialog.innerText(), marks: await dialog.locator('mark').allTextContents() };
    await page.keyboard.press('Escape');
    return shown;
  };

  const first = await passageOf(button(page, '[1] a.md'));
  expect(first).toEqual({ text: expect.stringContaining(MARKUP), marks: ['The *wooden* stage\nis old.'] });
  expect(first.text).toMatch(/line 3/);
  expect(first.text).not.toMatch(/changed/);
  box.write('b.md', 'Now: Clear Water Temple');
  expect(await passageOf(button(card(page, 'Synthesis'), '2'))).toEqual({
    text: expect.stringContaining('The source has changed since it was read'),
    marks: ['Clear Water Temple'],
  });
  const foreign = await passageOf(button(page, '[3] secret.md'));
  expect(foreign.text).toMatch(/not one of this project's own sources/);
  expect(foreign.text).not.toMatch(/private/);

  const names = page.getByRole('table', { name: 'Ranking' }).locator('b');
  await page.getByLabel('Count this name').selectOption('Clear Water Temple');
  await page.getByLabel('as this one').selectOption('Kiyomizu');
  await button(page, 'Join').press('Enter');
  await button(page, 'Split off Clear Water Temple').waitFor();
  expect(await textsOf(names)).toEqual(['Kiyomizu', 'Uji']);
  await page.getByText('Report out of date').first().waitFor();
  await button(page, 'Split off Clear Water Temple').press('Enter');
  await names.nth(2).waitFor();

  await page.getByLabel('A question about these results').fill('Which is old?');
  await page.keyboard.press('Enter');
  rmSync(box.path('a.md'));
  expect((await passageOf(button(card(page, 'Which is old?'), '1').first())).text).toMatch(/The source has gone/);
});
