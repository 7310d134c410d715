import { describe, expect, test } from 'vitest';
import { appendUnit } from '../../src/board/data-file.js';
import { updateProject } from '../../src/board/project.js';
import { estimateTokens } from '../../src/models/tokens.js';
import { followUp } from '../../src/operations/tasks/followup.js';
import { query } from '../../src/operations/tasks/query.js';
import { modelServer } from '../support/model-server.js';
import { withTickets } from './records.js';
import { rig } from './rig.js';

const call = (sql) => ({ calls: [{ name: 'query_results', args: { sql } }] });
const SMALL_WINDOW = { 'workspace/orchestrator.yaml': { model: { context_tokens: 3000 } } };
const UNCOMPUTED = '⚠️ (number not in the data)';

/** A finished job over two changelogs, which are no longer on the disk. */
async function changelogs(env, { more = [], files } = {}) {
  const data = {
    'express/History.md': ['- Node.js support: Node 18 is required', ...more],
    'glob/History.md': ['- Node.js support: Node 20 is dropped', '- CLI: moved to its own package'],
  };
  const box = rig({ ...Object.fromEntries(Object.keys(data).map((name) => [name, 'UNREAD'])), ...files }, env);
  await box.project([{ name: 'changes', sources: Object.keys(data) }], { goal: 'List the breaking changes' });
  for (const [name, lines] of Object.entries(data)) {
    const source = box.path(name);
    appendUnit(box.track('changes').subtask.files.data, { key: source, attempt: 1, source }, lines.join('\n'));
  }
  return box;
}

describe('a follow-up', () => {
  const question = 'Now only those that affect Node 20';

  test('answers from the results with references, and is paid for once', async () => {
    const server = await modelServer(['Here is the one change.\n\n- glob drops Node 20 [2].']);
    const box = await changelogs(server.env);
    const { code, stdout } = await box.cli(['tasks', 'followup', question]);
    expect(code).toBe(0);
    expect(stdout).toContain(
      `change.\n\n- glob drops Node 20 [2].\n\n[2] ${box.path('glob/History.md')}\n💰 Spent: 1 model`,
    );
    const [{ text }] = server.requests;
    expect(text).toContain('[1] express/History.md\n[2] glob/History.md\n');
    expect(text).toContain('\nglob/History.md [2]: Node.js support: Node 20 is dropped\n');
    expect(text).not.toContain('UNREAD');
    const { json } = await box.cli(['tasks', 'followup', 'job', question, '--json']);
    expect(json).toMatchObject({ answered: true, flags: 0, references: [{ number: 2 }], complete: true });
    expect((await box.aggregate()).report).toContain('1 model call,');
  });

  test.each([
    'The sources do not give dates.\n**MISSING:** the release date',
    'In spring, I think. The data does not say when.',
    'We cannot determine that. The data only lists changes, not dates.\n```\nMISSING: dates\n```',
  ])('that gets %j gives the run that would answer', async (reply) => {
    const box = await changelogs((await modelServer([reply])).env);
    const { answer, answered, next } = await followUp(box.workspace, { question: 'When was each released?' });
    expect([answer.replace(/ ⚠️ \(no source\)$/, ''), answered]).toEqual([reply.split('\n')[0], false]);
    expect(next).toContain(
      `tasks run 'List the breaking changes. When was each released?' --source ${box.path('express/History.md')} --source`,
    );
  });

  test('on a table names the field to add', async () => {
    const box = await withTickets({ env: (await modelServer(['MISSING: the customer language'])).env });
    const { answer } = await followUp(box.workspace, { question: 'How many are in French?' });
    expect(answer).toContain('fields of tickets in the plan');
    expect(answer).toContain('customer_language: { description: "the customer language" }');
    await updateProject(box.workspace, 'job', (stored) => {
      stored.split = {};
    });
    const { next } = await followUp(box.workspace, { question: 'How many are in French?' });
    expect(next).toMatch(/^⚠️ .*\nHave the sources read for it: .*$/);
  });

  test.each(['the language of each ticket', 'the language of the tickets'])(
    'names that field after the fact, and not after what it is asked of: %s',
    async (missing) => {
      const { env } = await modelServer([`MISSING: ${missing}`]);
      const box = await withTickets({ env, plan: { goal: 'Label the tickets' } });
      const { answer } = await followUp(box.workspace, { question: 'How many are in French?' });
      expect(answer).toContain(` language: { description: "${missing}" }`);
    },
  );

  test('reads results beyond the window in parts, each with the names of its sources', async () => {
    const server = await modelServer(({ text }) =>
      text.includes('only one part')
        ? (text.match(/^\w+\/.*Node 20.*$/gm)?.join('\n') ?? 'NONE')
        : [...text.matchAll(/(\[\d\]): .*(Node 20 \w+ \w+)/g)].map(([, mark, note]) => `${note} ${mark}`).join('\n\n'),
    );
    const more = Array.from({ length: 400 }, (_, n) => `- f${n}x: ${n === 399 ? 'Node 20 warns now' : 'is removed'}`);
    const box = await changelogs(server.env, { more, files: SMALL_WINDOW });
    expect((await followUp(box.workspace, { question })).answer).toBe(
      'Node 20 is dropped [2]\n\nNode 20 warns now [1]',
    );
    const texts = server.requests.map(({ text }) => text);
    expect(texts.slice(0, -1).join('').match(/f\d+x/g)).toHaveLength(400);
    expect(texts.filter((text) => !text.includes('[1] express/History.md\n'))).toEqual([]);
    expect(Math.max(...texts.map(estimateTokens))).toBeLessThan(2000);
  });

  describe('on a table beyond the window', () => {
    const records = Array.from({ length: 300 }, (_, n) => ({ text: `t${n}x`, category: n % 3 ? 'bug' : 'billing' }));

    test('is settled by a query where one can', async () => {
      const sql = `SELECT count(*) AS n FROM tickets WHERE text LIKE 't1%'`;
      const server = await modelServer([call(sql), 'There are 111.']);
      const box = await withTickets({ records, env: server.env, files: SMALL_WINDOW });
      const { report } = await followUp(box.workspace, { question: 'How many start so?' });
      expect(report).toContain(`There are 111.\n\n🔎 ${sql}\n| n   |\n|-----|\n| 111 |\n\nThe model saw the counts`);
    });

    test('is not answered from the first records alone, and shows the count that it uses', async () => {
      const server = await modelServer(({ text }) => (text.includes('one part') ? 'NONE' : 'Bugs make up 200 (67%).'));
      const box = await withTickets({ records, env: server.env, files: SMALL_WINDOW });
      const { answer, queries } = await followUp(box.workspace, { question: 'How many bugs?' });
      expect(answer).toBe('Bugs make up 200 (67%).');
      expect(new Set(server.requests.flatMap(({ text }) => text.match(/t\d+x/g) ?? [])).size).toBe(300);
      expect(queries).toHaveLength(1);
      expect((await query(box.workspace, { sql: queries[0].sql })).rows.map(Object.values)).toEqual(queries[0].rows);
    });
  });

  test('says what it needs: a question, results and a model', async () => {
    const box = await changelogs();
    expect((await box.cli(['tasks', 'followup', 'job'])).stderr).toContain('Give a question');
    expect(await box.cli(['tasks', 'followup', 'Which?'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('No model is set'),
    });
    const empty = rig();
    await empty.project([{ name: 'a', state: 'waiting' }]);
    await expect(followUp(empty.workspace, { question })).rejects.toThrow('has no results');
  });
});

describe('a synthesis of records', () => {
  async function summed(script, options = {}) {
    const server = await modelServer(script);
    const box = await withTickets({ env: server.env, plan: { synthesis: true }, ...options });
    const written = async () =>
      JSON.parse(box.read((await box.aggregate({ out: box.path('o.json') })).output)).synthesis;
    return { box, written, requests: server.requests, synthesis: await written() };
  }

  test('is handed the records, the counts and the gaps', async () => {
    const others = [{ name: 'late', sources: ['lost.txt'], state: 'waiting' }];
    const { requests } = await summed(['Fine [1].'], { others, files: { 'lost.txt': 'x' } });
    for (const words of [
      '[1] tickets.csv, row 2\n',
      '[1] (row 2) id: 1 | zip: 00501 | amount: 99 | fee: 1,200 | category: bug | urgent: true\n',
      'By category:\n- bug: 2 (66.7%)\n- billing: 1 (33.3%)\n- other: 0 (0%)',
      'Gaps, which have no result (1): lost.txt (It has not been read yet.)',
    ])
      expect(requests[0].text).toContain(words);
  });

  test('of a long table of labels takes one call', async () => {
    const records = Array.from({ length: 3000 }, () => ({ category: 'bug' }));
    const { synthesis, requests } = await summed(['All 3,000 are bugs.'], { records, files: SMALL_WINDOW });
    expect(synthesis).toMatchObject({ text: 'All 3,000 are bugs.', flags: 0 });
    expect(requests[0].text).toContain('Only the first records of tickets are shown');
  });

  test('runs queries, hears of its mistakes, and is not paid for twice', async () => {
    const sql = 'SELECT sum(amount) AS total FROM tickets';
    const script = [call('SELECT price FROM tickets'), `\`\`\`sql\n${sql}\n\`\`\``, 'The sum is 1,099.50.'];
    const { synthesis, requests, written } = await summed(script);
    expect(requests[0].tools[0].function.description).toContain('tickets (3 rows): id integer');
    expect(requests[1].text).toContain('no such column: price. tickets has: id');
    expect(synthesis).toMatchObject({ text: script[2], queries: [{ sql, columns: ['total'], rows: [[1099.5]] }] });
    expect(await written()).toEqual(synthesis);
  });

  test.each([
    ['refuses tools', { status: 400, body: { error: { message: 'This model does not support tools' } } }],
    ['asks the same for ever', call('SELECT 1')],
  ])('is written when the model %s', async (_case, reply) => {
    const { synthesis } = await summed(({ tools }) => (tools ? reply : 'Bugs lead.'));
    expect(synthesis.text).toBe('Bugs lead.');
  });

  test('has a flag on each number and claim that rests on nothing, and on nothing else', async () => {
    const lines = [
      ['## 4. Findings'],
      ['This summary covers the tickets.'],
      ['5. Bugs are 67% of 3, as row 4 and `x * 55` show.'],
      ['The sources do not say who wrote them.'],
      ['来源中没有提到作者。'],
      ['A fee was 1200 [1].'],
      ['Billing has **41** tickets [1].', `Billing has **41** ${UNCOMPUTED} tickets [1].`],
      ['They rose by 12.5%.', `They rose by 12.5% ${UNCOMPUTED}. ⚠️ (no source)`],
      ['Here is a fact: people are angry.', 'Here is a fact: people are angry. ⚠️ (no source)'],
      ['No source names a day. People are angry.', 'No source names a day. People are angry. ⚠️ (no source)'],
    ];
    const { synthesis } = await summed([lines.map(([written]) => written).join('\n\n')]);
    expect(synthesis.text.split('\n\n')).toEqual(lines.map((line) => line.at(-1)));
  });

  test('a criterion of the project sees them too', async () => {
    const server = await modelServer(['{"score": 90}']);
    const box = await withTickets({ env: server.env, plan: { acceptance: ['Has a bug', { min_items: 3 }] } });
    expect((await box.aggregate()).criteria.map(({ outcome }) => outcome)).toEqual(['met', 'met']);
    expect(server.requests[0].text).toMatch(/- bug: 2 .*zip: 00501/s);
  });
});
