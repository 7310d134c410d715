import { appendFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readProject } from '../../src/board/project.js';
import { aggregate } from '../../src/operations/tasks/aggregate.js';
import { resumeInBackground, startInBackground } from '../../src/operations/tasks/background.js';
import { spawn } from '../../src/operations/tasks/spawn.js';
import { supervisorLease } from '../../src/supervisor/leases.js';
import { project as planned, shell } from '../support/project.js';
import { until } from '../support/sandbox.js';
import { served } from './served.js';

const KEY = 'sk-test-0123456789';

test('nothing is answered without the token, to another host or origin, or from outside the board', async () => {
  const box = await planned([{ name: 'a', command: shell('log ran') }], {
    files: { 'private.md': '- private' },
    env: { OPENAI_API_KEY: KEY },
  });
  const { id } = box.subtask('a');
  const { raw, read, token, url } = await served(box);
  const statusOf = async (...args) => (await raw(...args)).status;
  expect(url.hostname).toBe('127.0.0.1');

  for (const path of ['/', '/main.js', '/style.css', '/icon.svg', '/read/board', '/changes', '/act/start', '/other'])
    for (const query of [
      '',
      '?token=',
      `?token=${'0'.repeat(token.length)}`,
      `?token=${token}0`,
      `?token=${'%C3%A9'.repeat(token.length)}`,
    ])
      for (const method of ['GET', 'POST', 'OPTIONS']) expect(await statusOf(path + query, { method })).toBe(403);

  const { digest } = await read('proposal', { project: 'job' });
  const start = { method: 'POST', body: JSON.stringify({ project: 'job', approved: digest }) };
  const strangers = [
    { host: 'board.example' },
    { host: 'localhost.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
  ];
  for (const headers of strangers) {
    expect(await statusOf(`/?token=${token}`, { headers })).toBe(403);
    expect(await statusOf(`/act/start?token=${token}`, { ...start, headers })).toBe(403);
  }
  expect((await read('board')).projects[0].phase).toBe('unapproved');
  const page = await raw(`/?token=${token}`, { headers: { host: 'localhost:8000', origin: 'http://localhost:8000' } });
  expect([page.status, page.headers['referrer-policy']]).toEqual([200, 'no-referrer']);
  expect(page.headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/);

  for (const path of ['/../package.json', '/%2e%2e/cli/main.js', '/tasks', '/act/start'])
    expect([400, 404]).toContain(await statusOf(`${path}?token=${token}`));
  const data = (query) => read('file', { id, kind: 'data', page: 0, ...query });
  expect((await data({ id: '../../private' })).error).toBe('The board has no subtask "../../private".');
  expect((await data({ kind: '../../private.md' })).error).toMatch(/kind/);
  const file = box.fileOf('a', '数据');
  writeFileSync(file, `- key: ${KEY}\n`);
  expect((await data()).text).toBe('- key: [redacted]\n');
  const { output } = await aggregate(box.workspace, { project: 'job', out: box.path('report.md') });
  const report = () => read('output', { project: 'job', page: 0 });
  expect((await report()).content.text).toBe(box.read(output).replace(KEY, '[redacted]'));
  writeFileSync(output, '- private');
  expect(await report()).toEqual({ file: output });
  rmSync(file);
  symlinkSync(box.path('private.md'), file);
  expect((await data()).error).toMatch(/leads outside the board/);
  expect((await read('data', { id, page: 0 })).error).toMatch(/leads outside the board/);
  expect((await read('answer', { project: 'job' })).items).toEqual([]);

  expect(await statusOf(`/act/answer?token=${token}`, { method: 'POST', body: '{' })).toBe(400);
  const huge = { method: 'POST', headers: { 'content-length': 2 ** 21 } };
  expect(await statusOf(`/act/answer?token=${token}`, huge)).toBe(413);
  const second = await box.cli(['web', '--port', url.port]);
  expect([second.code, second.stderr]).toEqual([2, expect.stringContaining(`--port: ${url.port} is in use`)]);
});

test('an approval and an answer hold only for what was shown', async () => {
  const box = await planned([
    { name: 'asks', command: shell('log asks; tag need_user'), resources: [] },
    { name: 'sends', command: shell('tag need_user'), delivery: true, resources: [] },
    {
      name: 'long',
      command: shell('data "- $OPENCLAW_HOP"; [ $OPENCLAW_HOP = 2 ] && tag done || tag autopilot'),
      budget: { hops: 1 },
      resources: [],
    },
  ]);
  const [asks, sends, long] = box.views().map(({ id }) => id);
  const { read, act } = await served(box);
  const project = 'job';
  const settled = (wanted) =>
    until(async () => {
      const [summary] = (await read('board')).projects;
      return summary.phase === 'person' && wanted(summary) && summary;
    });

  const { digest } = await read('proposal', { project });
  box.write('workspace/projects/job.json', box.read('workspace/projects/job.json').replace('log asks', 'log other'));
  expect((await act('start', { project, approved: digest })).error).toMatch(/has changed since it was shown/);
  expect((await act('start', { project })).error).toMatch(/yet to be approved/);
  box.write('workspace/projects/job.json', box.read('workspace/projects/job.json').replace('log other', 'log asks'));
  await act('start', { project, approved: digest });
  const { needs } = await settled(({ stuck }) => stuck === 3);
  expect(needs.map(({ moves }) => moves[0]).sort()).toEqual(['answer', 'answer', 'budget']);

  expect((await act('answer', { id: asks, hop: 0, text: 'late' })).error).toMatch(/has moved on/);
  expect((await act('retry', { id: long, hop: 1, budget: 'lots' })).error).toMatch(/cannot read "lots"/);
  await act('retry', { id: long, hop: 1, budget: 'hops=5' });
  await act('prove', { id: sends, hop: 1, proof: 'channel=mail; message_id=7; location=inbox' });
  await settled(({ states }) => states.done === 2);
  expect(box.events()).toEqual(['asks']);

  await act('close', { id: asks });
  const { listing } = await act('listCleanup', { project, recent: true });
  expect([listing.count, listing.unaggregated]).toEqual([9, 1]);
  expect((await act('cleanUp', { project, listing: 'another' })).error).toMatch(/out of date/);

  // A slip in one project's file is named, and leaves the server up.
  appendFileSync(box.path('workspace/projects/job.json'), ',');
  expect(await until(async () => (await read('board')).problems[0])).toMatch(/job\.json: is not valid JSON/);
});

test('seeing to a subtask keeps the sample and the concurrency, and going on ends only the sample', async () => {
  const box = await planned([{ name: 'a', command: shell('log ran; tag done') }]);
  const { workspace } = box;
  await spawn(workspace, { approve: () => true, sample: 1, concurrency: 1 });
  const rest = async () => {
    await until(() => !supervisorLease(workspace, 'job').liveOwner());
    const { sample, concurrency } = readProject(workspace, 'job');
    return [sample, concurrency, box.events()];
  };
  await resumeInBackground(workspace, 'job');
  expect(await rest()).toEqual([1, 1, []]);
  await startInBackground(workspace, 'job', {});
  expect(await rest()).toEqual([undefined, 1, ['ran']]);
});
