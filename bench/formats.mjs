// A long PDF and a long sheet, each at two sizes: read by the `sources` command, and by a whole job that needs no model.
import assert from 'node:assert/strict';
import { PDFDocument, StandardFonts } from 'pdf-lib';
import writeExcelFile from 'write-excel-file/node';
import { Board } from './support/board.mjs';
import { watchMemory } from './support/contenders.mjs';
import { compared, limited, rounded } from './support/table.mjs';

const SENTENCE = 'The committee met again, and agreed that the matter should be put off until the next meeting.';
const KINDS = ['bug', 'billing', 'delivery', 'account', 'other'];

export async function* measure({ sized, folder }) {
  const cases = [
    {
      unit: 'pages',
      count: sized(100),
      file: 'a.pdf',
      make: pdfOf,
      subtask: { skill: 'harvest', input: 'Minute \\d+' },
    },
    {
      unit: 'rows',
      count: sized(10_000),
      file: 'a.xlsx',
      make: sheetOf,
      subtask: { each: 'row', fields: {}, count_by: 'kind' },
    },
  ];
  for (const { unit, count, ...rest } of cases) {
    const [small, large] = [await both(folder, count, rest), await both(folder, count * 10, rest)];
    for (const [key, work] of Object.entries({ shown: '`sources --summary`', job: 'a whole job' })) {
      const times = { ours: large[key].seconds, theirs: small[key].seconds, against: `${rounded(count)} ${unit}` };
      yield compared(`${rounded(count * 10)} ${unit}, ${work}`, { ...times, unit: 's', atMost: 12 });
      yield {
        ...limited('… peak memory of the largest process', { ours: large[key].largest, unit: 'MB', under: 500 }),
        baseline: `${rounded(small[key].largest)} MB`,
      };
    }
  }
}

async function both(folder, count, { file, make, subtask }) {
  const board = new Board(folder);
  board.write(file, await make(count));
  board.write('plan.json', {
    goal: 'Read it',
    subtasks: [{ name: 'read', goal: 'Read it', sources: [file], ...subtask }],
  });
  const weighed = async (...args) => {
    const start = performance.now();
    const { child, ended } = board.startWeighed(args);
    const stopWatching = watchMemory(child.pid);
    const printed = await ended;
    return { ...printed, ...stopWatching(printed), seconds: (performance.now() - start) / 1000 };
  };
  const shown = await weighed('sources', file, '--summary');
  const job = await weighed('tasks', 'run', '--file', 'plan.json', '--yes');
  assert.match(job.stdout, new RegExp(`Task complete.*Results: (${count}|${rounded(count)}) `, 's'));
  return { shown, job };
}

/** Each page has forty lines of prose and a table of five rows. */
async function pdfOf(pages) {
  const pdf = await PDFDocument.create();
  const font = await pdf.embedFont(StandardFonts.Helvetica);
  for (let number = 1; number <= pages; number++) {
    const page = pdf.addPage();
    const lines = [`Minute ${number}`, ...Array(40).fill(SENTENCE)];
    page.drawText(lines.join('\n'), { x: 50, y: 790, size: 10, lineHeight: 14, font });
    for (const [row, kind] of KINDS.entries())
      for (const [column, cell] of [kind, number, row].entries())
        page.drawText(String(cell), { x: 50 + 150 * column, y: 170 - 16 * row, size: 10, font });
  }
  return Buffer.from(await pdf.save());
}

function sheetOf(rows) {
  const rowOf = (id) => [
    id,
    KINDS[id % 5],
    `Order ${id} has not come`,
    id / 4,
    new Date(Date.UTC(2024, 0, 1 + (id % 900))),
  ];
  const body = Array.from({ length: rows }, (_, id) => rowOf(id));
  return writeExcelFile([['id', 'kind', 'text', 'amount', 'day'], ...body], { dateFormat: 'yyyy-mm-dd' }).toBuffer();
}
