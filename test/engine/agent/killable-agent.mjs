// An agent in a process of its own. Its tool `work` prints what it does, and hangs at the item named on the command line.
import { runAgentLoop } from '../../../dist/engine/agent/agent-loop.js';
import { openRunLog } from '../../../dist/engine/run-log.js';
import { Journal } from '../../../dist/journal/journal.js';
import { connectModel } from '../../../dist/models/connect.js';
import { defaultWorkspace } from '../../../dist/workspace/paths.js';
import { loadSettings } from '../../../dist/workspace/settings.js';

const workspace = defaultWorkspace();
const journal = new Journal(workspace, 'session');
const work = {
  name: 'work',
  description: 'Does one item.',
  parameters: { type: 'object' },
  async run({ item }) {
    console.log(`working on ${item}`);
    if (item === process.argv[2]) await new Promise(() => process.stdin.resume());
    return `did ${item}`;
  },
};
const answer = await runAgentLoop({
  scope: 'step',
  system: '',
  task: 'Do the items.',
  model: connectModel(loadSettings(workspace)),
  tools: new Map([['work', work]]),
  log: openRunLog(journal, 'run-1', journal.readNew()),
  handOver: 'continue',
  spillDir: workspace.run,
});
console.log(answer);
