import type { Command } from 'commander';
import { encodingOption, lazyAction, withExample } from './action.js';

export function addSourcesCommand(program: Command): void {
  withExample(program.command('sources'), 'sources reports --summary')
    .description('print what a model would be given of each source, with its tokens and gaps')
    .argument('<path...>', 'a file, folder, glob or URL')
    .option('--summary', 'leave out the text')
    .option('--lines', 'number the lines, as references do')
    .option('--rows', 'read tables as `each: row` does')
    .option('--sheet <name>', 'read only this sheet of a workbook')
    .option('--raw', 'keep HTML and mail as they are written')
    .addOption(encodingOption())
    .option('--vision', 'with model.vision, have the model read scans now; each is a paid call')
    .action(lazyAction(() => import('./sources-actions.js'), 'sources'));
}
