// npm run eval -- [JOB…] [--banking77 FILE] [--rows 200] [--set report] [--batch N] [--docetl PYTHON] [--keep DIR]
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { changelogs, licences } from './documents.mjs';
import { labels, SETS } from './labels.mjs';

const JOBS = { labels, licences, changelogs };
const text = { type: 'string' };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    banking77: text,
    rows: { ...text, default: '200' },
    set: { ...text, default: 'report' },
    batch: text,
    docetl: text,
    only: text,
    keep: text,
  },
});
const names = positionals.length > 0 ? positionals : Object.keys(JOBS);
const problem =
  (names.some((name) => !JOBS[name]) && `The jobs are ${Object.keys(JOBS).join(', ')}.`) ||
  (!SETS[values.set] && `The sets are ${Object.keys(SETS).join(' and ')}.`) ||
  (!(process.env.OPENAI_BASE_URL && process.env.OPENCLAW_MODEL) && 'Set OPENAI_BASE_URL and OPENCLAW_MODEL.');
if (problem) {
  console.error(`${problem} docs/scores.md has the options.`);
  process.exit(2);
}

const root = values.keep ? resolve(values.keep) : realpathSync(mkdtempSync(join(tmpdir(), 'openclaw-eval-')));
console.log(`Model: ${process.env.OPENCLAW_MODEL}\n`);
console.log('| Job | Run by | Score | Calls | Prompt tokens | Reply tokens |\n|---|---|---|---|---|---|');
try {
  for (const name of names) {
    const folder = join(root, name);
    mkdirSync(folder, { recursive: true });
    for await (const { by, score, calls = '', input = '', output = '' } of JOBS[name](folder, values))
      console.log(`| ${[name, by, score, calls, input, output].join(' | ')} |`);
  }
} finally {
  if (!values.keep) rmSync(root, { recursive: true, force: true });
}
