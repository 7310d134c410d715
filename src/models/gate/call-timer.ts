import { steadyClock } from '../../system/clock.js';
import { Fault } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { openStopper } from '../../system/time-limit.js';
import { addressOf, type Endpoint } from '../endpoint.js';
import type { ModelReply, ModelRequest } from '../model.js';

const TICK_MS = 250;
/** A stream of keep-alives may be a model that thinks, so it gets this many times as long as a silent one. */
const KEPT_ALIVE = 10;

export type Send = (request: ModelRequest) => Promise<ModelReply>;

/** Before the headers, between them and the body's first byte, and after that. */
export type Stage = 'sent' | 'reading' | 'writing';

/** What a gate adds to the timing of a call. */
export interface Timing {
  /** The silence that is allowed. */
  silenceMs(stage: Stage): number;
  /** Until when the call is known to have been in the server's queue, behind another of ours. */
  queuedUntil(stage: Stage): number;
  /** At each tick of that stage. */
  onReading(): void;
  /** At each tick while there has been no output for `stall_seconds`. */
  onSilent(since: number): void;
  onHeaders(headers: Pick<Headers, 'get'>): void;
  /** At most once in a tick. */
  onOutput(): void;
  /** For a reply that was streamed. */
  onLongestSilence(ms: number): void;
}

/** Ends a call that takes too long or falls silent. Its time in the server's queue is not counted. */
export async function timed(
  send: Send,
  request: ModelRequest,
  endpoint: Endpoint,
  timing?: Timing,
): Promise<ModelReply> {
  const { timeout_seconds, stall_seconds } = endpoint.settings;
  const { signal, stop, close } = openStopper(request.signal);
  let startedAt = steadyClock();
  let lastSignAt = startedAt;
  let longestSilenceMs = 0;
  let outputAt: number | undefined;
  let isStream: boolean | undefined;
  let stage: Stage = 'sent';

  function catchUp(): void {
    if (outputAt === undefined) startedAt = Math.max(startedAt, timing?.queuedUntil(stage) ?? 0);
    lastSignAt = Math.max(lastSignAt, startedAt);
  }

  function onSign(next: Stage): void {
    if (steadyClock() - lastSignAt > TICK_MS) catchUp();
    longestSilenceMs = Math.max(longestSilenceMs, steadyClock() - lastSignAt);
    lastSignAt = steadyClock();
    stage = next;
  }

  function check(): void {
    catchUp();
    if (stage === 'reading') timing?.onReading();
    const allowedMs = timing?.silenceMs(stage) ?? (stage === 'sent' ? Infinity : stall_seconds * 1000);
    const idleMs = steadyClock() - (outputAt ?? startedAt);
    if (idleMs >= stall_seconds * 1000) timing?.onSilent(outputAt ?? startedAt);
    const isKeptAlive = stage === 'writing' && idleMs >= KEPT_ALIVE * stall_seconds * 1000 && idleMs >= allowedMs;
    if (steadyClock() - startedAt >= timeout_seconds * 1000) {
      const cure = t`If the model is just slow, raise model.timeout_seconds.`;
      stop(new Fault('network', t`${addressOf(endpoint)} timed out after ${timeout_seconds} s. ${cure}`));
    } else if (isStream !== false && (isKeptAlive || steadyClock() - lastSignAt >= allowedMs)) {
      const cure = t`If the model is just slow, raise model.stall_seconds.`;
      stop(
        new Fault(
          'network',
          t`${addressOf(endpoint)} sent nothing for ${Math.round(Math.max(1, idleMs / 1000))} s. ${cure}`,
        ),
      );
    }
  }

  const listener = {
    onHeaders(headers: Pick<Headers, 'get'>) {
      isStream = /event-stream/.test(headers.get('content-type') ?? '');
      onSign('reading');
      timing?.onHeaders(headers);
    },
    onBytes: () => onSign('writing'),
    onOutput() {
      if (outputAt !== undefined && steadyClock() - outputAt < TICK_MS) return;
      outputAt = steadyClock();
      timing?.onOutput();
    },
  };
  const timer = setInterval(check, Math.min(TICK_MS, timeout_seconds * 250, stall_seconds * 250));
  try {
    const reply = await send({ ...request, signal, listener });
    if (isStream) timing?.onLongestSilence(longestSilenceMs);
    return reply;
  } finally {
    clearInterval(timer);
    close();
  }
}
