import { parseBudget } from '../board/budget.js';
import { findProject, findSubtask, meansSubtask } from '../board/lookup.js';
import { spawnCommand } from '../board/spawn-command.js';
import { needsPerson } from '../board/state.js';
import * as intervene from '../operations/tasks/intervene.js';
import { redo as redoSubtask } from '../operations/tasks/redo.js';
import { describeRetried, type Retried, retryAll } from '../operations/tasks/retry-all.js';
import { skip as skipSources } from '../operations/tasks/skip.js';
import { steer as steerSubtask } from '../operations/tasks/steer.js';
import { stop as stopProjects } from '../operations/tasks/stop.js';
import { stopSubtask } from '../operations/tasks/stop-subtask.js';
import { markOfSubtask } from '../report/progress-table.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { commandLine, type Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import type { Invocation, Output } from './action.js';

export async function answer({ workspace, args: [id = '', ...words] }: Invocation<object>): Promise<Output> {
  return outputOf(workspace, await intervene.answer(workspace, id, words.join(' ')));
}

export async function retry(invocation: Invocation<{ budget?: string; all?: boolean }>): Promise<Output> {
  const { workspace, args, options } = invocation;
  const [id] = args;
  if (options.all && options.budget !== undefined)
    throw new InputError('--all takes no --budget. Give it to `tasks spawn`, which frees every subtask that it held.');
  if (options.all) return outputOfAll(await retryAll(workspace, id));
  if (id === undefined) throw new InputError('Name the subtask to retry, or give --all.');
  const budget = options.budget === undefined ? undefined : parseBudget(options.budget);
  return outputOf(workspace, await intervene.retry(workspace, id, budget));
}

export async function skip({ workspace, args: [id = '', ...sources] }: Invocation<object>): Promise<Output> {
  return outputOf(workspace, await skipSources(workspace, id, sources));
}

export async function redo({ workspace, args: [id = '', ...words] }: Invocation<object>): Promise<Output> {
  return outputOf(workspace, await redoSubtask(workspace, id, words.join(' ')));
}

export async function close({ workspace, args: [id = ''] }: Invocation<object>): Promise<Output> {
  return outputOf(workspace, await intervene.close(workspace, id));
}

export async function steer({ workspace, args: [id = '', ...words] }: Invocation<object>): Promise<Output> {
  const { view, reaches, message } = await steerSubtask(workspace, id, words.join(' '));
  return { json: { ...view, reaches }, text: message };
}

export async function stop({ workspace, args }: Invocation<object>): Promise<Output> {
  if (args[0] !== undefined && meansSubtask(workspace, args[0])) {
    const { view } = await stopSubtask(workspace, args[0]);
    const next = needsPerson(view.state) ? commandLine(workspace, 'tasks', 'retry', view.id) : undefined;
    return outputOf(workspace, { view, next });
  }
  const stopped = await stopProjects(workspace, args[0]);
  const lines = stopped.map((project) =>
    fillTemplate(`${findProject(workspace, project).language}/notice.md`, {
      kind: 'stopped',
      project,
      command: spawnCommand(workspace, project),
    }),
  );
  return { json: { stopped }, text: lines.join('\n') || t`Nothing is running.` };
}

function outputOfAll(result: Retried): Output {
  const { project, retried, left, next } = result;
  const hint = next ? `\n${fillTemplate(`${project.language}/notice.md`, { kind: 'next', command: next })}` : '';
  return { json: { project: project.name, retried, left }, text: describeRetried(result) + hint };
}

function outputOf(workspace: Workspace, { view, next, notice }: intervene.Intervention): Output {
  const { language } = findSubtask(workspace, view.id);
  const hint = next ? `\n${fillTemplate(`${language}/notice.md`, { kind: 'next', command: next })}` : '';
  const state = t`${markOfSubtask(view, language)}: ${view.id}`;
  return { json: view, text: `${notice ? `${notice}\n` : ''}${state}${hint}` };
}
