import { tellStory } from '../operations/logs.js';
import { status as readStatus, renderStatus, watchStatus } from '../operations/status.js';
import { commandLine } from '../workspace/paths.js';
import { type Invocation, type Output, printable } from './action.js';

export async function status({ workspace, args, options }: Invocation<{ watch?: boolean }>): Promise<Output> {
  if (options.watch) {
    const { groups } = readStatus(workspace, args[0]);
    const view = new (await import('./live-view.js')).LiveView();
    view.language = groups.at(-1)?.language ?? 'en';
    await watchStatus(
      workspace,
      groups.flatMap(({ project }) => project ?? []),
      (line) => view.update(line),
    ).finally(() => view.end());
  }
  const { groups, problems } = readStatus(workspace, args[0]);
  const tables = groups.map((group) => renderStatus(workspace, group, process.stdout.columns));
  const empty = `The board is empty. To start: ${commandLine(workspace, 'tasks', 'run', 'GOAL')}`;
  return {
    json: { subtasks: groups.flatMap(({ lines }) => lines), problems },
    text: [...tables, ...problems.map((problem) => `⚠️ ${problem}`)].join('\n\n') || empty,
  };
}

export async function logs({
  workspace,
  args,
  options,
}: Invocation<{ follow?: boolean; json?: boolean }>): Promise<Output> {
  const records: object[] = [];
  for await (const { record, text } of tellStory(workspace, { id: args[0], follow: options.follow })) {
    if (options.json) records.push(record);
    else if (text) process.stdout.write(`${printable(text)}\n`);
  }
  return { json: { records }, text: '' };
}
