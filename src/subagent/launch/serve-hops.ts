import { subscribe } from 'node:diagnostics_channel';
import { setFlagsFromString } from 'node:v8';
import { endProcessTree, outlastDescendants, STOP_GRACE_MS, thisProcess } from '../../system/processes.js';
import type { Brief } from './launcher.js';

/** A process that one large hop has left this big is not worth keeping. */
const MAX_KEPT_BYTES = 256 * 1024 * 1024;

/** Its programs print into this process's pipes, and SIGPIPE would end them before they had saved their work. */
function dieAfterPrograms(): void {
  outlastDescendants(STOP_GRACE_MS);
  process.kill(process.pid, 'SIGKILL');
}

/** The life of a subagent process. It serves one hop at a time, and outlives its parent only to finish one. */
export function serveHops<Given extends Brief>(runHop: (brief: Given) => Promise<boolean>): void {
  // V8 lets its heap grow to four times what is live, and a subtask of many sources fills all that with garbage.
  setFlagsFromString('--heap-growing-percent=30');
  let isBusy = false;
  let hasRunPrograms = false;
  subscribe('child_process', () => {
    if (!hasRunPrograms) process.once('SIGTERM', dieAfterPrograms);
    hasRunPrograms = true;
  });
  process.once('disconnect', () => isBusy || process.exit());
  process.on('message', async (brief: Given) => {
    isBusy = true;
    hasRunPrograms = false;
    const isClean = await runHop(brief).catch(() => false);
    if (hasRunPrograms) await endProcessTree(thisProcess(), 1000);
    if (!isClean || !process.connected || process.memoryUsage.rss() > MAX_KEPT_BYTES) process.exit();
    process.off('SIGTERM', dieAfterPrograms);
    isBusy = false;
    process.send?.('ended', () => {});
  });
}
