import { parseBudget } from '../board/budget.js';
import { markOf } from '../board/state.js';
import * as intervene from '../operations/intervene.js';
import { stop as stopProjects } from '../operations/stop.js';
import { commandLine } from '../workspace/paths.js';
import type { Invocation, Output } from './action.js';

export async function answer({ workspace, args: [id = '', ...words] }: Invocation<object>): Promise<Output> {
  return outputOf(await intervene.answer(workspace, id, words.join(' ')));
}

export async function retry({ workspace, args: [id = ''], options }: Invocation<{ budget?: string }>): Promise<Output> {
  return outputOf(
    await intervene.retry(workspace, id, options.budget === undefined ? undefined : parseBudget(options.budget)),
  );
}

export async function skip({ workspace, args: [id = '', source = ''] }: Invocation<object>): Promise<Output> {
  return outputOf(await intervene.skip(workspace, id, source));
}

export async function close({ workspace, args: [id = ''] }: Invocation<object>): Promise<Output> {
  return outputOf(await intervene.close(workspace, id));
}

export async function stop({ workspace, args }: Invocation<object>): Promise<Output> {
  const stopped = await stopProjects(workspace, args[0]);
  const lines = stopped.map((name) => `Stopped ${name}. To go on: ${commandLine(workspace, 'tasks', 'spawn', name)}`);
  return { json: { stopped }, text: lines.join('\n') || 'Nothing is running.' };
}

function outputOf({ line, next }: intervene.Intervention): Output {
  return { json: line, text: `${markOf(line.state, 'en')}: ${line.id}${next ? `\nTo go on: ${next}` : ''}` };
}
