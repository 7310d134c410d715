import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { appendUnit, dataText } from '../../src/board/data-file.js';
import { projectJournal, readProjects, updateProject } from '../../src/board/project.js';
import { readExcerpt } from '../../src/hosts/transcript.js';
import { rescue, subtaskOfRescue } from '../../src/operations/hosts/rescue.js';
import { resume } from '../../src/operations/hosts/resume.js';
import { counts } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { sandbox } from '../support/sandbox.js';

const WORK = { name: 'kyoto', goal: 'List the temples', next: 'Read guide 4', notes: ['No shrines'] };
const jsonl = (...records) => records.map((record) => JSON.stringify(record)).join('\n');
const claudeSays = (role, content, fields = {}) => ({ type: role, message: { role, content }, ...fields });
const SESSION = jsonl(
  claudeSays('user', 'List the temples'),
  claudeSays('assistant', 'Guide 1 names Kinkaku-ji.'),
  claudeSays('user', 'Leave out shrines'),
  claudeSays('assistant', '- Ryoan-ji: from guide 2'),
);
const notesOf = (box, project) =>
  [...projectJournal(box.workspace, project).readNew()].filter(({ type }) => type === 'note').map(({ text }) => text);

describe('a rescue', () => {
  test('is finished by a subagent that is told the notes, the breakpoint and the results so far', async () => {
    const model = await modelServer(['- Tofuku-ji: guide 4']);
    const box = sandbox({}, model.env);
    const flags = ['--goal', WORK.goal, '--next', WORK.next, '--note', 'No shrines', '--note', '# Open on Mondays'];
    const saved = await box.cli(['tasks', 'rescue', 'kyoto', ...flags, '--json'], {
      stdin: '- Kinkaku-ji: guide 1\r\n',
    });
    const { task, status, data } = saved.json.subtasks[0].files;
    expect(box.read(task)).toContain('## Notes\n- No shrines\n- # Open on Mondays\n');
    expect(box.read(status)).toContain('- Next: Read guide 4');
    expect(box.read(data)).toContain('- Kinkaku-ji: guide 1\n');
    expect(notesOf(box, 'kyoto')).toEqual(['No shrines', '# Open on Mondays']);

    expect((await box.cli(['tasks', 'spawn', '--yes'])).code).toBe(0);
    for (const told of ['No shrines', 'Read guide 4', '- Kinkaku-ji: guide 1'])
      expect(model.requests[0].text).toContain(told);
    expect(counts(await box.cli(['tasks', 'aggregate', '--json']))).toEqual({ 'Kinkaku-ji': 1, 'Tofuku-ji': 1 });
  });

  test('keeps its results through later attempts, and hands over only the start of huge ones', async () => {
    const box = sandbox();
    const results = Array.from({ length: 20_000 }, (_, index) => `- temple ${index}`).join('\n');
    const { files, plan } = subtaskOfRescue(box.workspace, (await rescue(box.workspace, { ...WORK, results })).project);
    appendUnit(files.data, { key: 'main', attempt: 1 }, '- refused');
    appendUnit(files.data, { key: 'main', attempt: 2 }, '- accepted');
    expect(dataText(files.data, Number.POSITIVE_INFINITY)).toBe(`${results}\n- accepted`);
    expect(plan.input.length).toBeLessThan(20_000);
    expect(plan.input).toContain(`read the rest in ${files.data}`);
  });

  test('that was cut short is finished by the same request, with nothing written twice', async () => {
    const box = sandbox();
    const request = { ...WORK, results: '- Kinkaku-ji' };
    const { files } = subtaskOfRescue(box.workspace, (await rescue(box.workspace, request)).project);
    for (const lost of [[files.task], Object.values(files)]) {
      for (const file of lost) rmSync(file);
      await updateProject(box.workspace, 'kyoto', (project) => delete project.written_at);
      expect(await rescue(box.workspace, request)).toMatchObject({ isResumed: true, project: { name: 'kyoto' } });
      expect(box.read(files.data).match(/Kinkaku-ji/g)).toHaveLength(1);
      expect(box.read(files.status)).toContain('Read guide 4');
      expect(box.read(files.task)).toContain('No shrines');
      expect(notesOf(box, 'kyoto')).toEqual(['No shrines']);
    }
    expect((await rescue(box.workspace, { ...WORK, results: '- Other' })).project.name).toBe('kyoto-2');
  });

  test('blanks a key instead of refusing to save', async () => {
    const key = 'sk-live-0123456789abcdef';
    const box = sandbox({}, { OPENAI_API_KEY: key });
    const flags = ['--goal', `Call with ${key}`, '--next', key, '--note', key, '--json'];
    const { json } = await box.cli(['tasks', 'rescue', 'api', ...flags], { stdin: key });
    for (const file of [...Object.values(json.subtasks[0].files), 'workspace/projects/api.json']) {
      expect(box.read(file)).toContain('[redacted]');
      expect(box.read(file)).not.toContain(key);
    }
  });

  test('names all that it lacks, and writes nothing', async () => {
    const box = sandbox();
    await expect(rescue(box.workspace, { name: 'x', goal: ' ' })).rejects.toThrow(
      /goal: is missing.*\n.*next: is missing/,
    );
    await expect(rescue(box.workspace, { name: 'x', transcript: box.path('gone') })).rejects.toThrow('no such file');
    expect(readProjects(box.workspace).projects).toEqual([]);
  });
});

describe('a rescue from a transcript', () => {
  const withModel = (model) => ({
    'session.jsonl': SESSION,
    'workspace/orchestrator.yaml': { model: { name: 'scripted', base_url: model.url } },
  });
  const rescueIn = (box) => box.cli(['tasks', 'rescue', 'kyoto', '--transcript', 'session.jsonl', '--json']);

  test('takes what a model extracts, and pays for it once', async () => {
    const extract = { goal: 'List all temples', notes: ['No shrines'], results: '- Ryoan-ji', next: 'Guide 3' };
    const model = await modelServer([JSON.stringify(extract)]);
    const box = sandbox(withModel(model));
    const { json } = await rescueIn(box);
    expect((await rescueIn(box)).json).toMatchObject({ project: 'kyoto', resumed: true });
    expect(model.requests[0].text).toContain('Leave out shrines');
    expect(dataText(json.subtasks[0].files.data, 100)).toBe('- Ryoan-ji');
    expect(resume(box.workspace).brief).toMatch(/Goal: List all temples\nNotes:\n- No shrines\n.*next: Guide 3/s);
  });

  test("keeps the user's own words when the model fails, and none of them goes to memory", async () => {
    const box = sandbox(withModel(await modelServer([{ status: 503 }])));
    const { json, stderr } = await rescueIn(box);
    expect(stderr).toContain("the transcript's own words are kept");
    expect(box.read(json.subtasks[0].files.data)).toContain('> assistant: - Ryoan-ji: from guide 2');
    expect(box.read(json.subtasks[0].files.task)).toContain('The user said: Leave out shrines');
    expect(resume(box.workspace).brief).toMatch(/Goal: List the temples\n.*Leave out shrines/s);
    expect(notesOf(box, 'kyoto')).toEqual([]);
  });

  const turns = [
    { role: 'user', content: 'Hello' },
    { role: 'assistant', content: 'Hi' },
  ];
  const codexSays = (role, text) => ({
    type: 'response_item',
    payload: { type: 'message', role, content: [{ text }] },
  });
  const forms = {
    'Claude Code': jsonl(
      { type: 'summary', summary: 'x' },
      claudeSays('user', 'Hello', { type: 'api-request-blob' }),
      claudeSays('user', 'Caveat', { isMeta: true }),
      claudeSays('user', '<command-name>/clear</command-name>'),
      claudeSays('user', [{ text: '<system-reminder>x</system-reminder>' }, { type: 'text', text: 'Hello' }]),
      claudeSays('assistant', [
        { type: 'thinking', thinking: 'x' },
        { type: 'text', text: 'Hi' },
        { type: 'tool_use' },
      ]),
      claudeSays('user', [{ type: 'tool_result', content: 'A page' }]),
      claudeSays('user', 'For a subagent', { isSidechain: true }),
      claudeSays('user', 'The summary', { isCompactSummary: true }),
    ).concat('\n{"type":"user","mess'),
    Codex: jsonl(
      codexSays('developer', 'Rules'),
      codexSays('user', '<environment_context>x</environment_context>'),
      codexSays('user', 'Hello'),
      { type: 'event_msg', payload: { type: 'user_message', message: 'Hello' } },
      codexSays('assistant', 'Hi'),
    ),
    'pi and OpenClaw': jsonl({ type: 'session' }, ...turns.map((message) => ({ type: 'message', message }))),
    'messages, one to a line, from Windows': `\ufeff\r\n${jsonl(...turns).replace('\n', '\r\n')}`,
    'a list of messages': JSON.stringify(turns, null, 2),
    'a request body': JSON.stringify({ messages: turns }),
    text: 'A chat\r\n**User:** Hello\r\n\r\n## Assistant\r\nHi',
    'text from a terminal': '\u001b[1mUser:\u001b[0m Hello\nAssistant: Hi',
    'Chinese text': '用户：Hello\n助手：Hi',
  };
  test.each(Object.entries(forms))('reads %s', (_form, text) => {
    expect(readExcerpt(sandbox().write('chat', text), 1000).latestTurns).toEqual([
      { role: 'user', text: 'Hello' },
      { role: 'assistant', text: 'Hi' },
    ]);
  });

  test('keeps the first request and the end of a long one, within the bound', () => {
    const records = Array.from({ length: 4000 }, (_, n) =>
      claudeSays(n % 2 ? 'assistant' : 'user', `${n} ${'x'.repeat(n)}`),
    );
    const { firstRequest, laterRequests, latestTurns } = readExcerpt(
      sandbox().write('chat', jsonl(...records)),
      24_000,
    );
    expect(firstRequest).toBe('0');
    expect(laterRequests.at(-1)).toMatch(/^3998 /);
    expect(latestTurns.at(-1).text).toMatch(/^3999 /);
    expect([...laterRequests, ...latestTurns.map(({ text }) => text)].join('').length).toBeLessThan(24_000);
  });
});

describe("Claude Code's hooks", () => {
  const hook = (box, hook_event_name, session_id = 'one') => {
    const input = { hook_event_name, session_id, transcript_path: box.path('session.jsonl'), cwd: box.dir };
    return box.cli(['claude-hook'], { stdin: JSON.stringify({ ...input, custom_instructions: null }) });
  };

  test("save before compaction with no model call, and give that session's brief after it", async () => {
    const box = sandbox({ 'session.jsonl': SESSION }, (await modelServer([])).env);
    expect(await hook(box, 'PreCompact')).toMatchObject({ code: 0, stdout: '' });
    box.write('session.jsonl', `${SESSION}\n${jsonl(claudeSays('user', 'Add the opening hours'))}`);
    await hook(box, 'PreCompact');
    await rescue(box.workspace, { ...WORK, name: 'newer' });

    const { hookSpecificOutput } = JSON.parse((await hook(box, 'SessionStart')).stdout);
    expect(hookSpecificOutput.hookEventName).toBe('SessionStart');
    expect(hookSpecificOutput.additionalContext).toMatch(/Add the opening hours.*Also unfinished: newer/s);
    const unfinished = readProjects(box.workspace).projects.filter((project) => !project.finished_at);
    expect(unfinished.map(({ name }) => name)).toEqual([expect.stringMatching(/^claude-\w+-2$/), 'newer']);
  });

  test('never exit with the status that would stop compaction', async () => {
    expect(await hook(sandbox(), 'PreCompact')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no such file'),
    });
  });
});
