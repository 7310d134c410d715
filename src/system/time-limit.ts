import { setMaxListeners } from 'node:events';

/** Long enough for a program's process tree to be ended. */
const GRACE_MS = 2000;
/** How often a limit that is nearly reached is checked while its clock is paused. */
const RECHECK_MS = 20;

/** Adds up the time during which at least one wait was going on. */
export class WaitClock {
  private waits = 0;
  private since = 0;
  private endedMs = 0;
  private endedAt = 0;

  constructor(private readonly parent?: WaitClock) {}

  get ms(): number {
    return this.endedMs + (this.waits > 0 ? performance.now() - this.since : 0);
  }

  async during<T>(wait: Promise<T>): Promise<T> {
    if (this.waits++ === 0) this.since = performance.now();
    try {
      return await (this.parent?.during(wait) ?? wait);
    } finally {
      if (--this.waits === 0) this.count(this.since, performance.now());
    }
  }

  /** For a stretch of `performance.now()` that has turned out to be a wait. */
  credit(from: number, to: number): void {
    this.parent?.credit(from, to);
    this.count(Math.max(from, this.endedAt), this.waits > 0 ? Math.min(to, this.since) : to);
  }

  private count(from: number, to: number): void {
    if (to <= from) return;
    this.endedMs += to - from;
    this.endedAt = to;
  }
}

export interface Stopper {
  signal: AbortSignal;
  stop(reason: unknown): void;
  /** Clears the timer and stops following the parent. */
  close(): void;
}

const clocks = new WeakMap<AbortSignal, WaitClock>();

/** A signal that aborts with its parent, on `stop`, or at a time limit. Time that `waits` counts is left out of the limit. */
export function openStopper(
  parent: AbortSignal | undefined,
  limit?: { seconds: number; reason: unknown },
  waits = new WaitClock(parent && clocks.get(parent)),
): Stopper {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  clocks.set(controller.signal, waits);
  const removeListener = onAbort(parent, () => controller.abort(parent?.reason));
  const endsAt = performance.now() + (limit?.seconds ?? 0) * 1000 - waits.ms;
  const check = (): void => {
    const leftMs = endsAt + waits.ms - performance.now();
    if (leftMs < 1) controller.abort(limit?.reason);
    else timer = setTimeout(check, Math.max(leftMs, RECHECK_MS));
  };
  let timer = limit && setTimeout(check, limit.seconds * 1000);
  return {
    signal: controller.signal,
    stop: (reason) => controller.abort(reason),
    close() {
      clearTimeout(timer);
      removeListener();
    },
  };
}

/** Pauses the time limit of a stopper's signal, and those of its parents, for as long as `wait` takes. */
export function outsideTimeLimits<T>(signal: AbortSignal | undefined, wait: Promise<T>): Promise<T> {
  return (signal && clocks.get(signal)?.during(wait)) ?? wait;
}

/** The same for a stretch of time that has passed already. */
export function creditTimeLimits(signal: AbortSignal | undefined, from: number, to: number): void {
  if (signal) clocks.get(signal)?.credit(from, to);
}

/** Waits for `work`, but for at most `graceMs` after an abort, because a tool may ignore its signal. */
export function unlessAbandoned<T>(work: Promise<T>, signal: AbortSignal | undefined, graceMs = GRACE_MS): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const removeListener = onAbort(signal, () => {
      timer = setTimeout(() => reject(signal?.reason), graceMs);
    });
    work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      removeListener();
    });
  });
}

const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls `listener` when the signal aborts, or now if it has, and gives the function that removes it.
 * A signal's own list warns at 11 listeners and is searched at each addition, which a wide fan-out makes quadratic.
 */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener();
  if (!signal || signal.aborted) return () => {};
  const all = listeners.get(signal) ?? new Set();
  if (!listeners.has(signal)) {
    listeners.set(signal, all);
    signal.addEventListener('abort', () => {
      for (const one of all) one();
    });
  }
  all.add(listener);
  return () => all.delete(listener);
}
