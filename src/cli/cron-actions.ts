import type { Schedule } from '../housekeeping/schedule.js';
import {
  addCronJob,
  type CronJob,
  listCronJobs,
  removeCronJob,
  tick as runIfDue,
} from '../operations/housekeeping/cron.js';
import { commandLine } from '../workspace/paths.js';
import { EXIT, type Invocation, notify, type Output } from './action.js';
import { confirm } from './confirm.js';

const WARNING =
  'Each run moves the orphan transcripts and the sessions over 72 hours old to the trash, without asking again.\n' +
  'An orphan can be a real earlier conversation. To see what would go today:';

export async function add({
  workspace,
  options,
  canPrompt,
}: Invocation<Schedule & { yes?: boolean }>): Promise<Output> {
  const { job, added } = await addCronJob(workspace, {
    ...options,
    approve(asked) {
      const preview = commandLine(workspace, 'sessions', 'cleanup', ...(asked.dir ? ['--dir', asked.dir] : []));
      notify(`${describe(asked)}\n${WARNING} ${preview}`);
      return options.yes || (canPrompt && confirm('Add it to your crontab?'));
    },
  });
  const json = { added, ...job };
  if (!added) return { json, text: 'Nothing was scheduled. To approve, add --yes.', exit: EXIT.waiting };
  return { json, text: `Scheduled. To cancel: ${commandLine(workspace, 'cron', 'remove', job.id)}` };
}

export async function list(): Promise<Output> {
  const jobs = await listCronJobs();
  return { json: { jobs }, text: jobs.map(describe).join('\n') || 'Nothing is scheduled.' };
}

export async function remove({ workspace, args }: Invocation<object>): Promise<Output> {
  const removed = await removeCronJob(workspace, args[0]);
  return { json: { removed }, text: `Removed ${removed}.` };
}

export async function tick({ workspace, options }: Invocation<Schedule>): Promise<Output> {
  const ran = await runIfDue(workspace, options);
  // Cron mails what goes to stderr.
  if (ran?.failure) notify(ran.failure);
  return { json: { ran: Boolean(ran), ...ran }, text: ran?.report ?? '', exit: ran?.failure ? EXIT.failed : EXIT.done };
}

function describe({ id, cron, tz, next, workspace, dir }: CronJob): string {
  if (!next) return `${id}  Its schedule cannot be read. Remove it, and add it again.`;
  const time = new Date(next).toLocaleString('sv-SE', { timeZone: tz }).slice(0, -':00'.length);
  return `${id}  Session clean-up at "${cron}" in ${tz}, next at ${time}, for ${dir ?? "OpenClaw's agents"} and ${workspace}`;
}
