import { type Command, InvalidArgumentError } from 'commander';
import { SUBTASK_GRANTS } from '../journal/grants.js';
import { collect, lazyAction, withExample } from './action.js';
import { codeFlags } from './code-flags.js';
import { grantOption } from './grant-option.js';

const rescueActions = (): Promise<typeof import('./host-rescue-actions.js')> => import('./host-rescue-actions.js');
const resumeActions = (): Promise<typeof import('./host-resume-actions.js')> => import('./host-resume-actions.js');
const setupActions = (): Promise<typeof import('./host-setup-actions.js')> => import('./host-setup-actions.js');

export function addHostCommands(program: Command, tasks: Command): void {
  const command = (name: string, description: string, example: string): Command =>
    withExample(tasks.command(name).description(description), `tasks ${name} ${example}`);

  tasks.commandsGroup('For a main agent whose context is filling:');
  command('assess', 'say whether work should move to the board, and why', '"Compare these guides" --sources 14')
    .argument('[message...]', "the user's request")
    .option('--sources <n>', 'files and pages to read', count)
    .option('--turns <n>', 'turns that it is likely to take', count)
    .option('--output-length <n>', 'characters in one output', count)
    .option('--context <share>', 'how much of the window is in use: 80%, 0.8 or 160000/200000', share)
    .option('--parts <n>', 'independent parts or stages', count)
    .option('--browsing', 'it takes many rounds of browsing')
    .action(lazyAction(resumeActions, 'assess'));
  const rescue = command(
    'rescue',
    'put unfinished work on the board, with the results so far on stdin',
    'kyoto --goal "Rank the temples" --next "Read guide 4" --note "No shrines" < found.md',
  )
    .argument('<name>', 'a short name for the work')
    .option('--goal <text>', 'what is to be done')
    .option('--next <text>', 'the first step that is not done')
    .option('--note <text>', 'a decision or a preference; may be repeated', collect)
    .option('--transcript <file>', 'a conversation to draw all of these from')
    .option('--verbatim', "keep the transcript's own words, even if a model is set")
    .option('--source <source>', 'a file, folder, glob or URL still to be read; may be repeated', collect)
    .option('--agent <name>', 'have claude, codex, pi, openclaw or a preset of yours go on with it')
    .addOption(grantOption(SUBTASK_GRANTS));
  codeFlags(rescue).action(lazyAction(rescueActions, 'rescue'));
  command('resume', 'print the short brief that an agent with no memory needs to go on', 'kyoto')
    .argument('[project]', 'default: the one that is running, or else the newest that is unfinished')
    .action(lazyAction(resumeActions, 'resume'));
  command('wait', 'wait until nothing is running or a subtask needs you, then print the brief', 'kyoto --timeout 60')
    .argument('[project]', 'may be left out where only one can be meant')
    .option('--timeout <seconds>', 'stop waiting after this long; the work goes on', count)
    .action(lazyAction(resumeActions, 'wait'));

  withExample(program.command('mcp'), 'mcp')
    .description('serve the board to an MCP client, on stdin and stdout')
    .action(lazyAction(setupActions, 'mcp'));
  withExample(program.command('setup'), 'setup claude')
    .description("install the skill, the MCP entry and the hooks in another agent's settings")
    .argument('<host>', 'claude, codex, openclaw or pi')
    .option('-y, --yes', 'approve without being asked')
    .action(lazyAction(setupActions, 'setup'));
  withExample(program.command('claude-hook', { hidden: true }), 'claude-hook < event.json')
    .description('what Claude Code runs before and after compaction')
    .action(lazyAction(rescueActions, 'claudeHook'));
}

function count(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

function share(text: string): number {
  const [, digits, percent, whole] = /^(\d*\.?\d+)(?:(%)|\/(\d+))?$/.exec(text.normalize('NFKC').trim()) ?? [];
  const part = Number(digits);
  const value = part / Number(whole ?? (percent || part > 1 ? 100 : 1));
  if (!(value <= 1)) throw new InvalidArgumentError('Give a share of the window, as in 80%, 0.8 or 160000/200000.');
  return value;
}
