import { subscribe } from 'node:diagnostics_channel';
import { endProcessTree, thisProcess } from '../workspace/processes.js';
import { runHop } from './hop.js';
import type { Brief } from './launcher.js';

// The entry point of a subagent process. It serves one hop at a time, and outlives its supervisor only to finish one.

/** A process that one large hop has swollen is not worth keeping. */
const MAX_KEPT_BYTES = 256 * 1024 * 1024;

let isBusy = false;
let hasRunPrograms = false;

subscribe('child_process', () => {
  hasRunPrograms = true;
});
process.once('disconnect', () => isBusy || process.exit());
process.on('message', async (brief: Brief) => {
  isBusy = true;
  hasRunPrograms = false;
  const isClean = await runHop(brief).catch(() => false);
  if (hasRunPrograms) await endProcessTree(thisProcess(), 1000);
  if (!isClean || !process.connected || process.memoryUsage.rss() > MAX_KEPT_BYTES) process.exit();
  isBusy = false;
  process.send?.('ended', () => {});
});
