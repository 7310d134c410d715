import type { Criterion, Planned, Rule } from '../../board/subtask.js';
import { t } from '../../system/language.js';

// What the head of a family does next. It is worked out from the start each time, so a kill at any point changes nothing.

/** What one finding would become: a member, or some of one member's sources. */
export interface Candidate {
  /** The same in every round. */
  key: string;
  /** Equal for candidates of one thing, whatever else was found with it. */
  identity: string;
  label: string;
  /** How much of `max` it takes, if not one: a folder is all its files. */
  size?(): number;
  /** Why it is beyond what was approved. If it `isRefused`, nobody can allow it. */
  objection(): { reason: string; isRefused?: boolean } | undefined;
}

export type Member = Pick<Planned, 'id' | 'family'>;

export interface Family<Found extends Candidate> {
  rule: Pick<Rule, 'from' | 'variable' | 'max' | 'repeat'>;
  /** Those that have not been withdrawn. Each is done or skipped. */
  members: Member[];
  decided: ReadonlyMap<string, boolean>;
  /** What the round's check has found or, in the first round, the subtasks of `from`. */
  candidates(check: Member | undefined): Found[];
  /** For a subtask that is repeated by itself. */
  identitiesIn(member: Member): string[];
  /** Why the criteria do not hold yet. */
  unmet(criteria: Criterion[], judged: Member[]): Promise<string | undefined>;
}

export interface Held {
  key: string;
  label: string;
  /** Absent if it is only one too many. */
  reason?: string;
  isRefused?: boolean;
}

export type Growth<Found> = { kept: Member[] } & (
  | { kind: 'members'; round: number; check?: Member; found: Found[]; unmet?: string }
  | { kind: 'check' | 'again'; round: number; unmet?: string }
  | { kind: 'ask'; held: Held[] }
  | { kind: 'ask_rounds'; rounds: number; unmet: string; keys: string[] }
  | { kind: 'unmet'; unmet: string }
  | { kind: 'done'; rounds: number; declined: string[]; unmet?: string }
);

export const roundKey = (round: number): string => `round ${round}`;

export async function nextGrowth<Found extends Candidate>(family: Family<Found>): Promise<Growth<Found>> {
  const { rule, members, decided } = family;
  const { until, max: mostRounds = 1 } = rule.repeat ?? {};
  const byRound = new Map<number, Member[]>();
  for (const member of members)
    if (!byRound.get(member.family?.round ?? 0)?.push(member)) byRound.set(member.family?.round ?? 0, [member]);
  const kept: Member[] = [];
  const declined = new Set<string>();
  const seen = new Set<string>();
  const done = (rounds: number, unmet?: string): Growth<Found> => ({
    kind: 'done',
    kept,
    rounds,
    declined: [...declined],
    unmet,
  });

  /** Undefined if the round may run. */
  function beyond(round: number, unmet: string): Growth<Found> | undefined {
    const decision = round <= mostRounds || decided.get(roundKey(round));
    if (decision === false) return done(round - 1, unmet);
    const keys = Array.from({ length: mostRounds }, (_, more) => roundKey(round + more));
    return decision ? undefined : { kind: 'ask_rounds', kept, rounds: round - 1, unmet, keys };
  }

  for (let round = 1, unmet: string | undefined; ; round++) {
    const ofRound = byRound.get(round) ?? [];
    if (rule.from.length === 0) {
      const [member] = ofRound;
      if (!member) return beyond(round, unmet ?? '') ?? { kind: 'again', kept, round, unmet };
      kept.push(member);
      const found = typeof until === 'object' ? [] : family.identitiesIn(member);
      const news = found.filter((identity) => seen.size < seen.add(identity).size);
      if (byRound.has(round + 1)) continue;
      unmet =
        typeof until === 'object'
          ? await family.unmet(until, kept)
          : stillFound(until === 'nothing_new' ? news : found, until);
      if (unmet === undefined) return done(round);
      continue;
    }

    const check = ofRound.find((member) => member.family?.is_check);
    if (round > 1 && !check) return { kind: 'check', kept, round };
    if (check) kept.push(check);
    const workers = ofRound.filter((member) => member !== check);
    const found = family.candidates(check).filter(({ identity }) => until !== 'nothing_new' || !seen.has(identity));
    for (const { identity } of found) seen.add(identity);
    const wanted = found.filter(({ key, label }) => decided.get(key) !== false || !declined.add(label));
    unmet = stillFound(wanted, until);
    if (typeof until === 'object' && workers.length === 0 && (check || wanted.length === 0)) {
      unmet = await family.unmet(until, check ? [check] : []);
      if (unmet === undefined) return done(round - 1);
      if (wanted.length === 0) return { kind: 'unmet', kept, unmet };
    }
    if (wanted.length === 0) return done(round - 1);
    const stop = workers.length === 0 && beyond(round, unmet ?? '');
    if (stop) return stop;

    const { standing, missing, held } = sortOut(wanted, workers, family);
    for (const member of standing) kept.push(member);
    if (missing.length > 0) return { kind: 'members', kept, round, check, found: missing, unmet: check && unmet };
    if (held.length > 0) return { kind: 'ask', kept, held };
    if (!until) return done(round);
  }
}

function stillFound({ length }: unknown[], until: unknown): string | undefined {
  if (length === 0) return undefined;
  return until === 'nothing_new'
    ? t`The last round found ${length} new ${length === 1 ? 'thing' : 'things'}.`
    : t`The last round found ${length} ${length === 1 ? 'thing' : 'things'}.`;
}

const keysOf = (member: Member): string[] => member.family?.key.split(',') ?? [];

/** Without the members of the first round whose findings have gone. Those of later rounds have their own checks. */
export function stillCalledFor(members: Member[], found: Candidate[]): Member[] {
  const keys = new Set(found.map(({ key }) => key));
  return members.filter((member) => member.family?.round !== 1 || keysOf(member).every((key) => keys.has(key)));
}

/** A member stands for as long as all that it was made for is still found. */
function sortOut<Found extends Candidate>(
  wanted: Found[],
  members: Member[],
  { rule, decided }: Family<Found>,
): { standing: Member[]; missing: Found[]; held: Held[] } {
  const keys = new Set(wanted.map(({ key }) => key));
  const standing = members.filter((member) => keysOf(member).every((key) => keys.has(key)));
  const made = new Set(standing.flatMap(keysOf));
  const missing: Found[] = [];
  const held: Held[] = [];
  let count = wanted.reduce((sum, one) => sum + (made.has(one.key) ? (one.size?.() ?? 1) : 0), 0);
  for (const candidate of wanted.filter(({ key }) => !made.has(key))) {
    const { key, label } = candidate;
    const objection = candidate.objection();
    const size = objection ? 1 : (candidate.size?.() ?? 1);
    if (objection?.isRefused || (!decided.get(key) && (objection || count + size > rule.max))) {
      held.push({ key, label: size > 1 ? `${label} (${size})` : label, ...objection });
      continue;
    }
    missing.push(candidate);
    count += size;
  }
  return { standing, missing, held };
}
