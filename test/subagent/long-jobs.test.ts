import { expect, test, vi } from 'vitest';
import { board, counts } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { quickBoard } from '../support/quick-board.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const WINDOW = 8000;
const FILLER = 'The road goes on past the river and the old mill, and nothing of note happens there. ';
const tokensOf = (text) => Math.ceil(text.length / 4);
const factsIn = (text) => [...new Set(text.match(/FACT-\d+/g))];
const eachOnce = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`FACT-${index}`, 1]));

/** Paragraphs of uneven length, with `count` facts spread through them. */
function document(firstFact, count, characters) {
  const paragraphs = Array.from({ length: count * 10 }, (_, index) => {
    const filler = FILLER.repeat(Math.ceil(((characters / count / 10 / FILLER.length) * (2 + (index % 5))) / 4));
    return index % 10 === 7 ? `${filler}FACT-${firstFact + Math.floor(index / 10)} is true.` : filler;
  });
  return paragraphs.join('\n\n');
}

/** A server that refuses what does not fit its window, as OpenAI's does. */
async function narrowServer(reply) {
  const refused = [];
  const server = await modelServer((request) => {
    const tokens = tokensOf(JSON.stringify([request.messages, request.tools]));
    if (tokens <= WINDOW) return reply(request);
    refused.push(tokens);
    const message = `This model's maximum context length is ${WINDOW} tokens. However, your messages resulted in ${tokens} tokens.`;
    return { status: 400, body: { error: { message, code: 'context_length_exceeded' } } };
  });
  return { ...server, refused };
}

const listFacts = ({ text }) =>
  factsIn(text)
    .map((fact) => `- ${fact}`)
    .join('\n') || 'NONE';

test('1,000,000 tokens of sources go through an 8,000-token window, and each of 200 facts comes out once', async () => {
  const files = Object.fromEntries(
    [0, 1, 2, 3].map((index) => [`in/${index}.md`, document(index * 50, 50, 1_000_000)]),
  );
  expect(tokensOf(Object.values(files).join(''))).toBeGreaterThan(1_000_000);
  const server = await narrowServer(listFacts);
  const box = board([{ name: 'x', skill: 'extract', sources: ['in'] }], {
    files,
    env: server.env,
    settings: { model: { context_tokens: WINDOW } },
  });
  const result = await box.run();
  expect([result.code, server.refused]).toEqual([0, []]);
  expect(counts(result)).toEqual(eachOnce(200));
  expect(box.read(result.json.output).match(/FACT-\d+/g)).toHaveLength(200);
}, 180_000);

test.each(['extract', 'sub-agent'])('%s learns a smaller window from the server, and loses nothing', async (skill) => {
  const server = await narrowServer(listFacts);
  const box = quickBoard([{ name: 'x', skill, sources: ['big.md'] }], {
    files: { 'big.md': document(0, 20, 200_000) },
    env: server.env,
  });
  expect(counts(await box.run())).toEqual(eachOnce(20));
  expect(server.refused.length).toBeGreaterThan(0);
  expect(server.refused.length).toBeLessThan(8);
});

test('a source that changes between its parts is still read as one text', async () => {
  const server = await narrowServer(listFacts);
  const files = { 'big.md': document(0, 10, 50_000) };
  const box = quickBoard([{ name: 'x', skill: 'extract', sources: ['big.md'] }], {
    files,
    env: server.env,
    settings: { model: { context_tokens: WINDOW } },
  });
  await box.run({ sample: 2 });
  box.write('big.md', FILLER.repeat(200) + files['big.md']);
  expect(counts(await box.run())).toEqual(eachOnce(10));
});

test('an open-ended agent whose tool results overflow the window several times finishes, hop after hop', async () => {
  const pages = 12;
  const files = Object.fromEntries(
    Array.from({ length: pages }, (_, page) => [`workspace/library/${page}.md`, document(page * 2, 2, 3500)]),
  );
  // It has no memory but its context, where the hand-over lists the calls that it has made.
  const server = await narrowServer(({ text, messages }) => {
    const history = JSON.stringify(messages);
    const saved = factsIn(JSON.stringify(messages.flatMap((message) => message.tool_calls ?? [])));
    const fresh = factsIn(text).filter((fact) => !saved.includes(fact));
    if (fresh.length > 0)
      return { calls: [{ name: 'append_data', args: { text: fresh.map((fact) => `- ${fact}`).join('\n') } }] };
    const next = Math.max(-1, ...[...history.matchAll(/library\/(\d+)\.md/g)].map(([, page]) => Number(page))) + 1;
    return next < pages
      ? { calls: [{ name: 'read_file', args: { path: `library/${next}.md` } }] }
      : { calls: [{ name: 'return_tag', args: { tag: 'done' } }] };
  });
  const box = quickBoard([{ name: 'agent' }], {
    files,
    env: server.env,
    settings: { model: { context_tokens: WINDOW } },
  });
  const result = await box.run();
  expect([result.json.complete, server.refused, counts(result)]).toEqual([true, [], eachOnce(pages * 2)]);
  const tags = box
    .journal('agent')
    .filter(({ type }) => type === 'return')
    .map(({ tag }) => tag);
  expect(tags.filter((tag) => tag === 'autopilot').length).toBeGreaterThanOrEqual(3);
});
