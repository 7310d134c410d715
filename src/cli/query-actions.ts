import { projectNames } from '../board/project.js';
import { type CellChanges, correct as correctCells, type RecordChoice } from '../operations/tasks/correct.js';
import { followUp } from '../operations/tasks/followup.js';
import { query as queryResults } from '../operations/tasks/query.js';
import { InputError } from '../system/errors.js';
import { type Invocation, notify, type Output } from './action.js';

export async function query({
  workspace,
  args: [first, second],
  options,
}: Invocation<{ limit?: number; timeout?: number }>): Promise<Output> {
  // A project's name has no space in it.
  const [project, sql] = second === undefined && /[\s*(]/.test(first ?? '') ? [undefined, first] : [first, second];
  const { report, ...json } = await queryResults(workspace, {
    project,
    sql,
    rows: options.limit,
    seconds: options.timeout,
  });
  return { json, text: report };
}

export async function correct({
  workspace,
  args: [project, ...words],
  options: { undo, where = [], ...choice },
}: Invocation<Omit<RecordChoice, 'where'> & { undo?: boolean; where?: string[] }>): Promise<Output> {
  const changes: CellChanges = words
    .flat()
    .map((word) => (undo ? [word.replace(/=.*/s, ''), undefined] : pairOf(word)));
  const { subtask, source, sheet, row } = choice;
  const record = { subtask, source, sheet, row, where: Object.fromEntries(where.map(pairOf)) };
  const { report, ...json } = correctCells(workspace, { project, changes, ...record });
  return { json, text: report };
}

function pairOf(word: string): [string, string] {
  const at = word.indexOf('=');
  if (at < 1) throw new InputError(`"${word}" has no value. Write it as NAME=VALUE.`);
  return [word.slice(0, at), word.slice(at + 1)];
}

export async function followup({ workspace, args: [first = '', second] }: Invocation<object>): Promise<Output> {
  if (second === undefined && projectNames(workspace).includes(first))
    throw new InputError(`Give a question after ${first}, in quotes.`);
  const [project, question] = second === undefined ? [undefined, first] : [first, second];
  const { report, ...json } = await followUp(workspace, { project, question, onNotice: notify });
  return { json, text: report };
}
