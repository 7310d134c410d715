import type { Command } from 'commander';
import type { WorkOptions } from '../operations/tasks/work.js';
import { PROGRAM } from '../workspace/paths.js';
import { action, collect, notify, wholeNumber, withExample } from './action.js';

type WorkerFlags = Pick<WorkOptions, 'redis' | 'concurrency' | 'allowCommands'> & { label?: string[] };

export function addWorkerCommand(program: Command): void {
  withExample(program.command('worker'), 'worker --redis redis://queue.lan --label browser')
    .description('run subagents on this machine for boards on others, until SIGTERM drains it')
    .requiredOption('--redis <url>', 'redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS')
    .option('--concurrency <n>', 'the most subagents at once', wholeNumber)
    .option('--label <label>', 'something that this machine has and a subtask may need; may be repeated', collect)
    .option('--allow-commands', 'run the commands and agent programs that a job names')
    .action(
      action<WorkerFlags>(async ({ workspace, options }) => {
        // The URL may hold a password, which `ps` would show for as long as the worker runs.
        process.title = `${PROGRAM} worker`;
        const draining = new AbortController();
        const onSignal = (): void => {
          process.off('SIGINT', onSignal).off('SIGTERM', onSignal);
          notify('Draining: no new jobs, and each hop ends at its next unit. A second signal ends them now.');
          draining.abort();
        };
        process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
        const { work } = await import('../operations/tasks/work.js');
        const given = { ...options, labels: options.label, signal: draining.signal, onNotice: notify };
        const { hops } = await work(workspace, given).finally(() => setTimeout(() => process.exit(), 200).unref());
        return { json: { hops }, text: `Drained, after ${hops} ${hops === 1 ? 'hop' : 'hops'}.` };
      }),
    );
}
