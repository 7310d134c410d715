import type { Project } from '../board/project.js';
import { caveatsOf } from '../report/caveats.js';
import { oneLine } from '../system/text.js';
import { moneyOf, status as readStatus, renderStatus } from '../views/status.js';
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
      spending: groups.map((group) => ({ project: group.project?.name ?? null, ...moneyOf(workspace, group) })),
      caveats: groups.map((group) => {
        const { isIncomplete, isOutdated, lines } = caveatsOf(workspace, group, group.language);
        return { project: group.project?.name ?? null, is_incomplete: isIncomplete, is_outdated: isOutdated, lines };
      }),
      problems,
    },
    text: [...tables, ...problems.map((problem) => `⚠️ ${problem}`)].join('\n\n') || empty,
  };
}

async function watch(workspace: Workspace, name: string | undefined): Promise<void> {
  const { showProgress } = await import('./live/live-view.js');
  const { settingsOrDefaults } = await import('../workspace/settings.js');
  const { ProjectWatch } = await import('../supervisor/project-watch.js');
  const projects = readStatus(workspace, name).groups.flatMap(({ project }) => project ?? []);
  const open = projects.filter((project) => !project.finished_at);
  const language = open.at(-1)?.language ?? 'en';
  const view = showProgress({ language, failureLimit: settingsOrDefaults(workspace).breaker.limit });
  const follow = async ({ name }: Project) => new ProjectWatch(workspace, name, (one) => view.update(one)).follow();
  await Promise.all(open.map(follow)).finally(() => view.end());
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
