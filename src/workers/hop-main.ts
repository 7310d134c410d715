import { runHop } from '../subagent/hop.js';
import { serveHops } from '../subagent/launch/serve-hops.js';
import { type WorkerBrief, WorkerHost } from './worker-host.js';

// The entry point of a subagent process on a worker.

serveHops((brief: WorkerBrief) => runHop(brief, new WorkerHost(brief)));
