import { setMaxListeners } from 'node:events';

/** Long enough for a program's process tree to be ended. */
const GRACE_MS = 2000;

export interface Stopper {
  signal: AbortSignal;
  stop(reason: unknown): void;
  /** Lets go of the timer and of the parent. */
  close(): void;
}

/** A signal that aborts with its parent, on `stop`, or at a time limit. */
export function openStopper(parent: AbortSignal | undefined, limit?: { seconds: number; reason: Error }): Stopper {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const follow = (): void => controller.abort(parent?.reason);
  if (parent?.aborted) follow();
  const following = parent && listenersOf(parent).add(follow);
  const timer = limit && setTimeout(() => controller.abort(limit.reason), limit.seconds * 1000);
  return {
    signal: controller.signal,
    stop: (reason) => controller.abort(reason),
    close() {
      clearTimeout(timer);
      following?.delete(follow);
    },
  };
}

/** Gives aborted work a moment to clean up, and then stops waiting, because a tool may ignore its signal. */
export async function unlessAbandoned<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  let onAbort = (): void => {};
  try {
    return await new Promise<T>((resolve, reject) => {
      onAbort = () => {
        timer = setTimeout(() => reject(signal.reason), GRACE_MS);
      };
      listenersOf(signal).add(onAbort);
      work.then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    listenersOf(signal).delete(onAbort);
  }
}

const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/** Called when the signal aborts. Its own list is searched at each addition, which a wide fan-out makes quadratic. */
function listenersOf(signal: AbortSignal): Set<() => void> {
  const known = listeners.get(signal);
  if (known) return known;
  const added = new Set<() => void>();
  listeners.set(signal, added);
  signal.addEventListener('abort', () => {
    for (const listener of added) listener();
  });
  return added;
}
