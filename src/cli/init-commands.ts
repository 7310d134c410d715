import type { Command } from 'commander';
import { lazyAction, wholeNumber, withExample } from './action.js';

const initActions = (): Promise<typeof import('./init-actions.js')> => import('./init-actions.js');

export function addInitCommands(program: Command): void {
  withExample(program.command('init'), 'init --base-url http://127.0.0.1:11434/v1 --model qwen3 --context-tokens 8192')
    .description('set up a model, hosted or local, with one test call')
    .option('--base-url <url>', 'the server (default: $OPENAI_BASE_URL, else OpenAI, or Anthropic for its --api)')
    .option('--api <protocol>', "chat, responses or anthropic (default: the maker's own at its address, else chat)")
    .option('--model <name>', 'default: $OPENCLAW_MODEL')
    .option(
      '--key-variable <name>',
      'the environment variable that holds the key (default: OPENAI_API_KEY, or ANTHROPIC_API_KEY at Anthropic)',
    )
    .option('--context-tokens <n>', "the model's window on that server (default: 128000)", wholeNumber)
    .action(lazyAction(initActions, 'init'));
  withExample(program.command('doctor'), 'doctor')
    .description('list the paths in use, and check the workspace, the models, the skills and the trash')
    .action(lazyAction(initActions, 'doctor'));
}
