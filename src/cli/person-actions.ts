import { parseBudget } from '../board/budget.js';
import { findProject, findSubtask } from '../board/lookup.js';
import { markOf } from '../board/state.js';
import * as intervene from '../operations/intervene.js';
import { stop as stopProjects } from '../operations/stop.js';
import { commandLine, type Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import type { Invocation, Output } from './action.js';

export async function answer({ workspace, args: [id = '', ...words] }: Invocation<object>): Promise<Output> {
  return outputOf(workspace, await intervene.answer(workspace, id, words.join(' ')));
}

export async function retry({ workspace, args: [id = ''], options }: Invocation<{ budget?: string }>): Promise<Output> {
  return outputOf(
    workspace,
    await intervene.retry(workspace, id, options.budget === undefined ? undefined : parseBudget(options.budget)),
  );
}

export async function skip({ workspace, args: [id = '', source = ''] }: Invocation<object>): Promise<Output> {
  return outputOf(workspace, await intervene.skip(workspace, id, source));
}

export async function close({ workspace, args: [id = ''] }: Invocation<object>): Promise<Output> {
  return outputOf(workspace, await intervene.close(workspace, id));
}

export async function stop({ workspace, args }: Invocation<object>): Promise<Output> {
  const stopped = await stopProjects(workspace, args[0]);
  const lines = stopped.map((project) =>
    fillTemplate(`${findProject(workspace, project).language}/notice.md`, {
      kind: 'stopped',
      project,
      command: commandLine(workspace, 'tasks', 'spawn', project),
    }),
  );
  return { json: { stopped }, text: lines.join('\n') || 'Nothing is running.' };
}

function outputOf(workspace: Workspace, { line, next }: intervene.Intervention): Output {
  const { language } = findSubtask(workspace, line.id);
  const hint = next ? `\n${fillTemplate(`${language}/notice.md`, { kind: 'next', command: next })}` : '';
  return { json: line, text: `${markOf(line.state, language)}: ${line.id}${hint}` };
}
