import { Command, CommanderError } from 'commander';
import { InputError, messageOf } from '../system/errors.js';
import { PROGRAM, packageVersion } from '../workspace/paths.js';
import { EXIT, printError, withExample } from './action.js';
import { addAskCommands } from './ask-commands.js';
import { addHostCommands } from './host-commands.js';
import { addHousekeepingCommands } from './housekeeping-commands.js';
import { addInitCommands } from './init-commands.js';
import { addSkillsCommands } from './skills-commands.js';
import { addSourcesCommand } from './sources-command.js';
import { addTasksCommands } from './tasks-commands.js';
import { addWebCommand } from './web-command.js';
import { addWorkerCommand } from './worker-command.js';

/** Commands import their operation when they run, so `--help` is quick. */
export function buildProgram(): { program: Command; tasks: Command } {
  const program = new Command(PROGRAM)
    .description('Split a long job among subagents, and keep all of its state in Markdown files.')
    .version(packageVersion())
    .option('--workspace <dir>', 'the workspace (default: $OPENCLAW_WORKSPACE_DIR, else ~/.openclaw/workspace)')
    .option('--json', 'print one JSON document on stdout')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  withExample(program, 'tasks run "List the risks that these reports name" --source reports');
  const tasks = addTasksCommands(program);
  addHostCommands(program, tasks);
  addHousekeepingCommands(program, tasks);
  addSourcesCommand(program);
  addSkillsCommands(program);
  addAskCommands(program);
  addWorkerCommand(program);
  addInitCommands(program);
  addWebCommand(program);
  return { program, tasks };
}

/** Runs one command and gives its exit status. */
export async function runCommandLine(argv: string[]): Promise<number> {
  const { program, tasks } = buildProgram();
  // A reader such as `head` may go away first. The work goes on.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    await program.parseAsync(argv);
    return Number(process.exitCode ?? EXIT.done);
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.done;
    if (error instanceof CommanderError && error.code === 'commander.help') {
      if (argv.includes('--json')) printError('Name one of the commands above.', true);
      return EXIT.badInput;
    }
    const [word] = program.args;
    const lacksTasks =
      error instanceof CommanderError &&
      error.code === 'commander.unknownCommand' &&
      tasks.commands.some((command) => command.name() === word);
    const message = lacksTasks ? `unknown command '${word}'. Type: ${PROGRAM} tasks ${word}` : messageOf(error);
    printError(withoutPassword(message.replace(/^error: /, '')), argv.includes('--json'));
    return error instanceof InputError || error instanceof CommanderError ? EXIT.badInput : EXIT.failed;
  }
}

/** Errors quote the bad argument, which may be a Redis URL with a password. */
function withoutPassword(message: string): string {
  return message.replace(/(rediss?:\/\/[^:/@\s]*):(?!PASSWORD@)\S*@/gi, '$1:[redacted]@');
}
