import { chmodSync, existsSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Journal } from '../../src/journal/journal.js';
import { cleanUpSessions } from '../../src/operations/housekeeping/sessions.js';
import { hasOwnTrash, rig } from '../report/rig.js';

const STORE = 'home/.openclaw/agents/main/sessions';
const INDEX = `${STORE}/sessions.json`;
const OLD = Date.now() - 3.1 * 86_400_000;

/** Every transcript is ten days old. */
function store(index, transcripts, files = {}) {
  const box = rig({ ...(index !== undefined && { [INDEX]: index }), ...files });
  for (const name of transcripts) box.write(`${STORE}/${name}`, `{"of":"${name}"}\r\n`);
  const dir = box.path(STORE);
  box.age(10, box.filesIn(dir, /jsonl/));
  return {
    ...box,
    dir,
    preview: () => cleanUpSessions(box.workspace, { dir }),
    clean: (...flags) => box.cli(['sessions', 'cleanup', '--json', ...flags]),
  };
}
const keys = (stale) => stale.map(({ key }) => key);

test('only what is old, unprotected and named by no live session is offered', async () => {
  const index = {
    'agent:main:main': { sessionId: 'main', updatedAt: OLD, compactionCheckpoints: [{ pre: { sessionId: 'early' } }] },
    young: { sessionId: 'young', updatedAt: Date.now() - 2.9 * 86_400_000, sessionFile: 'C:\\s\\Moved.jsonl' },
    written: { sessionId: 'written', updatedAt: OLD },
    running: { sessionId: 'running', updatedAt: OLD, status: 'running' },
    locked: { sessionId: 'locked', updatedAt: OLD },
    undated: { sessionId: 'undated' },
    seconds: { sessionId: 'seconds', updatedAt: Math.floor(Date.now() / 1000) },
    sharing: { sessionId: 'young', updatedAt: OLD },
    escaping: { sessionId: '../../out', sessionFile: '../../out.jsonl', updatedAt: OLD },
    old: { sessionId: 'old', updatedAt: OLD },
  };
  const stems = 'main early young moved written running locked undated seconds old old-topic-7 lost new ../../out';
  const others = ['locked.jsonl.lock', 'lost.jsonl.reset.2026'];
  const box = store(`\ufeff${JSON.stringify(index)}\r\n`, [
    ...stems.split(' ').map((stem) => `${stem}.jsonl`),
    ...others,
  ]);
  box.age(2.9, box.filesIn(box.dir, /^(written|new)/));
  const { orphans, expired, candidates, registered, report } = await box.preview();
  expect([keys(orphans), keys(expired), registered]).toEqual([['lost.jsonl'], ['sharing', 'escaping', 'old'], 10]);
  expect(candidates.map((path) => basename(path))).toEqual(['lost.jsonl', 'old-topic-7.jsonl', 'old.jsonl']);
  expect(report).toContain('可能是真实的历史对话');
});

test.each([
  [undefined, 'is missing'],
  ['', 'is not valid JSON'],
  ['{"a": {"sessionId": "a"', 'is not valid JSON'],
  ['[]', 'is not an object'],
  ['{"sessions": [{"id": "a"}]}', 'has no entry with a sessionId'],
])('with the index %j nothing is touched', async (index, message) => {
  const box = store(index, ['a.jsonl']);
  const before = box.filesIn(box.dir);
  const { code, stderr } = await box.clean('--dir', box.dir, '--yes');
  expect([code, stderr, box.filesIn(box.dir)]).toEqual([2, expect.stringContaining(message), before]);
});

test('a SQLite store is left to the host’s own command', async () => {
  const box = store({}, ['a.jsonl'], { [`${STORE}/../agent/openclaw-agent.sqlite`]: '' });
  const { candidates, report } = await box.preview();
  expect([candidates, report]).toEqual([[], expect.stringContaining('openclaw sessions cleanup --dry-run')]);
});

describe.skipIf(!hasOwnTrash)('with the trash', () => {
  const main = { sessionId: 'main', updatedAt: OLD, custom: { deep: [1, null] } };
  const index = { version: 3, 'agent:main:main': main, old: { sessionId: 'old', updatedAt: OLD } };
  const transcripts = ['main.jsonl', 'old.jsonl', 'lost.jsonl'];

  test('what was previewed goes, byte for byte, and the index keeps the rest and a copy', async () => {
    const box = store(index, transcripts);
    chmodSync(box.path(INDEX), 0o600);
    const before = box.read(INDEX);
    const preview = await box.clean('--approve', '先看看');
    expect([preview.code, box.read(INDEX), box.trashed()]).toEqual([3, before, {}]);
    box.age(10, [box.write(`${STORE}/unlisted.jsonl`, '')]);

    const { code, json } = await box.clean('--yes');
    expect([code, json.trashed]).toEqual([0, preview.json.candidates]);
    expect(Object.values(box.trashed()).map(box.read).sort()).toEqual([
      '{"of":"lost.jsonl"}\r\n',
      '{"of":"old.jsonl"}\r\n',
    ]);
    expect(JSON.parse(box.read(INDEX))).toEqual({ version: 3, 'agent:main:main': main });
    expect(box.read(json.backups[0])).toBe(before);
    expect([json.backups[0], box.path(INDEX)].map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600]);
    expect(existsSync(box.path(`${INDEX}.lock`))).toBe(false);
    expect(box.read(json.saved)).toMatch(
      /^🧹 每日 Session 清理完成\n- 扫描时间：.+\n- 清理孤儿文件：1 个（约 21 B）\n- 清理过期会话：1 个（约 20 B）\n- 本次共释放：约 41 B\n- 当前注册会话：1\n/,
    );
  });

  test("the host's lock is respected at any age while its owner lives", async () => {
    const box = store(index, transcripts);
    const lock = box.write(`${INDEX}.lock`, { pid: process.pid });
    box.age(1, [lock]);
    const held = await box.clean('--yes');
    expect([held.code, held.json.trashed, existsSync(lock)]).toEqual([1, [], true]);
    box.age(1, [box.write(`${INDEX}.lock`, { pid: 2 ** 22 + 1 })]);
    expect((await box.clean('--yes')).json.trashed).toHaveLength(2);
  });

  test('when the trash fails the index stays as it is', async () => {
    const box = store(index, transcripts, { 'home/.local': 'a file' });
    const before = box.filesIn(box.dir);
    expect((await box.clean('--yes')).code).toBe(1);
    expect([JSON.parse(box.read(INDEX)), box.filesIn(box.dir)]).toEqual([index, before]);
  });

  test('our own journals go once nothing can go on from them', async () => {
    const box = store({}, []);
    await box.project([{ name: 'kept' }], { project: 'standing' });
    await box.project([{ name: 'gone', data: '- x' }]);
    await box.aggregate({ project: 'job' });
    await box.cli(['tasks', 'cleanup', 'job', '--recent', '--yes']);
    const started = { type: 'run_started', run: 'r', skill: 's', digest: 'd', input: '', plan: [] };
    const asked = { type: 'ask_event', event: 'request_started', details: {} };
    const journals = {
      finished: [started, { type: 'run_finished', run: 'r', isStructured: false }],
      paused: [started, { type: 'run_paused', run: 'r', step: 'ask', question: 'Which?' }],
      answered: [asked, { type: 'ask_delivered' }],
      asking: [asked],
      stray: [{ type: 'hop_start', hop: 1, pid: 1, data_bytes: 0, completed: 0, total: 1, next: '' }, started],
    };
    for (const [key, records] of Object.entries(journals)) new Journal(box.workspace, key).append(records);
    expect((await box.clean()).json.candidates).toEqual([]);
    box.age(4, [...box.filesIn(box.workspace.journals), ...box.filesIn(box.workspace.projects)]);
    expect(await box.preview(), 'a named store is all that is scanned').toMatchObject({
      candidates: [],
      registered: 0,
    });

    await box.clean();
    const { json } = await box.clean('--yes');
    expect([keys(json.orphans), keys(json.expired)]).toEqual([['stray'], ['job', 'answered', 'finished']]);
    const left = [...box.filesIn(box.workspace.journals), ...box.filesIn(box.workspace.projects)];
    expect(left.map((path) => basename(path).replace(/-\d{8}/, ''))).toEqual([
      'asking.jsonl',
      'outputs.jsonl',
      'paused.jsonl',
      'standing-kept.jsonl',
      'standing.json',
    ]);
  });
});
