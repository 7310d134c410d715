import assert from 'node:assert/strict';
import { advance } from '../../src/board/advance.js';
import { newProgress } from '../../src/board/progress.js';
import { claimOf } from '../../src/board/standing.js';
import { needsPerson } from '../../src/board/state.js';

const TAGS = ['autopilot', 'autopilot', 'autopilot', 'done', 'done', 'done', 'partial', 'blocked', 'need_user'];
export const BREAKER = { limit: 3, network_wait_seconds: 10 };

/** A random plan's files, clocks, subagents and people. Beside each subtask it keeps its own account of what happened. */
export class World {
  /** The wall clock, and the steady one that stands still in sleep. */
  now = Date.UTC(2026, 0, 1);
  clock = 1;
  serial = 0;

  constructor(random, count) {
    this.random = random;
    this.count = count;
    this.concurrency = 1 + random.below(3);
    this.budget = random.chance(0.1) ? { seconds: 70 } : {};
    this.subtasks = Array.from({ length: 1 + random.below(4) }, (_, index) => ({
      plan: {
        id: `s${index}`,
        depends_on: ['s0', 's1', 's2'].slice(0, index).filter(() => random.chance(0.25)),
        resources: random.pick([undefined, [], ['x'], ['y'], ['x', 'y']]),
        delivery: random.chance(0.2),
        timeout_seconds: 60,
        budget: { hops: 3 + random.below(8) },
      },
      journal: [],
      progress: newProgress(),
      status: { completed: 0, total: 99, next: '', digest: 'first' },
      account: { judged: new Set(), failures: 0, completed: 0, hops: 0, verdicts: 0, attempt: 1 },
    }));
  }

  pass(ms) {
    this.now += ms;
    this.clock += ms;
  }

  /** True if the record changed the subtask's revision. Some records arrive twice. */
  append(one, event) {
    const record = JSON.parse(JSON.stringify({ at: new Date(this.now).toISOString(), ...event }));
    const { revision } = one.progress;
    const isDoubled = /^(hop_start|hop_end|verdict)$/.test(event.type) && this.random.chance(0.05);
    for (const copy of isDoubled ? [record, record] : [record]) {
      one.journal.push(copy);
      advance(one.progress, copy);
    }
    return one.progress.revision > revision;
  }

  writeStatus(one, { completed, total, next }, written) {
    const status = { completed, total, next, return: written && { completed, total, next, ...written } };
    one.status = { ...status, digest: JSON.stringify(status) };
  }

  /** A subagent gets its brief. */
  launch(one, checkpoint) {
    const { plan, account } = one;
    const others = this.subtasks.filter((other) => other.subagent);
    const held = others.flatMap((other) => other.plan.resources ?? ['serial']);
    assert(!one.subagent, 'two subagents on one subtask');
    assert(others.length < this.concurrency, 'too many subagents');
    assert(!(plan.resources ?? ['serial']).some((name) => held.includes(name)), 'a resource is used twice');
    assert(
      plan.depends_on.every((id) => this.subtasks[id.slice(1)].account.wasDone),
      'started before its dependency',
    );
    assert(!account.isClosed, 'a closed subtask was started');
    assert(!account.isDone, 'a finished subtask was started');
    assert(!account.mayHaveSent, 'a delivery was sent again unasked');
    assert(!account.unjudged, 'a Return was lost');
    assert(account.failures < BREAKER.limit, 'the breaker did not trip');
    assert(++account.hops <= plan.budget.hops, 'the cap on hops was passed');
    assert.equal(checkpoint.completed, account.completed, 'the hop does not start from the checkpoint');
    assert.equal(one.progress.attempt, account.attempt, 'one refusal began two attempts');
    account.mayHaveSent = plan.delivery;
    one.subagent = { since: this.clock, steps: this.subagent(one, one.progress.hop, checkpoint) };
    this.count('hops');
  }

  /** It may be killed at any `yield`. */
  *subagent(one, hop, from) {
    const { random } = this;
    const checkpoint = { ...from };
    for (let units = random.below(3); units > 0; units--) {
      yield;
      checkpoint.completed = ++one.account.completed;
      this.writeStatus(one, checkpoint, one.status.return);
      one.account.failures = 0;
    }
    yield;
    const ending = random.pick(['tag', 'tag', 'tag', 'tag', 'tag', 'lingers', 'hangs', 'fails', 'says nothing']);
    if (ending === 'tag' || ending === 'lingers') yield* this.giveReturn(one, random.pick(TAGS), checkpoint, hop);
    while (ending === 'hangs' || ending === 'lingers') yield;
    const failure = { kind: random.pick(['network', 'permanent', 'other']), message: 'It failed.' };
    if (ending !== 'tag' && !one.progress.open.stoppedFor) one.account.failures++;
    this.append(one, { type: 'hop_end', hop, failure: ending === 'fails' ? failure : undefined });
    yield;
  }

  /** By hand, or by our command, which journals it and then writes the status file. `proof` numbers the Return. */
  *giveReturn(one, tag, checkpoint, hop) {
    const written = { tag, files: [], proof: `return ${++this.serial}` };
    const wake_at = tag === 'need_user' && this.random.chance(0.3) ? this.now + 20_000 : undefined;
    // A hand-written tag that a verdict has shown says nothing new.
    const isByHand = this.random.chance(0.5) && !one.progress.shownTags.includes(tag);
    if (!one.account.isClosed) one.account.unjudged = written.proof;
    if (!isByHand) {
      this.append(one, { type: 'return', hop, ...checkpoint, ...written, wake_at });
      if (hop) yield;
    }
    this.writeStatus(one, checkpoint, written);
    yield;
  }

  /** A person looks at the subtask, and acts at the next step, whatever has happened in between. */
  *person(one, show) {
    const { account, progress } = one;
    const act = this.random.pick(['retried', 'retried', 'answered', 'closed', 'return', 'breaks a file']);
    const { state } = progress;
    if (state === 'done' || (act === 'answered' && state === 'closed')) return;
    yield;
    this.count(act);
    if (act === 'breaks a file') {
      one.isBroken = !one.isBroken;
    } else if (act === 'return') {
      if (progress.open || account.isClosed || account.isDone || claimOf(progress, one.status)) return;
      yield* this.giveReturn(one, this.random.pick(TAGS), { completed: account.completed, total: 99, next: '' });
    } else {
      const wasStopped = needsPerson(progress.state);
      this.append(one, { type: act, text: 'An answer.', reason: 'Closed by the user.' });
      if (account.isDone) return;
      if (act === 'closed') Object.assign(account, { isClosed: true, unjudged: undefined });
      if (act === 'retried') account.isClosed = false;
      if (act === 'retried' || (act === 'answered' && wasStopped)) {
        Object.assign(account, { failures: 0, verdicts: 0, mayHaveSent: false });
      }
      yield;
      show(one);
    }
  }

  /** A verdict has taken effect. */
  noteVerdict({ account, status }, { claim, state, cause, new_attempt, keeps_claim }) {
    this.count(`verdict ${cause ?? state}`);
    if (claim) {
      assert(!account.judged.has(claim.proof), 'a tag was acted on twice');
      if (!keeps_claim) account.judged.add(claim.proof);
      if (account.unjudged === claim.proof) account.unjudged = undefined;
      if (claim.tag !== 'done') account.mayHaveSent &&= claim.tag === 'autopilot' && cause === 'proof';
    }
    // A hand-written tag that the verdict happens to agree with is not judged as well.
    if (status.return?.tag === state && status.return.proof === account.unjudged) account.unjudged = undefined;
    if (account.isClosed) return;
    assert(++account.verdicts >= BREAKER.limit || cause !== 'breaker', 'a retry was lost');
    if (new_attempt) Object.assign(account, { completed: 0, attempt: account.attempt + 1 });
    account.isDone = state === 'done';
    account.wasDone ||= account.isDone;
  }

  /** The supervisor has exited by itself. */
  checkEnd() {
    const isDone = (id) => this.subtasks[id.slice(1)].progress.state === 'done' && !this.subtasks[id.slice(1)].isBroken;
    for (const { plan, progress, subagent, account, isBroken } of this.subtasks) {
      assert(!subagent, 'a subagent was left running');
      if (isBroken) continue;
      assert(!progress.open && progress.state !== 'running', 'a hop was never judged');
      assert(!account.unjudged, 'a Return was never judged');
      if (progress.state === 'waiting') assert(!plan.depends_on.every(isDone), 'a subtask was dropped');
      else assert(progress.state === 'done' || progress.reason, 'a subtask stopped without a reason');
    }
  }
}
