import { endProcessTree, thisProcess } from '../workspace/processes.js';
import { runHop } from './hop.js';
import type { Brief } from './launcher.js';

// The entry point of a subagent process. If its supervisor dies before sending a brief, it simply runs out of work.
process.once('message', async (brief: Brief) => {
  try {
    await runHop(brief);
  } finally {
    await endProcessTree(thisProcess(), 1000);
    process.exit();
  }
});
