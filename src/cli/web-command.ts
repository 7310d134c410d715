import { type Command, InvalidArgumentError } from 'commander';
import { action, notify, withExample } from './action.js';

export function addWebCommand(program: Command): void {
  withExample(program.command('web'), 'web --port 4700')
    .description('serve the board to a browser on this machine, and print its address')
    .option('--port <n>', 'default: any free one', portNumber)
    .action(
      action<{ port?: number }>(async ({ workspace, options }) => {
        const { serveBoard } = await import('../web/server.js');
        const served = await serveBoard(workspace, options.port ?? 0);
        notify(`The board of ${workspace.root} is at this address. Ctrl-C ends the server, and not the work.`);
        return { json: served, text: served.url };
      }),
    );
}

function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}
