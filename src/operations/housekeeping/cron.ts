import { delimiter, dirname } from 'node:path';
import { hasCrontab, readCrontab, writeCrontab } from '../../housekeeping/crontab.js';
import { crontabLine, idOf, idOfLine, nextRun, type Schedule, scheduleOfLine } from '../../housekeeping/schedule.js';
import { Journal } from '../../journal/journal.js';
import { refuseSubagent } from '../../supervisor/nesting.js';
import { InputError, messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { Lease } from '../../system/lease.js';
import { runProgram } from '../../system/programs.js';
import { oneLine } from '../../system/text.js';
import { commandLine, type Workspace } from '../../workspace/paths.js';
import { loadSettings } from '../../workspace/settings.js';
import { CRON_JOURNAL, cleanUpSessions, keepReport, storePath } from './sessions.js';

const ANNOUNCE_TIMEOUT_MS = 300_000;

export interface CronJob extends Schedule {
  id: string;
  /** Null for an entry that has been edited into one that cannot run. */
  next: string | null;
}

/** Schedules the session clean-up in the user's crontab, if they approve. Their other entries stay as they are. */
export async function addCronJob(
  workspace: Workspace,
  options: Omit<Schedule, 'workspace' | 'since'> & { approve(job: CronJob): boolean | Promise<boolean> },
): Promise<{ job: CronJob; added: boolean }> {
  refuseSubagent(workspace, () => t`schedule a job`);
  const { cron, tz, language } = options;
  const since = new Date().toISOString();
  const schedule = { cron, tz, language, workspace: workspace.root, dir: storePath(options.dir), since };
  const line = crontabLine(schedule);
  const job = jobOf(schedule);
  if (!(await options.approve(job))) return { job, added: false };
  await writeCrontab([...(await readCrontab()).filter((other) => idOfLine(other) !== job.id), line]);
  return { job, added: true };
}

/** Lists the jobs of every workspace. */
export async function listCronJobs(): Promise<CronJob[]> {
  return (hasCrontab() ? await readCrontab() : []).flatMap((line) => {
    const id = idOfLine(line);
    return id ? { ...jobOf(scheduleOfLine(line)), id } : [];
  });
}

/** Without an id: this workspace's only job. Gives the id. */
export async function removeCronJob(workspace: Workspace, id?: string): Promise<string> {
  const lines = await readCrontab();
  const isMeant = (line: string): boolean =>
    id === undefined ? scheduleOfLine(line).workspace === workspace.root : idOfLine(line) === id;
  const [meant, ...others] = new Set(lines.filter((line) => idOfLine(line) && isMeant(line)).map(idOfLine));
  if (!meant || others.length > 0) {
    const problem = meant ? 'Several jobs could be meant' : `There is no job ${id ?? 'for this workspace'}`;
    throw new InputError(`${problem}. For the ids: ${commandLine(workspace, 'cron', 'list')}`);
  }
  await writeCrontab(lines.filter((line) => idOfLine(line) !== meant));
  return meant;
}

/** What the crontab entry runs: the clean-up, if a scheduled time has passed since the last one. */
export function tick(
  workspace: Workspace,
  schedule: Omit<Schedule, 'workspace'>,
): Promise<{ report: string; failure?: string } | undefined> {
  const id = idOf({ ...schedule, workspace: workspace.root });
  if (Number.isNaN(Date.parse(schedule.since))) throw new InputError(`--since: "${schedule.since}" is not a time.`);
  return Lease.on(workspace, 'cron', id).during(async () => {
    const journal = new Journal(workspace, CRON_JOURNAL);
    const ranAt = [...journal.readNew()].findLast((record) => record.type === 'cron_ran' && record.id === id)?.at;
    const last = new Date(Math.max(Date.parse(schedule.since), Date.parse(ranAt ?? schedule.since)));
    if (nextRun(schedule, last) > new Date()) return undefined;
    const options = { ...schedule, approval: true, isScheduled: true } as const;
    const { report, failure } = await cleanUpSessions(workspace, options).catch((error: unknown) => {
      const failed = { report: `❌ ${messageOf(error)}`, failure: messageOf(error) };
      keepReport(workspace, failed.report);
      return failed;
    });
    journal.append({ type: 'cron_ran', id });
    const unannounced = await announce(workspace, report);
    if (unannounced) keepReport(workspace, `❌ ${unannounced}`);
    return { report, failure: [failure, unannounced].filter(Boolean).join('\n') || undefined };
  });
}

function jobOf(schedule: Schedule): CronJob {
  const job = { id: idOf(schedule), ...schedule };
  try {
    return { ...job, next: nextRun(schedule).toISOString() };
  } catch (error) {
    if (error instanceof InputError) return { ...job, next: null };
    throw error;
  }
}

/** Runs the `announce` command, if one is set. Gives a message if it failed. */
async function announce(workspace: Workspace, report: string): Promise<string | undefined> {
  const argv = loadSettings(workspace).session_cleanup.announce;
  if (!argv) return undefined;
  // Cron's PATH is short, and leaves out the folder where Node and its global programs usually are.
  const env = { ...process.env, PATH: [process.env.PATH, dirname(process.execPath)].join(delimiter) };
  const call = { argv, cwd: workspace.root, env, stdin: `${report}\n`, timeoutMs: ANNOUNCE_TIMEOUT_MS };
  const { problem, stderr } = await runProgram(call);
  return problem && `The report was not announced: ${argv[0]} ${problem}. ${oneLine(stderr.slice(-300))}`.trim();
}
