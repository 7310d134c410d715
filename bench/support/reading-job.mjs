// The job behind the token figures: list the names that some pages of a manual put in code font.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Board } from './board.mjs';
import { readManual } from './documents.mjs';
import { modelServer } from './model-server.mjs';

export const GOAL = 'List the commands, options and APIs that these pages name, each with a short note';
const SUBTASKS = 4;
const NOTE_WORDS = 10;
const SYNTHESIS_LINES = 5;
const READING = {
  answer: 'table',
  task: 'List each command, option or API that this page names.',
  records: 'many',
  fields: [
    { name: 'name', description: 'As it is written' },
    { name: 'note', description: 'One short sentence' },
  ],
};

/** Pages at even steps through the manual, so that none is chosen for its size. Each subtask gets a folder of them. */
export function samplePages(count) {
  const manual = readManual();
  return Array.from({ length: count }, (_, index) => {
    const { path, text } = manual[Math.floor((index * manual.length) / count)];
    return { path: `part-${1 + Math.floor((index * SUBTASKS) / count)}/${path.replaceAll('/', '-')}`, text };
  });
}

/** What the scripted model finds in a text: each name once, with the words that follow it. */
function namesIn(text) {
  const prose = text.replace(/```.*?(```|$)/gs, '');
  const found = [...prose.matchAll(/`([A-Za-z-][\w./ ()-]*)`(?=(.*))/g)].map(([, name, rest]) => [name, rest]);
  return [...new Map(found)].map(([name, rest]) => {
    const note = rest.match(/[\w'-]+/g)?.slice(0, NOTE_WORDS);
    return { name, note: note?.join(' ') ?? 'named here' };
  });
}

export function itemsIn(text) {
  const lines = namesIn(text).map(({ name, note }) => `- ${name}: ${note}`);
  return lines.join('\n') || 'NONE';
}

/**
 * Runs the job one call at a time, so that the requests keep their order.
 * `by` is `extract` or `agents` for a plan with a subtask for each folder, and `words` for the goal alone.
 * `between(board, subtasks)` is awaited while the first call of each later subtask is held at the server.
 * Gives every request that the server got, the printed report and the output.
 */
export async function runOnBoard(folder, pages, { by = 'extract', between } = {}) {
  const folderOf = ({ path }) => path.split('/')[0];
  const folders = [...new Set(pages.map(folderOf))];
  const laterFirsts = new Set(folders.slice(1).map((name) => pages.find((page) => folderOf(page) === name)));
  const requests = [];
  let subtasks;
  const model = await modelServer(async (request) => {
    requests.push(request);
    const prompt = request.messages.at(-1).content;
    if (prompt.endsWith(`The goal: ${GOAL}`)) return JSON.stringify(READING);
    if (by === 'words') return JSON.stringify({ records: namesIn(prompt).map((one) => ({ quote: one.name, ...one })) });
    const [, data] = /<data>\n(.*)<\/data>/s.exec(prompt) ?? [];
    if (data) return data.split('\n').slice(0, SYNTHESIS_LINES).join('\n');
    const first = [...laterFirsts].find(({ text }) => prompt.includes(text.slice(0, 200)));
    if (laterFirsts.delete(first)) await between?.(board, subtasks);
    return itemsIn(prompt);
  });
  const board = new Board(folder, model.env);
  try {
    board.write('workspace/orchestrator.yaml', { model: { parallel: 1 } });
    for (const { path, text } of pages) board.write(path, text);
    const skill = by === 'extract' ? { skill: 'extract', resources: [] } : {};
    const byFolder = folders.map((name) => ({ name, goal: GOAL, sources: [name], ...skill }));
    subtasks =
      by === 'words'
        ? (await board.json('tasks', 'plan', GOAL, '--project', 'bench', '--source', ...folders)).subtasks
        : await board.plan(byFolder, { goal: GOAL, synthesis: by === 'extract' });
    await board.run('tasks', 'spawn', '--yes', '--concurrency', '1');
    const report = (await board.run('tasks', 'aggregate')).stdout;
    assertAllSent(pages, requests);
    return { board, subtasks, requests, report, output: readFileSync(`${board.workspace}/outputs/bench.md`, 'utf8') };
  } finally {
    model.close();
  }
}

/** Fewer tokens would be easy for a side that left pages out. */
export function assertAllSent(pages, requests) {
  const sent = new Set(requests.flatMap(({ messages }) => messages.flatMap(({ content }) => linesOf(content ?? ''))));
  for (const { path, text } of pages)
    assert(
      linesOf(text).every((line) => sent.has(line)),
      `${path} was not all sent`,
    );
}

function linesOf(text) {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}
