import { execFile } from 'node:child_process';
import { promisify, stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, onTestFinished, test, vi } from 'vitest';
import { NOTHING_SPENT } from '../../src/board/budget.js';
import { LiveTable } from '../../src/cli/live/live-table.js';
import { showProgress } from '../../src/cli/live/live-view.js';
import { Roster } from '../../src/cli/live/roster.js';
import { Screen } from '../../src/cli/live/screen.js';
import { STATES } from '../../src/journal/subtask-records.js';
import { plan } from '../../src/operations/tasks/plan.js';
import { progressTable } from '../../src/report/progress-table.js';
import { namesIn } from '../../src/system/read.js';
import { shellWords } from '../../src/workspace/paths.js';
import { board } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { isLinux } from '../support/processes.js';
import { CLI, until } from '../support/sandbox.js';

const subtask = (name, fields) => ({
  id: name,
  name,
  project: 'job',
  state: 'waiting',
  completed: 0,
  total: 1,
  next: '',
  failures: 0,
  hop: 0,
  silent_seconds: null,
  activity: null,
  notes: [],
  problem: null,
  cause: null,
  depends_on: [],
  skipped: [],
  gaps: [],
  spent: NOTHING_SPENT,
  files: { status: '', data: '' },
  ...fields,
});
const spent = (tokens) => ({ ...NOTHING_SPENT, tokens });

function tableOf(subtasks, look = {}) {
  const roster = new Roster();
  for (const one of subtasks) roster.update(one);
  return { roster, table: new LiveTable(roster, { language: 'en', failureLimit: 5, hasColours: false, ...look }) };
}

test('the table shows progress, silence, failures, tokens, the current tool and the first question', () => {
  vi.setSystemTime(Date.now());
  onTestFinished(() => void vi.useRealTimers());
  const { table } = tableOf([
    subtask('清水寺🍜', {
      state: 'running',
      hop: 2,
      completed: 5,
      total: 10,
      silent_seconds: 125,
      failures: 1,
      activity: 'read_file a.md',
      spent: spent(12_345),
    }),
    subtask('asks', { state: 'need_user', hop: 1, problem: 'Which\nyear?' }),
    subtask('last', { depends_on: ['asks'] }),
  ]);
  expect(table.rows({ width: 79, height: 23 })).toEqual([
    'job ────────── 0/3 done, 1 needs you, 1 running, 12.3K tokens, 0s',
    '   Subtask  Progress    Quiet Fails Tokens  Now',
    '🔄 清水寺🍜 ━━━─── 5/10  2m05   1/5  12.3K  read_file a.md',
    '❓ asks     ──────  0/1         0/5         Which year?',
    '⏳ last     ──────  0/1                     after asks',
    '',
    '❓ asks: Which year?',
    '   → tasks answer asks TEXT',
  ]);
});

test('any subtasks fit any terminal, and bring no control character with them', () => {
  const pieces = [
    'a',
    'word ',
    '清水寺',
    '👨‍👩‍👧',
    '⚠️',
    'é',
    '\x1b[2J',
    '\x1b]0;x\x07',
    '\x9b',
    '\r',
    '\n',
    '\t',
    '\u202e',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(''));
  const count = fc.nat(100_000);
  const fields = fc.record({
    name: text,
    project: text,
    next: text,
    problem: text,
    state: fc.constantFrom(...STATES),
    completed: count,
    total: count,
    hop: fc.nat(2),
    silent_seconds: count,
    spent: fc.nat().map(spent),
  });
  const size = fc.record({ width: fc.integer({ min: 10, max: 160 }), height: fc.integer({ min: 1, max: 20 }) });
  const fits = fc.property(
    fc.array(fields, { minLength: 1 }),
    size,
    fc.constantFrom('en', 'zh'),
    (all, size, language) => {
      const rows = tableOf(
        all.map((one, index) => subtask(`id${index}`, one)),
        { language },
      ).table.rows(size);
      expect(rows.length).toBeLessThanOrEqual(size.height);
      expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(size.width);
      expect(rows.join('')).not.toMatch(/[\p{Cc}\u202e]/u);
    },
  );
  fc.assert(fits, { seed: 1, numRuns: 100 });
});

test('of 10,000 subtasks a frame reads only a screenful, and shows both the stuck and the running', () => {
  const read = new Set();
  const stateOf = (index) => (index < 500 ? 'blocked' : index >= 9996 ? 'running' : 'waiting');
  const subtasks = Array.from(
    { length: 10_000 },
    (_, index) =>
      new Proxy(subtask(`n${index}`, { state: stateOf(index) }), { get: (one, key) => read.add(index) && one[key] }),
  );
  const { roster, table } = tableOf(subtasks);
  read.clear();
  roster.update(subtask('n0', { state: 'done' }));
  const rows = table.rows({ width: 79, height: 23 });
  expect(read.size).toBeLessThan(23);
  expect(rows[0]).toContain('1/10000 done, 499 need you, 4 running');
  expect(rows.filter((row) => row.startsWith('🔄'))).toHaveLength(4);
  expect(rows).toContain('   … and 9983 more');
});

test('the final table fits 80 columns too', () => {
  const wide = {
    state: 'blocked',
    cause: 'breaker',
    failures: 5,
    total: 120,
    problem: 'x'.repeat(99),
    spent: spent(123_456),
  };
  const rows = progressTable([subtask('小红书'.repeat(9), wide)], 'en', 80).split('\n');
  expect(rows.map((row) => stringWidth(row))).toEqual([79, 79, 79]);
});

test('the final table of 1,000 subtasks is cut for a terminal, and only for one', () => {
  const subtasks = Array.from({ length: 1000 }, (_, index) =>
    subtask(`n${index}`, { state: index === 999 ? 'blocked' : 'done' }),
  );
  expect(progressTable(subtasks, 'en', 80)).toMatch(/-\|\n\| n999 .*30 of 1000.*\n❌ Blocked 1, ✅ Done 999$/s);
  expect(progressTable(subtasks, 'en').split('\n')).toHaveLength(1002);
});

test('the screen writes only what changed, and after a resize goes back over the rows that wrapped', () => {
  const writes = [];
  const stream = { columns: 80, rows: 24, write: (text) => writes.push(text) };
  const screen = new Screen(stream);
  const long = '寺'.repeat(35);
  for (const clock of ['1s', '1s', '2s']) screen.draw([long, clock]);
  stream.columns = 30;
  screen.clear();
  expect(writes.map(stripVTControlCharacters)).toEqual([`\r${long}\n1s\n`, '\r\n2s\n', '\r']);
  expect(writes[1]).toContain('\x1b[2A');
  expect(writes[2]).toContain('\x1b[4A\x1b[J');
});

test('without a terminal, a change that is held back is printed later, or at the end', () => {
  vi.useFakeTimers();
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => {
    vi.useRealTimers();
    vi.unstubAllEnvs();
    write.mockRestore();
  });
  vi.stubEnv('TERM', 'dumb');
  const printed = () => write.mock.calls.splice(0).map(([text]) => text.trim());
  const display = showProgress({ language: 'en', failureLimit: 5 });
  const at = (completed, state = 'running') => display.update(subtask('a', { state, completed, total: 9, hop: 1 }));

  display.update(subtask('old', { state: 'done', completed: 1 }));
  for (const completed of [0, 1, 2]) at(completed);
  expect(printed()).toEqual(['🔄 Running: a 0/9']);
  vi.advanceTimersByTime(60_000);
  expect(printed()).toEqual(['🔄 Running: a 2/9']);

  display.update(subtask('joined', { state: 'done', completed: 1 }));
  at(3, 'waiting');
  expect(printed()).toEqual(['✅ Done: joined 1/1']);
  display.end();
  vi.advanceTimersByTime(60_000);
  expect(printed()).toEqual(['⏳ Waiting: a 3/9']);
});

test('a large plan says so before it writes its files', async () => {
  const box = board(Array.from({ length: 100 }, (_, index) => ({ name: `n${index}`, command: ['true'] })));
  const onNotice = (text) => {
    throw new Error(text);
  };
  await expect(plan(box.workspace, { file: box.path('plan.yaml'), onNotice })).rejects.toThrow('files of 100 subtasks');
  expect(namesIn(box.workspace.tasks)).toEqual([]);
});

test.runIf(isLinux)('a run is a live table on a terminal, and plain lines or a log elsewhere', async () => {
  const path = '\x1b]0;title\x07lost.md';
  const model = await modelServer([
    { content: 'I will \x1b[2Jlook.', calls: [{ name: 'read_file', args: { path } }] },
    async () => {
      await until(() => shown.includes('thinking after read_file lost.md'));
      const [plain, log] = [
        ['status', '--watch'],
        ['logs', 'guides', '--follow'],
      ].map((args) => box.start(['tasks', ...args]));
      followers.push(plain.ended, log.ended);
      await until(() => plain.output.stderr && log.output.stdout.includes('read_file failed'));
      return '- Kiyomizu';
    },
  ]);
  const box = board([{ name: 'guides' }], { env: { ...model.env, TERM: 'xterm', NO_COLOR: '1' } });
  const followers = [];
  let shown = '';
  const command = shellWords([process.execPath, CLI, 'tasks', 'run', '--file', 'plan.yaml', '--yes']);
  const run = promisify(execFile)('script', ['-qec', command, '/dev/null'], { cwd: box.dir, env: box.env });
  run.child.stdout.on('data', (text) => {
    shown += text;
  });
  await run;
  expect(shown).toMatch(/🔄 guides +─+ 0\/1 +\d+s +0\/5 /);
  expect(shown).not.toContain('title');

  const [plain, log] = await Promise.all(followers);
  expect(plain.stderr).toBe('🔄 Running: guides 0/1\n✅ Done: guides 1/1\n');
  expect(log.stdout.replace(/^[\d:-]+ ?/gm, '').split('\n')).toEqual([
    '',
    'Hop 1 starts',
    '  💬 I will look.',
    '  → read_file lost.md',
    expect.stringMatching(/^ {2}✗ read_file failed: /),
    '  💬 - Kiyomizu',
    '  It returns done',
    expect.stringMatching(/^✅ Done: 2 model calls, [\d,]+ tokens, price unknown$/),
    '',
  ]);
  expect(log.stdout).not.toContain('\x1b');
});
