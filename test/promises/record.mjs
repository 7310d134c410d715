// Records what a release offers, for `promises.test.ts` to hold every later build to.
//
//   node test/promises/record.mjs NAME [FOLDER]
//
// FOLDER is a checkout of the release after `npm ci`; by default, this one. First add calls for what the release adds.
// A call or a file that has been recorded is never changed.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';

const here = (name) => join(import.meta.dirname, name);
const [name, root = here('../..')] = process.argv.slice(2);
if (!name) {
  console.error('Usage: node test/promises/record.mjs NAME [FOLDER]');
  process.exit(2);
}

const outfile = here('../../.cache/promises.mjs');
buildSync({ entryPoints: [here('surface.ts')], outfile, bundle: true, format: 'esm', packages: 'external' });
const { surfaceOf } = await import(pathToFileURL(outfile));
const dir = realpathSync(mkdtempSync(join(tmpdir(), 'openclaw-tasks-')));
try {
  const surface = await surfaceOf({ root: resolve(root), dir, libraryUser: here('library-user.mjs') });
  writeFileSync(here(`releases/${name}.json`), `${JSON.stringify(surface, null, 1)}\n`, { flag: 'wx' });
} finally {
  rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
}
