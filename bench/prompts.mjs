// Every prompt token of a job, counted at the server, against one agent loop that reads the same pages.
import { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } from '@openai/agents';
import * as z from 'zod';
import { modelServer } from './support/model-server.mjs';
import { assertAllSent, GOAL, itemsIn, runOnBoard, samplePages } from './support/reading-job.mjs';
import { compared, rounded, saved } from './support/table.mjs';
import { countTokens, promptTokens, promptTokensWithCache } from './support/token-counts.mjs';

/** A source may cost a tenth more in the long job, and the growth still count as linear. */
const LINEAR = 1.1;

setTracingDisabled(true);

export async function* measure({ sized, folder }) {
  const pages = samplePages(sized(40));
  const ours = (await runOnBoard(folder, pages)).requests;
  const agents = (await runOnBoard(folder, pages, { by: 'agents' })).requests;
  const inWords = (await runOnBoard(folder, pages, { by: 'words' })).requests;
  const usual = await runOneLoop(pages, 1);
  const loop = 'one @openai/agents loop';
  const row = (work, ours, theirs, against, { count = promptTokens, atLeast } = {}) =>
    saved(work, { ours: count(ours), theirs: count(theirs), against, atLeast });
  const cached = { count: promptTokensWithCache };

  yield row(`All prompt tokens for ${pages.length} sources`, ours, usual, `${loop}, a source a turn`, { atLeast: 90 });
  yield row('…', ours, await runOneLoop(pages, 5), 'five sources a turn');
  yield row('…', ours, await runOneLoop(pages, pages.length), 'its best: all in one turn');
  yield row('… with a prompt cache, at full-price worth', ours, usual, 'a source a turn', cached);
  yield row('… from the goal in words, with a planning call and fields', inWords, usual, 'a source a turn');
  yield row('… by the general agent, in place of `extract`', agents, usual, 'a source a turn');
  yield row('… by the general agent, with a prompt cache', agents, usual, 'a source a turn', cached);

  const many = samplePages(sized(400));
  const oursMany = (await runOnBoard(folder, many)).requests;
  yield row(`All prompt tokens for ${many.length} sources`, oursMany, await runOneLoop(many, 1), 'a source a turn');
  yield compared("… for each source, beyond the source's own text", {
    ours: overhead(many, oursMany),
    theirs: overhead(pages, ours),
    against: `${pages.length} sources`,
    unit: 'tokens',
    atMost: LINEAR,
  });
  yield {
    work: `… the text of the ${pages.length} and of the ${many.length}`,
    figure: `${rounded(textOf(pages))} and ${rounded(textOf(many))} tokens`,
  };
}

const textOf = (pages) => countTokens(...pages.map(({ text }) => text));

/** The two samples' pages differ in size, so their totals cannot be compared as they are. */
const overhead = (pages, requests) => (promptTokens(requests) - textOf(pages)) / pages.length;

/** An agent with one tool and a line of instructions, which says nothing until it has read all. Gives its requests. */
async function runOneLoop(pages, perTurn) {
  const requests = [];
  const model = await modelServer((request) => {
    const read = (requests.push(request) - 1) * perTurn;
    const calls = pages.slice(read, read + perTurn).map(({ path }) => ['read_file', { path }]);
    return calls.length > 0 ? calls : pages.map(({ text }) => itemsIn(text)).join('\n');
  });
  const readFile = tool({
    name: 'read_file',
    description: 'Read a file.',
    parameters: z.object({ path: z.string() }),
    execute: (args) => pages.find(({ path }) => path === args.path).text,
  });
  const agent = new Agent({ name: 'reader', model: 'scripted', instructions: 'Read each file.', tools: [readFile] });
  const modelProvider = new OpenAIProvider({ baseURL: model.url, apiKey: 'none', useResponses: false });
  try {
    const input = [`${GOAL}:`, ...pages.map(({ path }) => path)].join('\n');
    await new Runner({ modelProvider }).run(agent, input, { maxTurns: pages.length + 1 });
  } finally {
    model.close();
  }
  assertAllSent(pages, requests.slice(-1));
  return requests;
}
