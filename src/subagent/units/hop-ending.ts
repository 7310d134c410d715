import type { Claim, Failure } from '../../board/events.js';
import { AccessDenied, type Fault, type Suspension } from '../../system/errors.js';
import { t } from '../../system/language.js';

const GAPS_NAMED = 20;

/** A reason to end a hop before its subtask is done. A claim gets its counts when the hop ends. */
export type Stop = { position: number; run?: string } & (
  | { claim: Partial<Claim> & Pick<Claim, 'tag'>; failure?: undefined }
  | { failure: Failure; claim?: undefined }
);

/** Gathers why a hop's units stopped or failed, in whatever order they do, and chooses how the hop ends. */
export class HopEnding {
  /** No more units start. Those in flight finish, since they are being paid for. */
  isStopping = false;
  private readonly stops: Stop[] = [];
  private readonly gaps: { position: number; fault: Fault }[] = [];
  private readonly errors: unknown[] = [];

  stop(stop: Stop): void {
    this.isStopping = true;
    this.stopAtTheEnd(stop);
  }

  stopAtTheEnd(stop: Stop): void {
    this.stops.push(stop);
  }

  addGap(position: number, fault: Fault): void {
    this.gaps.push({ position, fault });
  }

  readonly onError = (error: unknown): void => {
    this.isStopping = true;
    this.errors.push(error);
  };

  /** Undefined if every unit is finished. */
  choose(): Stop | undefined {
    if (this.errors.length > 0) throw this.errors[0];
    const [first] = this.stops.sort((a, b) => urgencyOf(b) - urgencyOf(a) || a.position - b.position);
    return first ?? (this.gaps.length > 0 ? this.onGaps() : undefined);
  }

  describeGaps(): string {
    const named = this.gaps.sort((a, b) => a.position - b.position).slice(0, GAPS_NAMED);
    const more = this.gaps.length - named.length;
    return [...named.map(({ fault }) => fault.message), ...(more > 0 ? [t`And ${more} more gaps.`] : [])].join('\n');
  }

  private onGaps(): Stop {
    const message = this.describeGaps();
    const faults = this.gaps.map(({ fault }) => fault);
    const passing = faults.find(({ kind }) => kind === 'network');
    if (passing) {
      const failure = { kind: 'network', cause: 'sources', message, retry_after_ms: passing.retryAfterMs } as const;
      return { position: 0, failure };
    }
    const tag = faults.some((fault) => fault instanceof AccessDenied) ? 'blocked' : 'need_user';
    return { position: 0, claim: { tag, cause: 'sources', next: message } };
  }
}

export function claimOfSuspension({ reason, message }: Suspension): NonNullable<Stop['claim']> {
  if (reason === 'budget' || reason === 'outage') return { tag: 'partial', files: [], cause: reason, next: message };
  return { tag: 'autopilot', files: [] };
}

/** What needs a person comes first, then the longest wait. */
function urgencyOf({ claim, failure }: Stop): number {
  // The supervisor must learn of an outage, or it would start the next subtask.
  if (claim) return claim.tag === 'autopilot' ? 0 : claim.cause === 'outage' ? 6 : 4;
  if (failure.kind === 'permanent' || failure.count) return 5;
  return failure.retry_after_ms !== undefined ? 3 : failure.kind === 'network' ? 2 : 1;
}
