import type { Command } from 'commander';
import { lazyAction, withExample } from './action.js';

const actions = (): Promise<typeof import('./housekeeping-actions.js')> => import('./housekeeping-actions.js');

export function addHousekeepingCommands(_program: Command, tasks: Command): void {
  approvalFlags(withExample(tasks.command('cleanup'), 'tasks cleanup kyoto --approve "only this project"'))
    .description('write memory, list the files that may go and, once approved, move them to the trash')
    .helpGroup('A job:')
    .argument('[project]', 'may be left out where only one can be meant')
    .option('--recent', 'include files under 72 hours old')
    .option('--hand-written', 'take the subtasks that belong to no project')
    .action(lazyAction(actions, 'cleanup'));
}

function approvalFlags(command: Command): Command {
  return command
    .option('--approve <reply>', 'the user\'s reply to the list, such as 可以清理 or "clean it up"')
    .option('-y, --yes', 'approve without being asked');
}
