import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { counts, states } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { modelServer } from '../support/model-server.js';
import { sandbox } from '../support/sandbox.js';
import { rowsIn } from '../support/tickets.js';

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

test('version 1 with records, a correction, a family and a spent budget keeps each, and pays only for the rest', async () => {
  const model = await modelServer((request) => {
    const rows = rowsIn(request).map(({ row }) => ({ row, category: 'billing' }));
    return rows.length > 0 ? JSON.stringify({ rows }) : `- ${/BIRD (\w+)/.exec(request.text)[1]} colour: brown`;
  });
  const box = restore('version-1-records', model.env);
  const tasks = (...args) => cliHere(box, ['tasks', ...args, '--json']);
  const stopped = await tasks('spawn');
  expect(stopped.json.subtasks).toMatchObject([
    { name: 'tickets', state: 'partial', cause: 'budget', completed: 4, total: 6, spent: { tokens: 2000 } },
    { name: 'find', state: 'done' },
    { name: 'describe-heron', state: 'done' },
    { name: 'describe-wren', state: 'blocked' },
    { name: 'describe', state: 'waiting', member_states: { done: 1, blocked: 1 } },
  ]);
  expect(model.requests).toEqual([]);

  await tasks('retry', 'tickets', '--budget', '10K');
  await tasks('retry', 'describe-wren');
  expect((await tasks('spawn')).code).toBe(0);
  const asked = model.requests.flatMap(({ text }) => [...new Set(text.match(/TICKET \d|BIRD \w+/g))]);
  expect(asked.sort()).toEqual(['BIRD wren', 'TICKET 5', 'TICKET 6']);
  const { json } = await tasks('aggregate');
  expect(json.tables.tickets.map(({ id, category }) => `${id}:${category}`).join(' ')).toBe(
    '1:bug 2:billing 3:bug 4:bug 5:billing 6:billing',
  );
  expect(box.read(json.output)).toMatch(/heron colour: grey.*wren colour: brown/s);
  expect(json.complete).toBe(true);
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
