import { expect, test, vi } from 'vitest';
import { modelServer } from '../support/model-server.js';
import { planned, repository } from './rig.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const call = (name, args = {}) => ({ calls: [{ name, args }] });
const runTests = call('exec_command', { command: 'sh test.sh' });
/** Like a real runner, it prints timings and leaves a log that git does not ignore. */
const TESTS = `date +%N > last-run.log; echo "took $(date +%N)ms"; seq 3000
grep bug lib.txt | sed 's/^/not ok - /'; seq 3000; ! grep -c bug lib.txt`;

async function job(replies, files, fields = {}) {
  const server = await modelServer(replies);
  const box = repository({ 'test.sh': TESTS, ...files }, server.env);
  const subtasks = [{ name: 'fix', goal: 'Fix the bugs', grants: ['commands'], ...fields }];
  const [view] = await (await planned(box, { subtasks })).spawn();
  return { view, requests: server.requests, results: server.requests.map(({ messages }) => messages.at(-1).content) };
}

test('failures that fall are progress, and a refused done goes on from the files with the failure in view', async () => {
  const bugs = [1, 2, 3, 4, 5, 6, 7];
  const fix = (n) => call('edit_file', { path: 'lib.txt', old: `bug ${n}`, new: `fine ${n}` });
  const { view, requests, results } = await job(
    [
      call('search_files', { pattern: 'bug 3' }),
      call('read_file', { path: 'lib.txt', start_line: 3, end_line: 4 }),
      ...bugs.slice(0, -1).flatMap((n) => [fix(n), runTests]),
      call('write_file', { path: 'new/notes.txt', content: 'Noted.\n' }),
      'Fixed them.',
      fix(7),
      call('show_diff'),
      call('return_tag', { tag: 'done', next: 'Fixed all seven.' }),
    ],
    {
      'lib.txt': bugs.map((n) => `bug ${n}\r\n`).join(''),
      'CLAUDE.md': '@AGENTS.md',
      'AGENTS.md': 'Write fine, not ok.',
    },
    { acceptance: [{ command: ['sh', 'test.sh'] }, { contains: 'Fixed' }] },
  );
  expect(view.state).toBe('done');
  expect(results[0]).toMatch(/from AGENTS\.md.*Write fine, not ok\..*## Files\nAGENTS\.md\nCLAUDE\.md\nlib\.txt\n/s);
  expect(results.slice(1, 3)).toEqual(['lib.txt:3: bug 3', '3|bug 3\n4|bug 4\n[Lines 3-4 of 7.]']);
  expect(results[4]).toMatch(
    /^Error: exit_code=1\ntook.*left out.*not ok - bug 2.*exited with status 1.*whole output is in/s,
  );
  const again = requests.findLast(({ messages }) => messages.length === 2).text;
  expect(again).toMatch(/Done was refused.*not ok - bug 7.*The files are as that attempt left them/s);
  expect(results.at(-1)).toMatch(/-bug 1.*\+fine 7.*\+\+\+ new\/notes\.txt.*\+Noted\./s);
});

test('the same failure stops at five, whatever its timings and its log', async () => {
  const { view } = await job(Array(5).fill(runTests), { 'lib.txt': 'bug\n' });
  expect(view).toMatchObject({
    state: 'blocked',
    problem: expect.stringContaining('The same tool call failed 5 times'),
  });
});
