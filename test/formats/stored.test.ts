import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { counts, states } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { sandbox } from '../support/sandbox.js';

// A release wrote each `version-N` folder. None is ever edited: every later release must open it and go on.

function filesIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

/** They were written in another folder, so each is also a job that has moved, with no note of where it was. */
function restore(version, env) {
  const box = sandbox({}, env);
  for (const [name, text] of Object.entries(filesIn(join(import.meta.dirname, version)))) box.write(name, text);
  return { ...box, tasks: (...args) => box.cli(['tasks', ...args, '--json']) };
}

test('version 1 opens whole, and its paused and blocked work goes on without being paid for again', async () => {
  const model = await modelServer(['- stoat: by the river', '- summary: three animals']);
  const box = restore('version-1', model.env);
  const status = await box.tasks('status');
  expect(states(status)).toEqual({ 河边: 'done', paused: 'need_user', blocked: 'blocked', after: 'waiting' });
  expect(status.json.subtasks[2]).toMatchObject({ completed: 1, total: 2, failures: 5 });
  expect(counts(await box.tasks('aggregate', 'finished'))).toEqual({ heron: 1, otter: 1 });

  await box.tasks('answer', 'paused', '{"many": 3}');
  await box.tasks('retry', 'blocked');
  expect((await box.tasks('spawn', 'stopped')).code).toBe(0);
  expect(counts(await box.tasks('aggregate', 'stopped'))).toEqual({ kite: 1, wren: 1, stoat: 1, summary: 1 });
  expect(model.requests[1].text).toContain('- kite: 3');

  const alone = await box.cli(['skills', 'run', 'count', '--session', 'alone', '--input', '{"many": 2}', '--json']);
  expect(alone.json).toMatchObject({ status: 'ok', final_text: '- kite: 2' });
});

test('version 1, killed in the middle of a long source, pays only for the rest and gives the same output', async () => {
  const birdIn = ({ text }) => /bird\d+/.exec(text)[0];
  const model = await modelServer((request) => `- ${birdIn(request)}: seen`);
  const box = restore('version-1-killed', model.env);
  box.write('notes/3.md', 'Rewritten since: bird99.');

  expect((await box.tasks('spawn', 'killed')).code).toBe(0);
  expect(model.requests.map(birdIn).sort()).toEqual(['bird33', 'bird34', 'bird4', 'bird5']);
  expect((await box.tasks('aggregate', 'killed')).json.gaps).toEqual([]);
  const rows = box.read('workspace/outputs/killed.md').matchAll(/\| bird(\d+) +\| 1 .* seen \[(\d)\]/g);
  expect([...rows].map(([, bird, source]) => `${bird}:${source}`).join(' ')).toBe(
    '1:1 2:2 31:3 32:3 33:3 34:3 4:4 5:5',
  );
});

test.each([
  ['a project file', /^projects\/stopped/, 2],
  ['a journal', /^journals\/stopped-blocked/, 3],
])('%s from a newer release is named, and left as it is', async (_, pattern, exit) => {
  const box = restore('version-1');
  const [name, text] = Object.entries(filesIn(box.workspace.root)).find(([file]) => pattern.test(file));
  const newer = text.replace(/("version": ?)1/, '$19');
  box.write(`workspace/${name}`, newer);
  const spawned = await box.tasks('spawn', 'stopped');
  expect(spawned.code).toBe(exit);
  for (const { stdout } of [spawned, await box.tasks('status'), await box.tasks('retry', 'blocked')])
    expect(stdout).toContain(`${name}: was written by a newer release. Upgrade`);
  await box.tasks('close', 'blocked');
  await box.tasks('cleanup', 'stopped', '--yes');
  expect(box.read(`workspace/${name}`)).toBe(newer);
});
