import { writeFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { board, counts, runCommandsWith, states } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { modelServer } from '../support/model-server.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

const FILES = {
  'a.md': 'Alpha\n- zod: good\n- sharp: FALSE\n',
  'b.md': 'Beta\n- sharp: fine\n- pad: FALSE\n- vite: HAZY\n',
};
const READ = { name: 'read', skill: 'harvest', input: '^- (.+)$', sources: ['a.md', 'b.md'] };
const CHECK = { name: 'check', goal: undefined, verify: 'read' };
const claimIn = ({ text }) => /One claim from their answer: (.*)/.exec(text)?.[1];
const verdictOn = (claim) => (/FALSE/.test(claim) ? 'refuted' : /HAZY/.test(claim) ? 'unclear' : 'supported');
const shell = (source) => ['sh', '-c', `${source}; printf '## Subagent Return\ntag: done\n' > "$OPENCLAW_STATUS_FILE"`];
const saying = (...lines) =>
  shell(`printf '%s\n' ${lines.map((line) => `'${line}'`).join(' ')} >> "$OPENCLAW_DATA_FILE"`);

async function job(subtasks, { reply = () => undefined, files = FILES, ...options } = {}) {
  const model = await modelServer(
    (request) =>
      reply(request) ?? JSON.stringify({ reason: 'So the text says.', verdict: verdictOn(claimIn(request)) }),
  );
  const box = board(subtasks, { ...options, files, env: model.env });
  const edit = (name, from, to) => writeFileSync(box.fileOf(name, '数据'), box.dataText(name).replace(from, to));
  return { ...box, edit, requests: model.requests };
}

describe('a verifier', () => {
  test('sees one claim and its source, and what it refutes is marked in every format and counted in none', async () => {
    const box = await job([READ, { ...CHECK, goal: 'Mind the versions', model: 'strong' }]);
    const { json } = await box.run();
    expect(box.requests.map(claimIn).sort()).toHaveLength(5);
    const asked = box.requests.find((request) => claimIn(request) === 'zod: good');
    expect(asked).toMatchObject({ model: 'strong', response_format: { type: 'json_schema' } });
    expect(asked.text).toMatch(/Alpha[\s\S]*Do read[\s\S]*Mind the versions/);
    expect(asked.text).not.toMatch(/Beta|vite/);
    expect([json.complete, counts({ json })]).toEqual([true, { zod: 1, sharp: 1, vite: 1 }]);
    expect(json.verification.counts).toEqual({ supported: 2, refuted: 2, unclear: 1, unchecked: 0 });
    expect(box.read(json.output)).toContain('## Refuted, and left out\n\n- **sharp: FALSE** (a.md): So the text says.');
    expect((await box.tasks('query', 'SELECT name FROM items')).json.rows).toHaveLength(3);
    for (const out of ['o.json', 'o.jsonl', 'o.csv', 'o.html']) {
      await box.tasks('aggregate', '--out', out);
      expect(box.read(out)).toMatch(/refuted[\s\S]*pad: FALSE/i);
      expect(box.read(out).match(/pad: FALSE/g)).toHaveLength(1);
    }
  });

  test('can be corrected, does not apply to a changed claim, and is not paid for again', async () => {
    const box = await job([READ, CHECK]);
    await box.run();
    box.edit('check', '"refuted","claim":"pad', '"Supported","claim":"pad');
    expect(counts(await box.tasks('aggregate')).pad).toBe(1);
    writeFileSync(box.path('b.md'), FILES['b.md']);
    writeFileSync(box.path('a.md'), 'Alpha\n- tsx: new\n');
    const again = await box.run();
    expect(box.requests.slice(5).map(claimIn)).toEqual(['tsx: new']);
    expect(counts(again)).toEqual({ tsx: 1, sharp: 1, pad: 1, vite: 1 });

    const other = await job([READ, CHECK]);
    await other.run();
    other.edit('read', 'pad: FALSE', 'pad: mended');
    other.edit('check', '"unclear"', '"dunno"');
    const { json } = await other.tasks('aggregate');
    expect(counts({ json }).pad).toBe(1);
    expect(json.verification.claims.slice(1)).toMatchObject([
      { verdict: 'unchecked', claim: 'pad: mended', reason: expect.stringContaining('changed') },
      { verdict: 'unchecked', claim: 'vite: HAZY', reason: expect.stringContaining('Correct it') },
    ]);
  });

  test('passes on only what stands: to a program, a fan-out and the synthesis', async () => {
    const box = await job(
      [
        { name: 'list', command: saying('- a.md', '- b.md') },
        { ...READ, sources: undefined, sources_from: 'list' },
        CHECK,
        { name: 'copy', depends_on: ['check'], command: shell('cat "$OPENCLAW_DEPENDENCY_FILES" - > got') },
        { name: 'each', for_each: { x: { from: 'check' } }, command: shell(':') },
      ],
      { plan: { synthesis: true }, reply: (request) => (claimIn(request) ? undefined : 'In sum.') },
    );
    const result = await box.run();
    expect(box.read('got')).toContain('zod: good');
    expect(box.read('got') + box.requests.at(-1).text).not.toMatch(/FALSE|verdict/);
    expect(Object.keys(states(result)).filter((name) => name.startsWith('each-'))).toEqual([
      'each-zod',
      'each-sharp',
      'each-vite',
    ]);
  });

  test('is shown only its row of a table, and a refuted record is no gap', async () => {
    const rows = [
      { row: 1, kind: 'bug' },
      { row: 2, kind: 'FALSE' },
      { row: 3, kind: null },
    ];
    const box = await job([{ name: 'read', sources: ['t.csv'], each: 'row', fields: { kind: 'string' } }, CHECK], {
      files: { 't.csv': 'id,text\n1,crash\n2,invoice\n3,hello\n' },
      reply: (request) => (claimIn(request) ? undefined : JSON.stringify({ rows })),
      plan: { output: 'out.csv' },
    });
    const { json } = await box.run();
    expect(box.requests.slice(1).map(({ text }) => text.match(/crash|invoice|hello/g))).toEqual([
      ['crash'],
      ['invoice'],
    ]);
    expect([json.complete, json.tables.read.map(({ kind }) => kind)]).toEqual([true, ['bug', null]]);
    expect(box.read('out.report.md')).toContain('**kind: FALSE** (t.csv, row 3)');
  });

  test("is shown the part that a claim came from, or for a program's claim the part most like it", async () => {
    const long = `Opening words\n\n${'filler text here\n\n'.repeat(900)}The quokka naps\n`;
    const box = await job(
      [
        { name: 'read', skill: 'extract', sources: ['long.md'] },
        { name: 'told', command: saying('- quokka: naps'), sources: ['long.md', 'a.md'] },
        { name: 'bare', command: saying('- moon: FALSE') },
        { ...CHECK, verify: ['read', 'told', 'bare'] },
      ],
      {
        files: { ...FILES, 'long.md': long },
        settings: { model: { context_tokens: 8000 } },
        reply: (request) => (claimIn(request) ? undefined : request.text.includes('quokka') ? '- animal' : 'NONE'),
      },
    );
    const { json } = await box.run();
    const seen = box.requests.filter(claimIn).map(({ text }) => text.match(/Opening|The quokka|only an excerpt/g));
    expect(seen).toEqual([['The quokka'], ['The quokka', 'only an excerpt']]);
    expect(json.verification.claims).toMatchObject([{ verdict: 'unchecked', claim: 'moon: FALSE', subtask: 'bare' }]);
  });

  test('names a claim or a source that it cannot check as a gap, which can be skipped', async () => {
    const box = await job(
      [READ, { name: 'rm', depends_on: ['read'], command: shell('rm a.md') }, { ...CHECK, depends_on: ['rm'] }],
      {
        reply: (request) => (claimIn(request) === 'vite: HAZY' ? 'Perhaps.' : undefined),
      },
    );
    const { code, json } = await box.run();
    expect([code, json.gaps.map(({ source }) => source)]).toEqual([
      3,
      [expect.stringMatching(/^"vite: HAZY" #\w+$/), box.path('a.md')],
    ]);
    await box.tasks('skip', 'check', 'a.md', json.gaps[0].source.split('#')[1]);
    await box.tasks('spawn', 'job', '--yes');
    const after = (await box.tasks('aggregate')).json;
    expect([after.complete, box.requests.length]).toEqual([true, 4]);
    expect(after.verification.counts).toEqual({ supported: 1, refuted: 1, unclear: 0, unchecked: 3 });
  });

  test('stops at its budget, and goes on with the claims that are left', async () => {
    const box = await job([READ, { ...CHECK, parallel: 1, budget: { tokens: 500 } }]);
    expect(states(await box.run()).check).toBe('partial');
    await box.tasks('retry', 'check', '--budget', '100000');
    expect((await box.run()).json.complete).toBe(true);
    expect(box.requests).toHaveLength(5);
  });

  test('is done when nothing was found', async () => {
    const box = await job([{ ...READ, input: '^nowhere(.)' }, CHECK]);
    expect([(await box.run()).json.complete, box.requests]).toEqual([true, []]);
  });

  test.each([
    [{ verify: 'raed' }, 'verify: there is no subtask "raed"'],
    [{ verify: [] }, 'verify: is empty'],
    [{ verify: 'check' }, 'there is a cycle'],
    [{ command: ['true'] }, 'command: cannot go with `verify`'],
  ])('%j is refused', async (keys, message) => {
    const box = board([READ, { ...CHECK, ...keys }], { files: FILES });
    expect((await box.cli(['tasks', 'plan', '--file', 'plan.yaml'])).stderr).toContain(message);
  });
});
