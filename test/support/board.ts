import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { sandbox, until } from './sandbox.js';

const AGENT = pathToFileURL(join(import.meta.dirname, 'agent.mjs'));

/** A `command` that runs this JavaScript with everything in agent.mjs at hand. */
export function script(source) {
  const prelude = `import fs from 'node:fs'; import { id, name, hop, log, tasks, data, tag, gate } from '${AGENT}';`;
  return [process.execPath, '--input-type=module', '-e', `${prelude}\n${source}`];
}

let runCommand = null;

/** Has this file's boards run their commands with `cliHere`, except those that are given stdin or are only started. */
export function runCommandsWith(cliHere) {
  runCommand = cliHere;
}

/** A sandbox with `plan.yaml`, for a project called `job`. A subtask's goal may be left out. */
export function board(subtasks, { plan = {}, files = {}, settings = {}, env = {} } = {}) {
  const box = sandbox(
    {
      'plan.yaml': {
        project: 'job',
        goal: 'Do the job',
        ...plan,
        subtasks: subtasks.map((one) => ({ goal: `Do ${one.name}`, ...one })),
      },
      'workspace/orchestrator.yaml': { breaker: { network_wait_seconds: 0 }, ...settings },
      ...files,
    },
    env,
  );
  const cli = (args, options) => (runCommand && !options ? runCommand(box, args) : box.cli(args, options));
  const tasks = (...args) => cli(['tasks', ...args, '--json']);
  const events = () => (existsSync(box.path('events')) ? box.read('events').trim().split('\n') : []);
  const fileOf = (name, kind) => {
    const found = readdirSync(box.workspace.tasks).find((file) => new RegExp(`^${name}_\\d{8}_${kind}`).test(file));
    return join(box.workspace.tasks, found);
  };
  return {
    ...box,
    cli,
    tasks,
    events,
    fileOf,
    plan: () => tasks('plan', '--file', 'plan.yaml'),
    run: (...flags) => tasks('run', '--file', 'plan.yaml', '--yes', ...flags),
    startRun: (...flags) => box.start(['tasks', 'run', '--file', 'plan.yaml', '--yes', '--json', ...flags]),
    /** The first event that starts with this, once there is one. */
    event: (start) => until(() => events().find((event) => event.startsWith(start))),
    statusText: (name) => box.read(fileOf(name, '状态')),
    dataText: (name) => box.read(fileOf(name, '数据')),
    journal(name) {
      const file = readdirSync(box.workspace.journals).find((one) => one.startsWith(`job-${name}-`));
      return box
        .read(join(box.workspace.journals, file))
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    },
  };
}

export const states = (result) => Object.fromEntries(result.json.subtasks.map(({ name, state }) => [name, state]));
export const counts = (result) => Object.fromEntries(result.json.items.map(({ name, count }) => [name, count]));
