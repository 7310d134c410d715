import { type ConfigChange, setup as setUpHost } from '../operations/hosts/setup.js';
import { commandLine } from '../workspace/paths.js';
import { EXIT, type Invocation, notify, type Output } from './action.js';
import { confirm } from './confirm.js';

const VERBS = { create: 'Create', change: 'Change', none: 'Leave' };

export async function setup(invocation: Invocation<{ yes?: boolean }>): Promise<Output> {
  const { workspace, args, options, canPrompt } = invocation;
  const [host = ''] = args;
  const result = await setUpHost(workspace, {
    host,
    async approve(changes) {
      if (options.yes || !canPrompt) return Boolean(options.yes);
      notify(describe(changes));
      return confirm('Make these changes?');
    },
  });
  const { outcome, changes, advice } = result;
  const shown = canPrompt && !options.yes ? [] : [describe(changes)];
  const lines = {
    unapproved: [...shown, `Nothing was changed. To approve: ${commandLine(workspace, 'setup', host, '--yes')}`],
    installed: [...shown, 'Done.', ...advice],
    unchanged: ['It is set up already, and nothing was changed.', ...advice],
  };
  return { json: result, text: lines[outcome].join('\n'), exit: outcome === 'unapproved' ? EXIT.waiting : EXIT.done };
}

/** The server has stdout to itself, so this never returns a result to print. */
export async function mcp({ workspace }: Invocation<object>): Promise<never> {
  const { serve } = await import('../mcp/server.js');
  await serve(workspace);
  process.exit();
}

function describe(changes: ConfigChange[]): string {
  return changes.map(({ action, file, summary }) => `${VERBS[action]} ${file}\n  ${summary}`).join('\n');
}
