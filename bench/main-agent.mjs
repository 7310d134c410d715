// What the main agent reads to follow a job and aggregate it. It looks each time that a subtask has finished.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { runOnBoard, samplePages } from './support/reading-job.mjs';
import { rounded, saved } from './support/table.mjs';
import { countTokens, sum } from './support/token-counts.mjs';

/** The log shows the start of what each step gave. */
const STEP_OUTPUT = /(?<=Step \w+ took [\d.]+ s): .*/g;

export async function* measure({ sized, folder }) {
  const pages = samplePages(sized(40));
  const looks = [];
  async function look(board, subtasks) {
    const status = countTokens((await board.run('tasks', 'status')).stdout);
    looks.push({ status, ...(await mixedFile(board, subtasks)) });
  }
  const { board, subtasks, report, output } = await runOnBoard(folder, pages, { between: look });
  await look(board, subtasks);

  const last = looks.at(-1);
  const following = sum(looks.map(({ status }) => status)) + countTokens(report);
  const mixed = ({ task, log, data }) => task + log + data;
  const atEachLook = { theirs: sum(looks.map(mixed)), against: 'one mixed file, read at each look' };
  const once = { theirs: mixed(last), against: 'its best: each line read once' };
  const work = `What the main agent reads to follow and aggregate ${pages.length} sources`;
  yield saved(work, { ours: following, ...atEachLook, atLeast: 75 });
  yield saved('…', { ours: following, ...once, atLeast: 75 });
  yield saved('… if it then reads the whole output too', { ours: following + countTokens(output), ...atEachLook });
  yield saved('…', { ours: following + countTokens(output), ...once });
  const parts = (counts) =>
    Object.entries(counts)
      .map(([part, count]) => `${part} ${rounded(count)}`)
      .join(', ');
  yield {
    work: '… the parts, at the end',
    figure: parts({ status: last.status, report: countTokens(report), output: countTokens(output) }),
    baseline: parts({ task: last.task, log: last.log, data: last.data }),
  };
}

/** The tokens of one file that held it all, without our front matter, our unit marks, or a second copy of the data. */
async function mixedFile(board, subtasks) {
  const tokensOf = (kind, unwanted) =>
    countTokens(...subtasks.map(({ files }) => readFileSync(files[kind], 'utf8').replace(unwanted, '')));
  const logs = await Promise.all(subtasks.map(async ({ id }) => (await board.run('tasks', 'logs', id)).stdout));
  assert.match(logs[0], STEP_OUTPUT);
  return {
    task: tokensOf('task', /^---\n.*?\n---\n/s),
    log: countTokens(...logs.map((log) => log.replaceAll(STEP_OUTPUT, ''))),
    data: tokensOf('data', /^<!-- \/?unit.*\n/gm),
  };
}
