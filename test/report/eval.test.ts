import { execa } from 'execa';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { modelServer } from '../support/model-server.js';
import { sandbox } from '../support/sandbox.js';

test('`npm run eval` runs a job, and counts a fact only under its own source', async () => {
  const reading = { answer: 'table', task: 'Name the holder.', fields: [{ name: 'holder' }] };
  const record = { holder_quote: 'Copyright Eemeli Aro', holder: 'Eemeli Aro' };
  const model = await modelServer([reading, ...Array(8).fill(record)].map((reply) => JSON.stringify(reply)));
  const { env } = sandbox({}, model.env);
  const args = ['bench/eval/main.mjs', 'licences', '--only', 'ours'];
  const { stdout } = await execa(process.execPath, args, { cwd: PACKAGE_ROOT, env, extendEnv: false });
  expect(stdout).toContain('1 of 8 facts under their source; 7 other entries; 1 of 8 values with a quotation');
});
