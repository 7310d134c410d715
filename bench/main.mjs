// npm run bench -- [NAME…] [--scale 0.1]
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { HEADER, hardware, lineOf } from './support/table.mjs';

// Each name is a file here, whose `measure({ sized, folder })` gives or yields rows.
const WITH_PEERS = ['main-agent', 'prompts', 'step', 'fan-out', 'dag', 'journal'];
const OF_PROCESSES = ['subtasks', 'family', 'hand-over', 'commands', 'scale', 'aggregate', 'waiting', 'workers'];
const OF_SOURCES = ['parallel', 'docetl', 'lotus', 'spread', 'source-cost', 'many-sources', 'rows', 'formats'];
const MEASURES = [...WITH_PEERS, ...OF_PROCESSES, ...OF_SOURCES, 'throttled'];

const { values, positionals } = parseArgs({ allowPositionals: true, options: { scale: { type: 'string' } } });
const scale = Number(values.scale ?? 1);
if (!(scale > 0) || positionals.some((name) => !MEASURES.includes(name))) {
  console.error(`Usage: npm run bench -- [NAME…] [--scale 0.1]\nNames: ${MEASURES.join(', ')}`);
  process.exit(2);
}

const names = positionals.length > 0 ? positionals : MEASURES;
// npm writes this file last.
const hasPeers = existsSync(new URL('node_modules/.package-lock.json', import.meta.url));
if (!hasPeers && names.some((name) => WITH_PEERS.includes(name))) {
  console.error('Install the peers first, which takes a few minutes: npm ci --prefix bench');
  process.exit(2);
}

const sized = (count) => Math.max(1, Math.round(count * scale));

console.log(`${hardware()}\n`);
if (scale !== 1) console.log(`At ${scale} of the full size, so the verdicts are only a guide.\n`);
console.log(HEADER);
for (const name of names) {
  const { measure } = await import(`./${name}.mjs`);
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'openclaw-bench-')));
  try {
    for await (const row of await measure({ sized, folder })) console.log(lineOf(row));
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
