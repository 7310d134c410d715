import { oneLine } from '../system/text.js';
import { status as readStatus, renderStatus, watchStatus } from '../views/status.js';
import { commandLine, type Workspace } from '../workspace/paths.js';
import { type Invocation, type Output, printable } from './action.js';

export async function status({ workspace, args, options }: Invocation<{ watch?: boolean }>): Promise<Output> {
  if (options.watch) await watch(workspace, args[0]);
  const { groups, problems } = readStatus(workspace, args[0]);
  const tables = groups.map((group) => renderStatus(workspace, group, process.stdout.columns));
  const empty = `The board is empty. To start: ${commandLine(workspace, 'tasks', 'run', 'GOAL')}`;
  return {
    json: {
      subtasks: groups.flatMap(({ views }) => views),
      merges: groups.flatMap(({ project, merge }) => (merge ? { project: project?.name, ...merge } : [])),
      problems,
    },
    text: [...tables, ...problems.map((problem) => `⚠️ ${problem}`)].join('\n\n') || empty,
  };
}

async function watch(workspace: Workspace, name: string | undefined): Promise<void> {
  const [{ showProgress }, { settingsOrDefaults }] = await Promise.all([
    import('./live/live-view.js'),
    import('../workspace/settings.js'),
  ]);
  const projects = readStatus(workspace, name).groups.flatMap(({ project }) => project ?? []);
  const language = projects.findLast((project) => !project.finished_at)?.language ?? 'en';
  const view = showProgress({ language, failureLimit: settingsOrDefaults(workspace).breaker.limit });
  await watchStatus(workspace, projects, (subtask) => view.update(subtask)).finally(() => view.end());
}

export async function logs({
  workspace,
  args: [id],
  options,
}: Invocation<{ follow?: boolean; json?: boolean }>): Promise<Output> {
  const { readLogs } = await import('../views/logs.js');
  const records: object[] = [];
  const localTime = new Intl.DateTimeFormat('sv-SE', { dateStyle: 'short', timeStyle: 'medium' });
  let today: string | undefined;
  for await (const { subtask, at, lines, record } of readLogs(workspace, { ...options, id })) {
    if (record) {
      records.push({ ...record, subtask: subtask.id });
      continue;
    }
    const [day, time] = localTime.format(at).split(' ');
    const who = id === undefined ? ` [${oneLine(subtask.name)}]` : '';
    const rows = [...(day === today ? [] : [day]), ...lines.map((line) => `${time}${who} ${line}`)];
    today = day;
    process.stdout.write(`${printable(rows.join('\n'))}\n`);
  }
  return { json: { records }, text: today ? '' : 'Nothing has happened yet.' };
}
