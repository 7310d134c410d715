import { type Command, Option } from 'commander';
import { LANGUAGES } from '../system/text.js';
import { lazyAction, withExample } from './action.js';

const actions = (): Promise<typeof import('./housekeeping-actions.js')> => import('./housekeeping-actions.js');
const cronActions = (): Promise<typeof import('./cron-actions.js')> => import('./cron-actions.js');

export function addHousekeepingCommands(program: Command, tasks: Command): void {
  approvalFlags(withExample(tasks.command('cleanup'), 'tasks cleanup kyoto --approve "only this project"'))
    .description('write memory, list the files that may go and, once approved, move them to the trash')
    .helpGroup('A job:')
    .argument('[project]', 'may be left out where only one can be meant')
    .option('--recent', 'include files under 72 hours old')
    .option('--hand-written', 'take the subtasks that belong to no project')
    .action(lazyAction(actions, 'cleanup'));

  const sessions = withExample(program.command('sessions'), 'sessions cleanup').description(
    "look after OpenClaw's sessions and our own journals",
  );
  storeFlags(approvalFlags(withExample(sessions.command('cleanup'), 'sessions cleanup --language en')))
    .description('preview the orphans and expired sessions and, once approved, move them to the trash')
    .action(lazyAction(actions, 'cleanUpSessions'));

  const cron = withExample(program.command('cron'), 'cron add').description(
    'schedule the session clean-up in your crontab',
  );
  scheduleFlags(withExample(cron.command('add'), 'cron add --cron "0 4 * * 1" --tz Europe/Berlin'))
    .description('ask for approval, then schedule it')
    .option('-y, --yes', 'approve without being asked')
    .action(lazyAction(cronActions, 'add'));
  withExample(cron.command('list'), 'cron list')
    .description('show what is scheduled')
    .action(lazyAction(cronActions, 'list'));
  withExample(cron.command('remove'), 'cron remove')
    .description('take a job out of the crontab')
    .argument('[id]', "default: this workspace's job")
    .action(lazyAction(cronActions, 'remove'));
  scheduleFlags(withExample(cron.command('tick', { hidden: true }), 'cron tick --since 2026-01-01T00:00:00Z'))
    .description('what the crontab entry runs: the clean-up, if it is due')
    .requiredOption('--since <time>', 'when the schedule was approved')
    .action(lazyAction(cronActions, 'tick'));
}

function storeFlags(command: Command): Command {
  return command
    .option('--dir <dir>', "a folder with a sessions.json; default: those of OpenClaw's agents, and our journals")
    .addOption(new Option('--language <language>', 'of the report; default: zh').choices(LANGUAGES));
}

function scheduleFlags(command: Command): Command {
  return storeFlags(command)
    .option('--cron <expression>', 'when to run', '30 3 * * *')
    .option('--tz <zone>', 'the time zone of that expression', 'Asia/Shanghai');
}

function approvalFlags(command: Command): Command {
  return command
    .option('--approve <reply>', 'the user\'s reply to the list, such as 可以清理 or "clean it up"')
    .option('-y, --yes', 'approve without being asked');
}
