import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '../system/errors.js';
import type { Settings } from '../workspace/settings.js';
import type { Model } from './model.js';

/** The breaker's rule for network faults, for calls outside the board. On the board the supervisor does the waiting. */
export function withNetworkRetries(
  model: Model,
  breaker: Settings['breaker'],
  onWait?: (notice: string) => void,
): Model {
  return {
    name: model.name,
    contextTokens: model.contextTokens,
    async complete(request) {
      for (let attempt = 1; ; attempt++) {
        try {
          return await model.complete(request);
        } catch (error) {
          if (!(error instanceof Fault) || error.kind !== 'network' || attempt >= breaker.limit) throw error;
          const waitMs = error.retryAfterMs ?? breaker.network_wait_seconds * 1000;
          onWait?.(`${error.message} Try ${attempt + 1} of ${breaker.limit} starts in ${Math.ceil(waitMs / 1000)} s.`);
          await sleep(waitMs, undefined, { signal: request.signal }).catch(() => request.signal?.throwIfAborted());
        }
      }
    },
  };
}
