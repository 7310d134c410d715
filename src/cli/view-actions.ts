import { oldProjects } from '../board/old-projects.js';
import { type Project, readProjects } from '../board/project.js';
import { caveatsOf } from '../report/caveats.js';
import { t } from '../system/language.js';
import { oneLine } from '../system/text.js';
import { moneyOf, status as readStatus, renderStatus } from '../views/status.js';
import { withoutOldProjects } from '../views/whole-board.js';
import { commandLine, type Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import { type Invocation, notify, type Output, printable } from './action.js';

export async function status({
  workspace,
  args,
  options,
}: Invocation<{ watch?: boolean; all?: boolean }>): Promise<Output> {
  if (options.watch) await watch(workspace, args[0]);
  const { groups, problems } = readStatus(workspace, args[0]);
  const { shown, rest } = options.all
    ? { shown: groups, rest: [] }
    : withoutOldProjects(workspace, groups, commandLine(workspace, 'tasks', 'status', '--all'));
  const tables = shown.map((group) => renderStatus(workspace, group, process.stdout.columns));
  const empty = t`The board is empty. To start: ${commandLine(workspace, 'tasks', 'run', 'GOAL')}`;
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
    text: [...tables, ...rest, ...problems.map((problem) => `⚠️ ${problem}`)].join('\n\n') || empty,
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
}: Invocation<{ follow?: boolean; json?: boolean; all?: boolean }>): Promise<Output> {
  const { readLogs } = await import('../views/logs.js');
  const records: object[] = [];
  const skipsOld = id === undefined && !options.all && !options.json;
  if (skipsOld) tellOfOldLogs(workspace);
  const localTime = new Intl.DateTimeFormat('sv-SE', { dateStyle: 'short', timeStyle: 'medium' });
  let today: string | undefined;
  for await (const { subtask, tag, at, lines, record } of readLogs(workspace, { ...options, id, skipsOld })) {
    if (record) {
      records.push({ ...record, subtask: subtask.id });
      continue;
    }
    const [day, time] = localTime.format(at).split(' ');
    const who = tag === undefined ? '' : ` [${oneLine(tag)}]`;
    const rows = [...(day === today ? [] : [day]), ...lines.map((line) => `${time}${who} ${line}`)];
    today = day;
    process.stdout.write(`${printable(rows.join('\n'))}\n`);
  }
  return { json: { records }, text: today ? '' : t`Nothing has happened yet.` };
}

function tellOfOldLogs(workspace: Workspace): void {
  const { projects } = readProjects(workspace, () => false);
  const values = { count: oldProjects(projects).size, toSeeAll: commandLine(workspace, 'tasks', 'logs', '--all') };
  if (values.count > 0) notify(fillTemplate(`${projects.at(-1)?.language}/old-projects.md`, values));
}
