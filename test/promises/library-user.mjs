// A program that calls every method of the library whose file it is given, and prints what each gave.
import { pathToFileURL } from 'node:url';

const library = await import(pathToFileURL(process.argv[2]));
const board = library.openBoard({ workspace: 'workspace' });
const results = {
  exports: Object.fromEntries(Object.entries(library).map(([name, one]) => [name, { type: typeof one }])),
};
const call = async (method, options, name = method) => {
  results[name] = {
    gives: (await board[method](options).catch((error) => ({ rejects: { type: error.name } }))) ?? null,
  };
};
const approve = () => true;

const events = [];
const lookUp = { name: 'look_up', description: 'Finds a bird.', parameters: { type: 'object' } };
const tools = [{ ...lookUp, run: (args, { signal }) => (results.tool = { args, signal: typeof signal.aborted }) }];
const plan = { project: 'lent', goal: 'List the birds', subtasks: [{ name: 'lent', goal: 'Look a bird up' }] };
await call('plan', { plan, folder: '.', tools, fresh: true });
await call('spawn', { project: 'lent', approve: () => false }, 'spawn, unapproved');
await call('spawn', { project: 'lent', approve, tools, concurrency: 1, onEvent: (event) => events.push(event) });
results.event = events.findLast(({ type }) => type === 'subtask');
await call('wait', { project: 'lent' });
await call('aggregate', { project: 'birds-2', out: 'library.md', synthesis: true });
await call('cleanup', { project: 'lent', recent: true, approve });

await call('plan', { file: 'library.yaml' }, 'plan, from a file');
await call('plan', { file: 'absent.yaml' }, 'plan, from no file');
await call('spawn', { project: 'library', approve }, 'spawn, to a question');
await call('status', { project: 'library' });
await call('resume', { project: 'library' });
await call('steer', { id: 'library-waits', text: 'Only birds' });
await call('stopSubtask', { id: 'library-waits' });
await call('answer', { id: 'library-asks', text: 'Herons' });
await call('retry', { id: 'library-blocked' });
await call('close', { id: 'library-blocked' });
await call('stop', { project: 'library' });
await call('merge', { project: 'change' });
await call('rescue', { name: 'left', goal: 'Count', next: 'Read on', notes: ['No owls'], results: '- wren' });
console.log(JSON.stringify(results));
