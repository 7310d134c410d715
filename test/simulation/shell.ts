import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { advance, newProgress } from '../../src/board/progress.js';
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
  const { line, status } = one;
  if (line.state !== 'closed' && (line.open || claimOf(line, status))) return;
  const hasTag = !running && (line.state === 'done' || needsPerson(line.state));
  const written = hasTag ? { tag: line.state, files: [], proof: line.judged?.proof } : undefined;
  world.writeStatus(one, running ?? checkpointOf(line, status), written);
}

/**
 * One supervisor's life. The decisions, verdicts and folds are the product's. The actions are those of hops.ts on files in
 * memory, with a `yield` wherever another process may act or this one may die.
 */
export class Shell {
  constructor(world) {
    this.world = world;
    this.posts = world.lines.map((one) => ({ one, line: newProgress(), read: 0 }));
    this.sweep();
  }

  /** True if anything had changed. */
  sweep() {
    return this.posts.filter((post) => this.refresh(post)).length > 0;
  }

  refresh(post) {
    const { journal, status, isBroken } = post.one;
    const hasChanged = post.read < journal.length || post.status !== status || post.isBroken !== isBroken;
    Object.assign(post, { status, isBroken });
    while (post.read < journal.length) advance(post.line, journal[post.read++]);
    return hasChanged;
  }

  /** One turn of the loop, having missed some changes. Gives the decision. */
  wake() {
    const { random, now, clock, budget, concurrency } = this.world;
    const lines = this.posts.map((post) => {
      if (random.chance(0.7)) this.refresh(post);
      const { one, line, work, isBroken } = post;
      const isLive = line.open !== undefined && one.subagent !== undefined;
      if (isLive) post.witnessedHop = line.hop;
      post.claimedAt = claimOf(line, post.status) && (post.claimedAt ?? now);
      const sleptMs = isLive ? now - line.open.startedAt - (clock - line.open.clockAtStart) : 0;
      return {
        plan: one.plan,
        progress: line,
        isLive,
        isBusy: work !== undefined,
        isBroken,
        sleptMs,
        claimedAt: post.claimedAt,
      };
    });
    const decision = decide({ lines, budget, concurrency, isStopping: this.isStopping, now });
    for (const action of decision.actions) {
      const post = this.posts[action.id.slice(1)];
      assert(!post.work, 'two actions on one line at once');
      this.world.count(action.why ?? action.kind);
      post.work = this[action.kind](post, action);
      this.work(post);
    }
    return decision;
  }

  work(post) {
    if (post.work?.next().done) post.work = undefined;
  }

  record(post, event) {
    const hasEffect = this.world.append(post.one, event);
    if (event.type === 'verdict' && hasEffect) this.world.noteVerdict(post.one, event);
    if (event.revision !== undefined && !hasEffect) this.world.count('overtaken');
    this.refresh(post);
  }

  *recordVerdict(post, verdict) {
    const { line, status } = post;
    const checkpoint = verdict.claim ? undefined : checkpointOf(line, status);
    const record = { type: 'verdict', ...verdict, checkpoint, revision: line.revision, status_digest: status.digest };
    yield;
    this.record(post, record);
    yield;
    this.show(post);
  }

  show(post, running) {
    show(this.world, post.one, running);
    this.refresh(post);
  }

  *start(post) {
    const { line, one } = post;
    const { revision } = line;
    yield;
    const checkpoint = { ...checkpointOf(line, post.status), ...(line.startsOver && { completed: 0 }) };
    this.show(post, checkpoint);
    yield;
    this.refresh(post);
    const start = { revision, hop: line.hop + 1, pid: 1, data_bytes: 0, clock_ms: this.world.clock, ...checkpoint };
    if (!claimOf(line, post.status)) this.record(post, { type: 'hop_start', ...start });
    if (!line.open || line.state === 'closed') return this.show(post);
    post.witnessedHop = line.hop;
    this.world.launch(one, checkpoint);
  }

  *stop(post, { why }) {
    const { one, line } = post;
    if (!one.subagent) return;
    if (why === 'timeout') assert(this.world.clock - one.subagent.since > 59_000, 'timed out before its time');
    this.record(post, { type: 'hop_stop', hop: line.hop, why });
    yield;
    one.subagent = undefined;
  }

  *extend(post, { ms }) {
    yield this.record(post, { type: 'hop_slept', hop: post.line.hop, ms });
  }

  *pause(post, { reason }) {
    const { failures, refusals } = post.line;
    yield* this.recordVerdict(post, { failures, refusals, state: 'partial', reason, cause: 'budget' });
  }

  *judge(post) {
    const { line, one } = post;
    const wasWitnessed = post.witnessedHop === line.hop;
    assert(!one.subagent, 'a hop was judged while it ran');
    this.refresh(post);
    const claim = claimOf(line, post.status);
    if (post.isBroken || (!claim && !line.open)) return;
    const hasProgressed = line.open !== undefined && checkpointOf(line, post.status).completed > line.bestCompleted;
    const check = claim?.tag === 'done' ? this.world.random.pick(CHECKS) : undefined;
    yield;
    this.refresh(post);
    if (!isDeepStrictEqual(claim, claimOf(line, post.status))) return;
    const ending = { plan: one.plan, progress: line, claim, check, hasProgressed, wasWitnessed, isOnBoard: true };
    yield* this.recordVerdict(post, verdictOf(ending, { settings: BREAKER, now: this.world.now }));
  }
}
