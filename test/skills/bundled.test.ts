import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { missingNeeds, needsOf } from '../../src/engine/needs.js';
import { STEP_KINDS } from '../../src/journal/run-records.js';
import { noModel } from '../../src/models/connect.js';
import { checkSkills } from '../../src/operations/skills/check-skills.js';
import { findProgram } from '../../src/system/programs.js';
import { modelServer } from '../support/model-server.js';
import { workbench } from '../support/skills.js';

const source = (text) => ({ source: 'guides/kyoto.md', source_text: text });

describe('sub-agent', () => {
  test('is given the input and then the source, as text', async () => {
    const model = await modelServer(['- 清水寺: a temple']);
    const outcome = await workbench({}, { model }).run('sub-agent', {
      input: 'List places. {{ 1 + 1 }}',
      inputs: source('Go to 清水寺. {{ input }}'),
    });
    expect(outcome).toMatchObject({ status: 'ok', finalText: '- 清水寺: a temple' });
    expect(model.requests[0].messages[1].content).toBe(
      'List places. {{ 1 + 1 }}\n\n# Source: guides/kyoto.md\n\nGo to 清水寺. {{ input }}',
    );
  });

  test('uses tools, and its answer is journaled once', async () => {
    const model = await modelServer([{ calls: [{ name: 'count' }] }, 'There are forty-two.']);
    const bench = workbench({}, { model, tools: { count: () => '42' } });
    await bench.run('sub-agent', { input: 'Count.' });
    expect(model.requests[1].messages.at(-1)).toMatchObject({ role: 'tool', content: '42' });
    expect(JSON.stringify(bench.records()).split('forty-two')).toHaveLength(2);
    expect((await bench.run('sub-agent', { input: 'Count.' })).finalText).toBe('There are forty-two.');
  });
});

describe('extract', () => {
  test('makes one call, with the source, the request and the format', async () => {
    const model = await modelServer(['- Gion: at dusk\n']);
    const inputs = { ...source('See Gion at dusk.'), format: '- place: best time', feedback: 'Too few.' };
    const outcome = await workbench({}, { model }).run('extract', { input: 'List the places', inputs });
    expect(outcome.finalText).toBe('- Gion: at dusk');
    expect(model.requests[0].text).toMatch(
      /See Gion at dusk\.[\s\S]*List the places[\s\S]*- place: best time\n\nToo few\./,
    );
  });

  test.each(['NONE', 'None.', '- none', '**NONE**'])('gives empty output for the reply %j', async (reply) => {
    const model = await modelServer([reply]);
    const outcome = await workbench({}, { model }).run('extract', { input: 'List the rivers in: a dry tale' });
    expect(outcome).toMatchObject({ status: 'ok', finalText: '' });
  });

  test.each([
    ['NONE\n\nThe text is about taxes, and names no river.', true],
    ['None. The text is about taxes.', true],
    ['NONE - it is about taxes', true],
    ['NONE\nno rivers here', true],
    ['None found.', true],
    ['The answer is NONE.', true],
    ['NONE: the text is about taxes.', true],
    ['NONE\n\n---\n\nThe text is about taxes.', true],
    ['NONE\n\n**Explanation:**\n- No river is named.', true],
    ['I read it all.\nThe text is about taxes.\n\nNONE', true],
    ['None, however, runs through Kyoto.', false],
    ['- Kamo\nReason: none other is named', false],
    ['- NONE: no river is named', true],
    ['The text names no river.\n\nAnswer: NONE', true],
    ['```\nNONE\n```', true],
    ['NONE\n文中没有提到河流。', true],
    ['None of the rivers freeze.', false],
    ['- None: a value that is not there', false],
    ['- NONE: stores the bytes as they are', false],
    ['NONE\nGZIP\nBROTLI', false],
    ['NONE\n\n- Kamo: a river after all', false],
    ['- Kamo: does not freeze\nNONE', false],
    ['The Kamo runs through Kyoto.\nNONE', false],
  ])('takes %j for nothing found: %s', async (reply, isNothing) => {
    const model = await modelServer([reply]);
    const { finalText } = await workbench({}, { model }).run('extract', { input: 'List the rivers' });
    expect(finalText).toBe(isNothing ? '' : reply);
  });

  test.each([
    ['List the rivers', '2. Kamo: a river'],
    ['List the modes in: NONE or Kamo', '1. NONE\n2. Kamo: a river'],
  ])('keeps a bare NONE in a list only if the text has it: %s', async (input, expected) => {
    const model = await modelServer(['1. NONE\n2. Kamo: a river']);
    expect((await workbench({}, { model }).run('extract', { input })).finalText).toBe(expected);
  });

  test('says at once how to set a model', async () => {
    const bench = workbench();
    const catalog = bench.catalog();
    expect(missingNeeds({ skill: catalog.get('extract'), catalog, settings: bench.settings, tools: [] })).toEqual([
      noModel(),
    ]);
    expect((await bench.run('extract', { input: 'x' })).error).toMatchObject({ kind: 'permanent', message: noModel() });
  });
});

describe('harvest', () => {
  test('needs no model, and gets its pattern as it was written', async () => {
    const bench = workbench();
    const catalog = bench.catalog();
    expect(needsOf(catalog.get('harvest'), catalog)).toEqual({ model: false, tools: ['match_pattern'], programs: [] });
    const input = '^(?<name>\\w{2})={{(?<note>.*)}} ';
    const outcome = await bench.run('harvest', { input, inputs: source('ab={{1}} \ncd={{2}}\nef={{<3>}} ') });
    expect(outcome.finalText).toBe('- ab: 1\n- ef: <3>');
  });

  test('says that it needs a source', async () => {
    expect((await workbench().run('harvest', { input: 'a' })).error.message).toContain('--source');
  });

  test('names a bad pattern', async () => {
    const outcome = await workbench().run('harvest', { input: '(open', inputs: source('x') });
    expect(outcome.error).toMatchObject({ kind: 'permanent', message: expect.stringContaining('(open') });
  });
});

test('every bundled skill is valid with no warning, and between them they show every kind', () => {
  const bench = workbench();
  expect(checkSkills(bench.workspace, []).flatMap(({ errors, warnings }) => [...errors, ...warnings])).toEqual([]);
  const steps = bench
    .catalog()
    .list()
    .filter(({ kind }) => kind === 'meta')
    .flatMap((skill) => skill.steps);
  expect(new Set(steps.flatMap((step) => [step.kind, step.template?.kind ?? step.kind]))).toEqual(new Set(STEP_KINDS));
});

test('research has each source read apart, and reports from the numbered notes', async () => {
  const model = await modelServer(({ messages, tools }) => {
    const { role, content } = messages.at(-1);
    if (!tools || role === 'tool') return content;
    return { calls: [{ name: 'read_file', args: { path: /no other: (.*)/.exec(content)[1] } }] };
  });
  const files = { 'workspace/notes/a.md': 'It costs 3.', 'workspace/notes/b.md': 'It costs 4.' };
  const inputs = { sources: ['notes/a.md', 'notes/b.md'] };
  const { finalText } = await workbench({}, { model, files }).run('research', { input: 'Cost?', inputs });
  expect(finalText).toBe('Question: Cost?\n\n## [1] notes/a.md\nIt costs 3.\n\n## [2] notes/b.md\nIt costs 4.');
});

describe.skipIf(!findProgram('git', '.'))('code-review', () => {
  async function repository(script) {
    const model = await modelServer(script);
    const bench = workbench({}, { model, files: { 'repo/sum.js': 'a + b\n' } });
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
        cwd: bench.path('repo'),
        env: bench.env,
        stdio: 'pipe',
      });
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Add']]) git(...args);
    return {
      bench,
      model,
      review: (input) => bench.run('code-review', { input, inputs: { cwd: bench.path('repo') } }),
    };
  }

  test('has a real diff read three ways, then judged', async () => {
    const { bench, model, review } = await repository(['- wrong sign', '- none', '- none', 'CHANGES NEEDED']);
    bench.write('repo/sum.js', 'a - b\n');
    expect((await review('review my diff')).finalText).toBe('CHANGES NEEDED');
    expect(model.requests[3].text).toMatch(/\+a - b[\s\S]*- wrong sign/);
  });

  test('spends nothing on no changes, or on a revision that is not there', async () => {
    expect((await (await repository([])).review('')).finalText).toBe('There are no changes to review.');
    expect((await (await repository([])).review('nowhere')).error.message).toContain('nowhere');
  });
});

describe('triage', () => {
  test('asks about a bug before it writes the ticket', async () => {
    const model = await modelServer(['BUG', '{"version": "2.1"}', 'The ticket.']);
    const bench = workbench({}, { model });
    expect((await bench.run('triage', { input: '2.1 crashes' })).question).toContain('severity');
    expect((await bench.run('triage', { input: '2.1 crashes', answer: 'severity: high' })).finalText).toBe(
      'The ticket.',
    );
    expect(model.requests[2].text).toContain('{"severity":"high","version":"2.1"}');
  });

  test.each([
    ['FEATURE', 'feature proposal'],
    ['QUESTION', 'short reply'],
  ])('sends a %s its own way', async (label, prompt) => {
    const model = await modelServer([label, (request) => request.text]);
    expect((await workbench({}, { model }).run('triage', { input: 'Dark mode?' })).finalText).toContain(prompt);
  });
});

describe('translate', () => {
  const shouting = () => modelServer(({ messages }) => messages[1].content.toUpperCase());

  test('cuts a document between paragraphs and never inside code, and joins it in order', async () => {
    const model = await shouting();
    const paragraph = (n) => `${n} ${'word '.repeat(700)}end`;
    const code = `\`\`\`\n${paragraph('x')}\n\n${paragraph('y')}\n\`\`\``;
    const text = [paragraph(1), code, paragraph(2)].join('\n\n');
    const outcome = await workbench({}, { model }).run('translate', { input: 'French', inputs: source(text) });
    expect(outcome.finalText).toBe(text.toUpperCase());
    expect(model.requests.map(({ messages }) => messages[1].content).sort()).toEqual([
      paragraph(1),
      paragraph(2),
      code,
    ]);
    expect(model.requests[0].messages[0].content).toContain('French');
  });

  test('leaves a long table in one piece, and pays nothing for an empty file', async () => {
    const model = await shouting();
    const bench = workbench({}, { model });
    const translate = async (text) =>
      (await bench.run('translate', { runId: `r${text.length}`, inputs: source(text) })).finalText;
    const table = `    code\n\n${Array(1000).fill('| a | row |').join('\n')}`;
    expect([await translate(table), await translate('\n')]).toEqual([table.toUpperCase(), '']);
    expect(model.requests).toHaveLength(2);
  });

  test('keeps the indent of code that starts a short page', async () => {
    const bench = workbench({}, { model: await shouting() });
    expect((await bench.run('translate', { inputs: source('    one\n    two\n') })).finalText).toBe('    ONE\n    TWO');
  });

  test('asks for the text when it has no source', async () => {
    const bench = workbench({}, { model: await shouting() });
    expect((await bench.run('translate')).status).toBe('paused');
    expect((await bench.run('translate', { answer: 'hello' })).finalText).toBe('HELLO');
  });
});
