import { expect, onTestFinished, test, vi } from 'vitest';
import { listRuns, previewReplay, reconstructRun } from '../../src/operations/skills/audit-runs.js';
import { runSkillInSession } from '../../src/operations/skills/run-skill.js';
import { modelServer } from '../support/model-server.js';
import { call, emit, metaSkill, workbench } from '../support/skills.js';

const question = { id: 'q', kind: 'user_input', depends_on: 'a' };

function sessionWith(steps, { skill, ...options } = {}) {
  const bench = workbench({ main: metaSkill(steps, skill) }, options);
  for (const name of ['OPENAI_BASE_URL', 'OPENAI_API_KEY', 'OPENCLAW_MODEL']) vi.stubEnv(name, bench.env[name]);
  onTestFinished(() => vi.unstubAllEnvs());
  const choice = { workspace: bench.workspace, session: 's' };
  return { ...bench, choice, run: (request) => runSkillInSession({ ...choice, name: 'main', ...request }) };
}

test('a session keeps each of its runs, and the audit writes nothing', async () => {
  const { run, choice, read } = sessionWith([emit('a', '<{{ input }}>'), question]);
  const first = await run({ input: 'one', ask: async () => 'yes' });
  const second = await run({ input: 'two' });
  const journal = read('workspace/journals/s.jsonl');

  expect(listRuns(choice)).toMatchObject([
    { run_id: first.run_id, status: 'ok', input: 'one', final_text: 'yes', step_results: first.step_results },
    { run_id: second.run_id, status: 'paused', finished_at: null, question: second.question },
  ]);
  expect(previewReplay(choice).steps.map(({ on_resume }) => on_resume)).toEqual(['keep', 'ask']);
  const whole = reconstructRun({ ...choice, run: first.run_id });
  expect({ ...whole.outputs }).toEqual({ a: '<one>', q: 'yes' });
  expect(whole.timeline.map(({ event }) => event).slice(-4)).toEqual([
    'run_paused',
    'run_answered',
    'step_finished',
    'run_finished',
  ]);
  expect(read('workspace/journals/s.jsonl')).toBe(journal);
});

test('a network fault is waited out, and a failed run goes on only for the same input', async () => {
  const model = await modelServer([{ status: 503 }, 'drafted', { status: 401 }, { status: 401 }, 'again', 'polished']);
  const chat = (id, fields) => ({ id, kind: 'llm_chat', ...fields });
  const settings = { breaker: { network_wait_seconds: 0 } };
  const { run } = sessionWith([chat('a'), chat('b', { depends_on: 'a' })], { model, settings });
  const first = await run({ input: 'x' });
  expect(first).toMatchObject({
    status: 'failed',
    error_code: 'llm_failed',
    resume: expect.stringContaining('--session s'),
  });
  expect((await run({})).run_id).toBe(first.run_id);
  expect(await run({ input: 'y' })).toMatchObject({
    final_text: 'polished',
    run_id: expect.not.stringMatching(first.run_id),
  });
});

test('the command that answered, given again, goes on with the same run', async () => {
  const model = await modelServer([{ status: 401 }, 'written']);
  const { run } = sessionWith([emit('a', ''), question, { id: 'b', kind: 'llm_chat', depends_on: 'q' }], { model });
  const { run_id } = await run({ input: 'job' });
  for (const status of ['failed', 'ok', 'ok']) expect(await run({ input: 'yes' })).toMatchObject({ status, run_id });
});

test('a grant is needed, and holds with the source for the whole run', async () => {
  const command = call('c', 'exec_command', { depends_on: 'q', tool_args: { command: 'echo ran' } });
  const end = emit('end', '{{ inputs.source_text }} {{ outputs.c }}', { depends_on: 'c' });
  const { run, path } = sessionWith([emit('a', ''), question, command, end], { files: { 'a.txt': 'read' } });
  const sources = [path('a.txt')];
  expect((await run({ sources })).error).toContain('needs the grant `commands`');
  expect((await run({ sources, grants: ['commands'] })).status).toBe('paused');
  expect((await run({ input: 'go' })).final_text).toMatch(/^read exit_code=0\nran/);
});

test('an edit to a paused skill is refused, with the way on', async () => {
  const { run, install, choice } = sessionWith([emit('a', 'old'), question]);
  await run({});
  install('main', metaSkill([emit('a', 'new'), question, emit('end', '{{ outputs.a }}', { depends_on: 'q' })]));
  expect(previewReplay(choice).skill_now).toBe('edited');
  expect(await run({ input: 'x' })).toMatchObject({
    error_code: 'skill_changed',
    resume: expect.stringMatching(/--accept-edits$/),
  });
  expect((await run({ input: 'x', acceptEdits: true })).final_text).toBe('old');
});

test.each([
  ['going on', {}, {}, { error_code: 'skill_changed' }],
  ['going on with the edit accepted', {}, { acceptEdits: true }, { final_text: 'old job' }],
  ['the first command again', {}, { input: 'job' }, { final_text: 'new job' }],
  [
    'the first command again, after a side effect',
    { side_effect: true },
    { input: 'job' },
    { error_code: 'skill_changed' },
  ],
])('a failed skill is mended, and then comes %s', async (_, fields, request, expected) => {
  const plan = (word, last) => [emit('a', `${word} {{ input }}`, fields), emit('b', last, { depends_on: 'a' })];
  const { run, install } = sessionWith(plan('old', '{{ outputs.typo }}'));
  expect((await run({ input: 'job' })).status).toBe('failed');
  install('main', metaSkill(plan('new', '{{ outputs.a }}')));
  expect(await run(request)).toMatchObject(expected);
});

test('an agent can read on in a result that was moved to a file', async () => {
  const read = (args) => ({ calls: [{ name: 'read_file', args }] });
  const readOn = ({ messages }) => read(/\{"path":.*\}/.exec(messages.at(-1).content)[0]);
  const model = await modelServer([read({ path: 'long.txt', limit: 1e6 }), readOn, 'done']);
  const files = { 'long.txt': 'a line of text\n'.repeat(20_000) };
  const { run, path } = sessionWith([{ id: 'a', skill: 'sub-agent' }], { model, files });
  await run({ input: 'Read it.', sources: [path('long.txt')] });
  expect(model.requests[2].messages.at(-1).content).toContain('a line of text');
});

test('a run that starts above the workspace may write in it, unless that folder is its source', async () => {
  const write = call('w', 'write_file', { with: { path: '{{ inputs.workspace_dir }}/drafts/a.md', content: 'text' } });
  const { run, dir, read } = sessionWith([write]);
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(dir);
  onTestFinished(() => cwd.mockRestore());
  expect((await run({ session: 'sourced', sources: [dir] })).error).toContain('may not be written');
  expect((await run({})).status).toBe('ok');
  expect(read('workspace/drafts/a.md')).toBe('text');
});

test('an invalid skill gives a structured error', async () => {
  const { run } = sessionWith([question], { skill: { final_text_mode: 'structured' } });
  expect(JSON.parse((await run({})).final_text)).toMatchObject({ status: 'failed', error_code: 'validation_failed' });
});

test.each([
  [{ session: '../elsewhere' }, /cannot be a session's id/],
  [{ name: 'nobody' }, /no skill named nobody/],
  [{ sources: ['/no/such/file'] }, /not there:\n {2}- \/no\/such\/file/],
])('%j is refused, and nothing is journaled', async (request, message) => {
  const { run, records } = sessionWith([emit('a', '')]);
  await expect(run(request)).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(message) });
  expect(records('s')).toEqual([]);
});
