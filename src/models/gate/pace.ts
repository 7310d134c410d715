import * as z from 'zod';

// The rate that a server allows, learnt from its refusals. A round is the calls from one refusal to the next.
// Pure: times are given, in milliseconds.

/** The pace rises so that a round takes about this many calls, or this long if that is more. */
const ROUND_CALLS = 20;
const ROUND_MS = 15_000;
/** A round with fewer calls is poor. */
const FEW_CALLS = 10;
const LEAST_TRUST = 0.2;
const ROUNDS_KEPT = 5;
/** Enough for a refusal to come back before the next call goes. */
const SHORTEST_GAP_MS = 50;
/** For a refusal that names no wait. */
const GUESS_MS = { least: 250, first: 2000, most: 15_000 };
/** A server that names a longer wait counts calls in a window, and does not refuse at random. */
const WINDOW_WAIT_MS = 2500;
const MINUTE_MS = 60_000;

const limitSchema = z.object({
  gapMs: z.number(),
  /** The first measure that had no burst in it. */
  firstGapMs: z.number(),
  refusedAt: z.number(),
  /** Refusals with no call taken between them. */
  inARow: z.number(),
  rounds: z.number(),
  poorRoundsInARow: z.number(),
  hasWindow: z.boolean(),
  /** How often the pace has been found anew, and how many more rounds go at full speed before the next time. */
  restarts: z.number(),
  freeRounds: z.number(),
});
type Limit = z.infer<typeof limitSchema>;

export const paceSchema = z.object({
  /** Calls that were sent and not refused. */
  taken: z.number(),
  /** No call goes before this. */
  nextAt: z.number(),
  /** The count of `taken` at the times from which a rate can be measured. The last is the start of this round. */
  marks: z.array(z.object({ at: z.number(), taken: z.number() })),
  /** Present while the server's limit sets the pace. */
  limit: limitSchema.optional(),
});
export type Pace = z.infer<typeof paceSchema>;

export const newPace = (): Pace => ({ taken: 0, nextAt: 0, marks: [] });

const NO_LIMIT: Limit = {
  ...{ gapMs: 0, firstGapMs: 0, refusedAt: -1, inARow: 0, hasWindow: false },
  ...{ rounds: 0, poorRoundsInARow: 0, restarts: 0, freeRounds: 0 },
};

export function noteSent(pace: Pace, now: number): void {
  const last = pace.marks.at(-1);
  if (!last || (!pace.limit && now - last.at > MINUTE_MS)) {
    const recent = pace.marks.filter(({ at }) => now - at < 2 * MINUTE_MS);
    pace.marks = [...recent, { at: now, taken: pace.taken }];
  }
  pace.taken++;
  // Another process has told of it late, and it belongs to a round that is over.
  if (last && pace.limit && now < last.at) return void last.taken++;
  const gapMs = gapOf(pace, now);
  // A timer that fires late must not slow the pace.
  if (gapMs >= 1) pace.nextAt = Math.max(pace.nextAt, now - gapMs / 4) + gapMs;
  else pace.limit = undefined;
}

/** The time between calls. It starts a little over the measured one, and shrinks ever faster while no refusal comes. */
export function gapOf(pace: Pace, now: number): number {
  const length = lengthOfRound(pace, now);
  return (pace.limit?.gapMs ?? 0) / (0.97 + 0.04 * length + 0.04 * length ** 4);
}

/** 1 is the length that is aimed at. A rate that was measured over few calls is tested sooner. */
function lengthOfRound({ marks, taken }: Pace, now: number): number {
  const start = marks.at(-1) ?? { at: now, taken };
  const measured = start.taken - (marks[0]?.taken ?? 0);
  const trust = Math.min(1, Math.max(LEAST_TRUST, measured / ROUND_CALLS));
  return Math.max(0, Math.min((taken - start.taken) / ROUND_CALLS, (now - start.at) / ROUND_MS)) / trust;
}

/** `waitMs` is the wait that the server named. */
export function noteRefused(pace: Pace, { sentAt, waitMs }: { sentAt: number; waitMs?: number }, now: number): void {
  const limit = { ...(pace.limit ?? NO_LIMIT) };
  pace.taken = Math.max(0, pace.taken - 1);
  const calls = pace.taken - (pace.marks.at(-1)?.taken ?? pace.taken);
  const wasInFlight = sentAt <= limit.refusedAt;
  const endsRound = !pace.limit || (!wasInFlight && calls > 0);
  if (endsRound) {
    limit.inARow = 0;
    limit.poorRoundsInARow = calls < FEW_CALLS ? limit.poorRoundsInARow + 1 : 0;
    if (limit.freeRounds > 0) limit.freeRounds--;
    else limit.rounds++;
  }
  limit.inARow += Number(!wasInFlight);
  limit.refusedAt = now;
  limit.hasWindow ||= (waitMs ?? 0) > WINDOW_WAIT_MS;

  const opensAt = Math.max(now + Math.max(waitMs ?? guessWait(limit), SHORTEST_GAP_MS), wasInFlight ? pace.nextAt : 0);
  // The first round includes the server's allowance for a burst, so it is not measured again. A window's rounds are too
  // uneven to do without it.
  const kept = limit.rounds === 1 ? Infinity : Math.min(limit.rounds - Number(!limit.hasWindow), ROUNDS_KEPT);
  const marks = limit.rounds === 0 ? [] : (endsRound ? pace.marks : pace.marks.slice(0, -1)).slice(-kept);
  const gaps = marks.flatMap(({ at, taken }) => (taken < pace.taken ? (opensAt - at) / (pace.taken - taken) : []));
  // One poor round may be chance, so the best of the recent rates holds until there is a second.
  limit.gapMs =
    (limit.poorRoundsInARow > 1 ? gaps.at(limit.hasWindow ? 0 : -1) : gaps.sort((a, b) => a - b)[0]) ?? SHORTEST_GAP_MS;
  // In a long round the pace has risen, and its average is below what the server allows.
  if (pace.limit && lengthOfRound(pace, now) > 1.5) limit.gapMs = Math.min(limit.gapMs, 1.2 * gapOf(pace, now));
  // One refusal may be chance, and its round had the server's allowance for a burst. The next shows the rate.
  if (limit.rounds <= 1) limit.gapMs = Math.min(limit.gapMs, SHORTEST_GAP_MS);
  if (limit.rounds <= 2) limit.firstGapMs = limit.gapMs;

  pace.limit = endsRound && isInVain(limit) ? restarted(limit) : limit;
  pace.marks = [...marks, { at: opensAt, taken: pace.taken }];
  pace.nextAt = opensAt;
}

function guessWait({ gapMs, inARow }: Limit): number {
  const first = Math.min(GUESS_MS.first, Math.max(GUESS_MS.least, gapMs));
  return Math.min(GUESS_MS.most, first * 2 ** (inARow - 1));
}

/** Slowing down has not made refusals rare. A server that refuses at random would slow us without end. */
function isInVain({ rounds, hasWindow, gapMs, firstGapMs, poorRoundsInARow }: Limit): boolean {
  return rounds > 2 && !hasWindow && (gapMs > 1.5 * firstGapMs || poorRoundsInARow > 4);
}

function restarted({ restarts, refusedAt }: Limit): Limit {
  return {
    ...NO_LIMIT,
    gapMs: SHORTEST_GAP_MS,
    refusedAt,
    restarts: restarts + 1,
    freeRounds: 6 * Math.min(restarts, 7),
  };
}
