import { runHop } from './hop.js';
import { serveHops } from './launch/serve-hops.js';

// The entry point of a subagent process on the board's machine.

serveHops(runHop);
if (process.argv.includes('--preload'))
  void Promise.allSettled([
    import('./skill-hop.js'),
    import('../models/open.js'),
    import('../models/protocols/chat/chat.js'),
  ]);
