import type { Command } from 'commander';
import { collect, encodingOption, lazyAction, withExample } from './action.js';

const askActions = (): Promise<typeof import('./ask-actions.js')> => import('./ask-actions.js');

export function addAskCommands(program: Command): void {
  withExample(program.command('ask'), 'ask "Analyse why sales fell" --source sales.csv')
    .description('answer a request with as much planning, review and healing as it needs')
    .argument('<request>', 'what you want, in quotes')
    .option('--source <source>', 'a file, folder, glob or URL to work from; may be repeated', collect)
    .option('--sources-from <file>', 'a list of them, one a line; may be repeated', collect)
    .addOption(encodingOption())
    .option('--answer <text>', 'your reply, when a MetaSkill has paused this request with a question')
    .action(lazyAction(askActions, 'ask'));
  withExample(program.command('metrics'), 'metrics')
    .description('the error rate, the mean score and the healing counts of `ask`')
    .action(lazyAction(askActions, 'metrics'));
  withExample(program.command('logs'), 'logs')
    .description('the JSON log lines of `ask`')
    .argument('[id]', 'the id in a response (default: every request)')
    .action(lazyAction(askActions, 'logs'));
}
