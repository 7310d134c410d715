import { steadyClock } from '../../system/clock.js';
import { t } from '../../system/language.js';
import type { GateState } from './gate-file.js';

/** A shorter wait for the rate is not worth a notice, and a notice stands for this long after the last such wait. */
const NOTABLE_MS = 2000;
const STANDS_MS = 10_000;

export interface ServerWait {
  kind: 'outage' | 'rate';
  text: string;
}

/** Tells of a wait once, and with `undefined` that it is over. */
export class WaitNotices {
  private kind: ServerWait['kind'] | undefined;
  private waitedAt = 0;

  constructor(
    private readonly server: { address: string; outageMs: number },
    private readonly tell: (wait: ServerWait | undefined) => void,
  ) {}

  onWaiting({ trouble, pace }: GateState, call: { isHeld: boolean; waitMs: number }): void {
    const { address, outageMs } = this.server;
    if (call.isHeld && trouble?.failedProbes) {
      const [since, until] = [timeOf(trouble.since), timeOf(trouble.since + outageMs)];
      const text = t`Waiting for ${address}, which has not answered since ${since}. It is tried until ${until}.`;
      this.show({ kind: 'outage', text });
    } else if (!(call.isHeld && trouble) && call.waitMs >= NOTABLE_MS) {
      this.waitedAt = steadyClock();
      const next = pace.nextAt - steadyClock() > 2 * 60_000 ? t` The next goes at ${timeOf(pace.nextAt)}.` : '';
      const cause = pace.limit ? t`has refused calls over its rate limit` : t`has a rate limit`;
      this.show({ kind: 'rate', text: t`${address} ${cause}, so they wait their turn.${next}` });
    }
  }

  onAnswer({ trouble }: GateState): void {
    if (this.kind === 'outage' ? !trouble : steadyClock() - this.waitedAt > STANDS_MS) this.show(undefined);
  }

  private show(wait: ServerWait | undefined): void {
    if (wait?.kind === this.kind) return;
    this.kind = wait?.kind;
    this.tell(wait);
  }
}

/** The local time of day, for a time of `steadyClock`. */
export function timeOf(steady: number): string {
  return new Date(Date.now() + steady - steadyClock()).toTimeString().slice(0, 5);
}
