import { type Command, Option } from 'commander';
import { LANGUAGES } from '../system/text.js';
import { collect, encodingOption, lazyAction, wholeNumber, withExample } from './action.js';
import { codeFlags } from './code-flags.js';

const projectActions = (): Promise<typeof import('./project-actions.js')> => import('./project-actions.js');
const mergeActions = (): Promise<typeof import('./merge-actions.js')> => import('./merge-actions.js');
const queryActions = (): Promise<typeof import('./query-actions.js')> => import('./query-actions.js');
const viewActions = (): Promise<typeof import('./view-actions.js')> => import('./view-actions.js');
const personActions = (): Promise<typeof import('./person-actions.js')> => import('./person-actions.js');
const changeActions = (): Promise<typeof import('./change-actions.js')> => import('./change-actions.js');
const subagentActions = (): Promise<typeof import('./subagent-actions.js')> => import('./subagent-actions.js');

const ID = "a subtask's id, or its name";
const PROJECT = 'may be left out where only one can be meant';
const BUDGET = 'a new total: tokens, as in 8M, or any of tokens=8M,cost=5,time=2h,hops=400';

export function addTasksCommands(program: Command): Command {
  const tasks = withExample(program.command('tasks'), 'tasks run --file plan.yaml').description(
    'plan a job, run its subagents and gather the results',
  );
  const command = (name: string, description: string, example: string): Command =>
    withExample(tasks.command(name).description(description), `tasks ${name} ${example}`);

  tasks.commandsGroup('A job:');
  const run = command(
    'run',
    'plan, spawn and aggregate in one',
    '"List the places that they recommend" --source guides',
  );
  aggregateFlags(spawnFlags(planFlags(run))).action(lazyAction(projectActions, 'run'));
  planFlags(command('plan', 'check and split a job, and write its files; start nothing', '--file plan.yaml')).action(
    lazyAction(projectActions, 'plan'),
  );
  spawnFlags(command('spawn', 'ask for approval, then supervise the subagents; run it again to resume', 'kyoto --yes'))
    .argument('[project]', PROJECT)
    .addOption(
      new Option('--all', 'resume every approved project that was cut off, each with its last options').conflicts([
        'concurrency',
        'parallel',
        'budget',
        'sample',
        'redis',
      ]),
    )
    .action(lazyAction(projectActions, 'spawn'));
  aggregateFlags(command('aggregate', 'merge the data files into the output', 'kyoto --out kyoto.md'))
    .argument('[project]', PROJECT)
    .addOption(encodingOption('the encoding of data files that are not UTF-8, such as gbk'))
    .option('--hand-written', 'take the subtasks that belong to no project')
    .action(lazyAction(projectActions, 'aggregate'));
  command('query', 'read the results with SQL; no model is called', 'tickets "SELECT count(*) FROM tickets"')
    .argument('[project]', PROJECT)
    .argument('[sql]', 'one SELECT, in the SQL of SQLite; default: list the tables and their columns')
    .option('--limit <n>', 'the most rows; default: 10000', wholeNumber)
    .option('--timeout <seconds>', 'default: 10', wholeNumber)
    .action(lazyAction(queryActions, 'query'));
  command('followup', 'answer a question from the results; no source is read again', 'changes "Which affect Node 20?"')
    .usage('[options] [project] <question>')
    .argument('<project>', PROJECT)
    .argument('[question]', 'in quotes')
    .action(lazyAction(queryActions, 'followup'));
  command('correct', "correct a record's values; the model's are kept beside them", 'tickets topic=bug --row 7')
    .argument('<project>', 'its name')
    .argument('<field=value...>', 'an empty value is "not stated"')
    .option('--row <n>', 'the row, as a spreadsheet numbers it', wholeNumber)
    .option('--source <name>', 'the file or URL that the record is from')
    .option('--sheet <name>', 'the sheet of a workbook')
    .option('--subtask <name>', 'the subtask that made it')
    .option('--where <column=value>', 'a cell that it has; may be repeated', (pair, all: string[] = []) => [
      ...all,
      pair,
    ])
    .option('--undo', "go back to the model's values of these fields")
    .action(lazyAction(queryActions, 'correct'));
  command('merge', "bring the subtasks' git branches into one, checking after each; run it again to go on", 'tidy')
    .argument('[project]', PROJECT)
    .option('--waive', 'give up the acceptance command that stopped the last merge')
    .option('--mend', 'give a conflict or a failed command to a subagent, as repo.merge does')
    .action(lazyAction(mergeActions, 'merge'));
  command('diff', 'show what a subtask changed in its repository, or what a project has merged', 'cart --stat')
    .argument('[id]', `${ID}, or a project`)
    .argument('[path...]', 'only these files or folders')
    .option('--stat', 'list the files, without the patch')
    .action(lazyAction(() => import('./diff-actions.js'), 'diff'));
  command('status', 'show the progress table', 'kyoto')
    .argument('[project]', 'default: what is unfinished, and the last three to finish')
    .option('--all', 'show the projects that finished earlier too, as --json always does')
    .option('--watch', 'keep showing it until nothing is running')
    .action(lazyAction(viewActions, 'status'));
  command('logs', 'show what a subtask has done, from its journal', 'guides --follow')
    .argument('[id]', `${ID}, or a project; default: those of the unfinished projects, and of the last three to finish`)
    .option('--all', 'show the projects that finished earlier too, as --json always does')
    .option('--follow', 'keep printing until nothing is running')
    .action(lazyAction(viewActions, 'logs'));

  tasks.commandsGroup('When a subtask needs you:');
  command('answer', "answer a subtask's question", 'guides "Only the temples"')
    .argument('<id>', ID)
    .argument('<text...>', 'your answer')
    .action(lazyAction(personActions, 'answer'));
  command('retry', 'reset the breaker, and run what a stopped subtask still lacks', 'guides')
    .argument('[id]', `${ID}; with --all, the project`)
    .option('--all', 'retry every subtask of the project that is blocked or has gaps')
    .option('--budget <amount>', BUDGET)
    .action(lazyAction(personActions, 'retry'));
  command('skip', 'go on without a subtask, or without some of its sources', 'guides lost.pdf "scans/*.pdf"')
    .argument('<id>', ID)
    .argument('[source...]', 'a path, file name, URL or glob; default: the whole subtask')
    .action(lazyAction(personActions, 'skip'));
  command('close', 'end a subtask, keeping its data', 'guides')
    .argument('<id>', ID)
    .action(lazyAction(personActions, 'close'));
  command('relocate', 'say where a folder of plans or sources has moved to', '--from ~/old/notes --to ~/notes')
    .option('--from <path>', 'where it was')
    .option('--to <path>', 'where it is now')
    .addOption(new Option('--workspace-only', 'the workspace has moved, and nothing else').conflicts(['from', 'to']))
    .action(lazyAction(() => import('./relocate-actions.js'), 'relocate'));

  tasks.commandsGroup('Changing a project:');
  command('add', 'add subtasks to a running or finished project', 'kyoto --file more.yaml')
    .argument('[project]', PROJECT)
    .requiredOption('--file <file>', 'YAML or JSON with `subtasks`, as in a plan')
    .option('-y, --yes', 'approve without being asked')
    .action(lazyAction(changeActions, 'add'));
  command('redo', 'send a done subtask back with a request for changes', 'guides "Add the opening hours"')
    .argument('<id>', ID)
    .argument('<text...>', 'what to change')
    .action(lazyAction(personActions, 'redo'));

  tasks.commandsGroup('While it runs:');
  command('steer', 'give a subagent a note for its next turn', 'guides "Leave out the shops"')
    .argument('<id>', ID)
    .argument('<text...>', 'the note, which holds for the rest of the subtask')
    .action(lazyAction(personActions, 'steer'));
  command('stop', 'stop a project or one subtask, keeping the work', 'kyoto')
    .argument('[project]', `a project, or else ${ID}; default: every project that is running`)
    .action(lazyAction(personActions, 'stop'));

  tasks.commandsGroup('For subagents:');
  command('append', 'add the text on stdin to the data file', 'guides --unit page-1 < found.md')
    .argument('<id>', ID)
    .option('--unit <key>', 'names this unit, so that repeating it changes nothing')
    .option('--source <source>', 'where the text came from')
    .action(lazyAction(subagentActions, 'append'));
  command('checkpoint', 'record progress in the status file', 'guides --completed 3/10 --next "page 4"')
    .argument('<id>', ID)
    .option('--completed <N/M>', 'units finished, out of all')
    .option('--next <text>', 'what comes next')
    .action(lazyAction(subagentActions, 'checkpoint'));
  command('return', 'end a hop with a return tag', 'guides --tag done')
    .argument('<id>', ID)
    .requiredOption('--tag <tag>', 'autopilot, done, partial, blocked or need_user')
    .option('--next <text>', 'what comes next, or why a person is needed')
    .option('--completed <N/M>', 'units finished, out of all')
    .option(
      '--proof <text>',
      'for a delivery: "channel=…; message_id=…; location=…"; with no id, screenshot=TIME and what it shows',
    )
    .option('--lesson <text>', 'a better way that was found, and when to use it; it goes to memory')
    .option('--wrote <file>', 'a file that was written, which must exist; may be repeated', collect)
    .action(lazyAction(subagentActions, 'returnTag'));
  command('propose', 'ask the user for a follow-up subtask, and go on', '"Fix the flaky test" --name flaky')
    .argument('<goal...>', 'what it is to do')
    .option('--name <name>', "default: the goal's first words")
    .action(lazyAction(changeActions, 'propose'));
  return tasks;
}

function planFlags(command: Command): Command {
  command
    .argument('[goal]', 'what you want, in words')
    .allowExcessArguments()
    .option('--source <source>', 'a file, folder, glob or URL; may be repeated', collect)
    .option('--sources-from <file>', 'a list of them, one a line; may be repeated', collect)
    .addOption(encodingOption())
    .option('--file <plan>', 'a plan in YAML or JSON, in place of a goal')
    .option('--draft <file>', 'write only a plan file, to correct first')
    .option('--fresh', 'reuse nothing from earlier runs of this plan')
    .option('--project <name>', "default: the plan's, or the goal's first words")
    .option('--agent <name>', 'have claude, codex, pi, openclaw or a preset of yours do the subtasks')
    .addOption(
      new Option('--language <language>', "of its files and messages; default: the goal's").choices(LANGUAGES),
    );
  return codeFlags(command);
}

function spawnFlags(command: Command): Command {
  return command
    .option('-y, --yes', 'approve without being asked')
    .option('--concurrency <n>', 'the most subagents at once', wholeNumber)
    .option('--parallel <n>', 'the most model calls at once; default: model.parallel', wholeNumber)
    .option('--budget <amount>', BUDGET)
    .option('--sample <n>', 'run only the first n sources, parts or row batches of each subtask', wholeNumber)
    .option('--redis <url>', 'have the subagents run by the workers of this Redis; see `worker`')
    .option('--detach', 'supervise in the background');
}

function aggregateFlags(command: Command): Command {
  return command
    .option('--out <file>', ".md, .html, .csv, .tsv, .xlsx, .json or .jsonl; default: the plan's output")
    .option('--synthesis', 'have a model sum up the results; default: as the plan says')
    .option('--no-synthesis', 'write only what code puts together')
    .option('--force', 'overwrite a file that we did not write');
}
