import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { advance } from '../../src/board/advance.js';
import { newProgress } from '../../src/board/progress.js';
import { checkpointOf, claimOf } from '../../src/board/standing.js';
import { needsPerson } from '../../src/board/state.js';
import { decide } from '../../src/supervisor/decide.js';
import { verdictOf } from '../../src/supervisor/verdict.js';
import { BREAKER } from './world.js';

const CHECKS = [
  { outcome: 'accepted' },
  { outcome: 'accepted' },
  { outcome: 'refused', reason: 'Too few items.' },
  { outcome: 'undecided', failure: { kind: 'network', message: 'No reviewer.' } },
];

/** As `TrackedSubtask.show`. */
export function show(world, one, running) {
  const { progress, status } = one;
  if (progress.state !== 'closed' && (progress.open || claimOf(progress, status))) return;
  const hasTag = !running && (progress.state === 'done' || needsPerson(progress.state));
  const written = hasTag ? { tag: progress.state, files: [], proof: progress.judged?.proof } : undefined;
  world.writeStatus(one, running ?? checkpointOf(progress, status), written);
}

/**
 * One supervisor's life. The decisions, verdicts and folds are the product's. The actions are those of hops.ts on files in
 * memory, with a `yield` wherever another process may act or this one may die.
 */
export class Shell {
  constructor(world) {
    this.world = world;
    this.entries = world.subtasks.map((one) => ({ one, progress: newProgress(), read: 0 }));
    this.sweep();
  }

  /** True if anything had changed. */
  sweep() {
    return this.entries.filter((entry) => this.refresh(entry)).length > 0;
  }

  refresh(entry) {
    const { journal, status, isBroken } = entry.one;
    const hasChanged = entry.read < journal.length || entry.status !== status || entry.isBroken !== isBroken;
    Object.assign(entry, { status, isBroken });
    while (entry.read < journal.length) advance(entry.progress, journal[entry.read++]);
    return hasChanged;
  }

  /** One turn of the loop, having missed some changes. Gives the decision. */
  wake() {
    const { random, now, clock, budget, concurrency } = this.world;
    const subtasks = this.entries.map((entry) => {
      if (random.chance(0.7)) this.refresh(entry);
      const { one, progress, work, isBroken } = entry;
      const isLive = progress.open !== undefined && one.subagent !== undefined;
      if (isLive) entry.hopSeenAlive = progress.hop;
      entry.claimedAt = claimOf(progress, entry.status) && (entry.claimedAt ?? now);
      const sleptMs = isLive ? now - progress.open.startedAt - (clock - progress.open.clockAtStart) : 0;
      return {
        plan: one.plan,
        progress: progress,
        isLive,
        isBusy: work !== undefined,
        isBroken,
        sleptMs,
        claimedAt: entry.claimedAt,
      };
    });
    const decision = decide({ subtasks, budget, concurrency, isStopping: this.isStopping, now });
    for (const action of decision.actions) {
      const entry = this.entries[action.id.slice(1)];
      assert(!entry.work, 'two actions on one subtask at once');
      this.world.count(action.why ?? action.kind);
      entry.work = this[action.kind](entry, action);
      this.work(entry);
    }
    return decision;
  }

  work(entry) {
    if (entry.work?.next().done) entry.work = undefined;
  }

  record(entry, event) {
    const hasEffect = this.world.append(entry.one, event);
    if (event.type === 'verdict' && hasEffect) this.world.noteVerdict(entry.one, event);
    if (event.revision !== undefined && !hasEffect) this.world.count('overtaken');
    this.refresh(entry);
  }

  *recordVerdict(entry, verdict) {
    const { progress, status } = entry;
    const checkpoint = verdict.claim ? undefined : checkpointOf(progress, status);
    const record = {
      type: 'verdict',
      ...verdict,
      checkpoint,
      revision: progress.revision,
      status_digest: status.digest,
    };
    yield;
    this.record(entry, record);
    yield;
    this.show(entry);
  }

  show(entry, running) {
    show(this.world, entry.one, running);
    this.refresh(entry);
  }

  *start(entry) {
    const { progress, one } = entry;
    const { revision } = progress;
    yield;
    const checkpoint = { ...checkpointOf(progress, entry.status), ...(progress.startsOver && { completed: 0 }) };
    this.show(entry, checkpoint);
    yield;
    this.refresh(entry);
    const start = { revision, hop: progress.hop + 1, pid: 1, data_bytes: 0, clock_ms: this.world.clock, ...checkpoint };
    if (!claimOf(progress, entry.status)) this.record(entry, { type: 'hop_start', ...start });
    if (!progress.open || progress.state === 'closed') return this.show(entry);
    entry.hopSeenAlive = progress.hop;
    this.world.launch(one, checkpoint);
  }

  *stop(entry, { why }) {
    const { one, progress } = entry;
    if (!one.subagent) return;
    if (why === 'timeout') assert(this.world.clock - one.subagent.since > 59_000, 'timed out before its time');
    this.record(entry, { type: 'hop_stop', hop: progress.hop, why });
    yield;
    one.subagent = undefined;
  }

  *extend(entry, { ms }) {
    yield this.record(entry, { type: 'hop_slept', hop: entry.progress.hop, ms });
  }

  *pause(entry, { reason }) {
    const { failures, refusals } = entry.progress;
    yield* this.recordVerdict(entry, { failures, refusals, state: 'partial', reason, cause: 'budget' });
  }

  *judge(entry) {
    const { progress, one } = entry;
    const wasSeenAlive = entry.hopSeenAlive === progress.hop;
    assert(!one.subagent, 'a hop was judged while it ran');
    this.refresh(entry);
    const claim = claimOf(progress, entry.status);
    if (entry.isBroken || (!claim && !progress.open)) return;
    const hasProgressed =
      progress.open !== undefined && checkpointOf(progress, entry.status).completed > progress.bestCompleted;
    const check = claim?.tag === 'done' ? this.world.random.pick(CHECKS) : undefined;
    yield;
    this.refresh(entry);
    if (!isDeepStrictEqual(claim, claimOf(progress, entry.status))) return;
    const ending = { plan: one.plan, progress: progress, claim, check, hasProgressed, wasSeenAlive, isOnBoard: true };
    yield* this.recordVerdict(entry, verdictOf(ending, { settings: BREAKER, now: this.world.now }));
  }
}
