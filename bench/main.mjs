// npm run bench -- [NAME…] [--scale 0.1]
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { HEADER, hardware, lineOf } from './support/table.mjs';

/** Each is a file here, whose `measure({ sized, folder })` gives or yields rows. */
const MEASURES = ['subtasks', 'hand-over', 'commands', 'scale', 'aggregate', 'waiting'];

const { values, positionals } = parseArgs({ allowPositionals: true, options: { scale: { type: 'string' } } });
const scale = Number(values.scale ?? 1);
if (!(scale > 0) || positionals.some((name) => !MEASURES.includes(name))) {
  console.error(`Usage: npm run bench -- [NAME…] [--scale 0.1]\nNames: ${MEASURES.join(', ')}`);
  process.exit(2);
}

const sized = (count) => Math.max(1, Math.round(count * scale));

console.log(`${hardware()}\n`);
if (scale !== 1) console.log(`At ${scale} of the full size, so the verdicts are only a guide.\n`);
console.log(HEADER);
for (const name of positionals.length > 0 ? positionals : MEASURES) {
  const { measure } = await import(`./${name}.mjs`);
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'openclaw-bench-')));
  try {
    for await (const row of await measure({ sized, folder })) {
      console.log(lineOf(row));
      if (row.isMet === false) process.exitCode = 1;
    }
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
