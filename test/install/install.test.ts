import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { modelServer } from '../support/model-server.js';
import { sandbox } from '../support/sandbox.js';

// These need the npm registry, so `npm test` leaves them out.

async function packed(box) {
  const flags = ['--ignore-scripts', '--silent', '--pack-destination', box.dir];
  const { stdout } = await execa('npm', ['pack', ...flags], { cwd: PACKAGE_ROOT });
  return box.path(stdout.split('\n').at(-1));
}

test.each([
  ['npm pack', packed],
  ['a git URL', () => `git+file://${PACKAGE_ROOT}`],
])('installed from %s, it runs a job, serves its page and loads as a library', async (_, sourceIn) => {
  const reading = { answer: 'table', task: 'Name the bird.', fields: [{ name: 'bird' }] };
  const record = { bird_quote: 'A heron stood by the river', bird: 'heron' };
  const model = await modelServer([reading, record].map((reply) => JSON.stringify(reply)));
  const box = sandbox({ 'app/package.json': {}, 'app/notes.md': 'A heron stood by the river.' }, model.env);
  const cwd = box.path('app');
  const flags = ['--prefer-offline', '--no-audit', '--no-fund', '--loglevel', 'warn'];
  const installing = await execa('npm', ['install', ...flags, await sourceIn(box)], { cwd });
  expect(installing.stderr).not.toMatch(/EBADENGINE|ERESOLVE|peer dep/i);

  const run = execa({ cwd, env: box.env, extendEnv: false });
  const program = join(cwd, 'node_modules/.bin/openclaw-tasks');
  const job = await run(program, [
    'tasks',
    'run',
    'List the birds',
    '--source',
    'notes.md',
    '--no-synthesis',
    '--yes',
    '--json',
  ]);
  const { items, output } = JSON.parse(job.stdout);
  expect(items).toMatchObject([{ name: 'heron', count: 1 }]);
  expect(box.read(output)).toContain('by the river');

  const counted = await run(program, ['tasks', 'query', 'SELECT count(*) AS n FROM notes', '--json']);
  expect(JSON.parse(counted.stdout).rows).toEqual([{ n: 1 }]);

  const web = run(program, ['web', '--port', '0'], { reject: false });
  onTestFinished(() => void web.kill());
  const { value: printed } = await web.iterable({ from: 'stdout' }).next();
  const address = new URL(/http:\S+/.exec(printed)[0]);
  const page = await (await fetch(address)).text();
  const script = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(page)[1], address));
  expect([script.status, script.headers.get('content-type')]).toEqual([200, expect.stringContaining('javascript')]);

  const library = await run(process.execPath, [
    '-e',
    'import("openclaw-tasks").then((m) => console.log(Object.keys(m)))',
  ]);
  expect(library.stdout).toContain('openBoard');
});
