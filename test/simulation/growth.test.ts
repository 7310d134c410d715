import assert from 'node:assert/strict';
import { expect, test } from 'vitest';
import { advance } from '../../src/board/advance.js';
import { awaitedBy } from '../../src/board/links.js';
import { newProgress } from '../../src/board/progress.js';
import { decisionsIn } from '../../src/operations/tasks/allow-growth.js';
import { Agenda } from '../../src/supervisor/agenda.js';
import { decide } from '../../src/supervisor/decide.js';
import { nextGrowth } from '../../src/supervisor/growth/next-growth.js';
import { seeded } from '../support/random.js';

const HISTORIES = Math.ceil(Number(process.env.SIMULATION_HISTORIES ?? 1000) / 2);
const UNTILS = [undefined, undefined, 'nothing_new', 'nothing_found', ['It holds']];
const REACHED = ['killed in growth', 'members', 'check', 'ask', 'ask_rounds', 'withdrawn', 'finder redone'];

test(`a family loses and doubles no member in ${HISTORIES} random histories`, async () => {
  const totals = {};
  for (let seed = 1; seed <= HISTORIES; seed++) {
    const world = new GrowingWorld(seeded(seed), (name) => Object.assign(totals, { [name]: (totals[name] ?? 0) + 1 }));
    await world.live().catch((error) => Promise.reject(new Error(`Seed ${seed}: ${error.message}`, { cause: error })));
  }
  console.log(JSON.stringify(totals));
  expect(REACHED.filter((name) => !totals[name])).toEqual([]);
}, 600_000);

/**
 * A finder, a family and a dependant. The agenda, the decisions and the folds are the product's. The writes are those of
 * grow.ts in memory, and the supervisor may be killed before each.
 */
class GrowingWorld {
  subtasks = new Map();

  constructor(random, count) {
    Object.assign(this, { random, count });
    const until = random.pick(UNTILS);
    this.rule = {
      from: ['finder'],
      variable: 'x',
      max: 1 + random.below(4),
      repeat: until && { until, max: 1 + random.below(3) },
    };
    this.finder = this.add({ id: 'finder' });
    this.head = this.add({ id: 'head', depends_on: ['finder'], members: [] });
    this.last = this.add({ id: 'last', depends_on: ['head'] });
  }

  add(plan) {
    const one = {
      plan: { depends_on: [], resources: [], budget: {}, timeout_seconds: 60, ...plan },
      progress: newProgress(),
    };
    this.subtasks.set(plan.id, one);
    return one;
  }

  record(one, event) {
    advance(one.progress, { at: '2026-01-01T00:00:00Z', ...event });
  }

  judge(one, verdict) {
    this.record(one, { type: 'verdict', failures: 0, refusals: 0, ...verdict });
  }

  get members() {
    return this.head.plan.members.map((id) => this.subtasks.get(id)).filter(({ progress }) => !progress.left_out);
  }

  async live() {
    const { random, head } = this;
    for (let spawns = 0, redos = random.below(3); this.last.progress.state !== 'done' || redos > 0; spawns++) {
      assert(spawns < 500, 'it never ended');
      if (head.progress.cause === 'growth')
        for (const event of decisionsIn(random.pick(['yes', 'no', '1']), head.progress.growth))
          this.record(head, event);
      else if (redos > 0 && head.progress.state === 'done' && redos--) {
        this.count('finder redone');
        for (const one of [this.finder, head, this.last]) this.record(one, { type: 'outdated' });
      }
      await this.supervise();
    }
  }

  /** Until it ends or is killed. */
  async supervise() {
    const agenda = new Agenda();
    const known = new Set();
    const scheduled = (plan) => ({ ...plan, depends_on: awaitedBy(plan) });
    for (;;) {
      for (const [id, { plan }] of this.subtasks) if (known.size < known.add(id).size) agenda.add(scheduled(plan));
      for (const [id, { progress }] of this.subtasks) agenda.update(id, { progress, isActive: false, isBroken: false });
      const { ids, others } = agenda.pick(2);
      const subtasks = ids
        .map((id) => this.subtasks.get(id))
        .map(({ plan, progress }) => ({ plan: scheduled(plan), progress }));
      const { actions } = decide({ subtasks, others, budget: {}, concurrency: 2, now: 0 });
      if (actions.length === 0) return assert(this.head.progress.state !== 'waiting', 'the head was dropped');
      const { id } = this.random.pick(actions);
      if (id !== 'head') this.run(this.subtasks.get(id));
      else if (await this.grow()) agenda.relink(id, awaitedBy(this.head.plan));
      else return this.count('killed in growth');
    }
  }

  run(one) {
    const { random } = this;
    const { round = 1, is_check } = one.plan.family ?? {};
    if (one === this.last) this.checkFamily();
    else if (one !== this.finder && !is_check) assert(!one.hasRun, 'a member ran twice');
    one.hasRun = true;
    one.found = round > 5 ? [] : Array.from({ length: random.below(7) }, () => `v${random.below(8)}`);
    one.holds = one.found.length === 0 || random.chance(0.3);
    this.judge(one, { state: 'done' });
  }

  /** False if it is killed. */
  async grow() {
    const { head, random } = this;
    const survives = () => random.chance(0.85);
    const checkOf = (check) => this.subtasks.get(check?.id ?? 'finder');
    const growth = await nextGrowth({
      rule: this.rule,
      members: this.members.map(({ plan }) => plan),
      decided: head.progress.growth?.decided ?? new Map(),
      candidates: (check) =>
        [...new Set(checkOf(check).found)].map((key) => ({
          key,
          identity: key,
          label: key,
          objection: () => objectionTo(key),
        })),
      unmet: async (_criteria, [check]) => (checkOf(check).holds ? undefined : 'Not yet.'),
    });
    this.count(growth.kind);
    const kept = growth.kept.map(({ id }) => id);
    for (const member of this.members.filter(({ plan }) => !kept.includes(plan.id))) {
      if (!survives()) return false;
      this.count('withdrawn');
      this.record(member, { type: 'closed', left_out: 'withdrawn', reason: 'Gone.' });
    }
    if (!survives()) return false;
    const { round } = growth;
    const families = growth.kind === 'check' ? [{ key: '', is_check: true }] : (growth.found ?? []);
    const made = families.map(({ key, is_check }) =>
      this.add({ id: `m${this.subtasks.size}`, family: { round, key, is_check } }),
    );
    head.plan.members = [...kept, ...made.map(({ plan }) => plan.id)];
    if (!survives()) return false;
    const keysOf = (isRefused) =>
      growth.held?.filter((one) => Boolean(one.isRefused) === isRefused).map(({ key }) => key);
    const isAsking = growth.kind.startsWith('ask');
    if (isAsking)
      this.record(head, { type: 'growth_asked', keys: growth.keys ?? keysOf(false), refused: keysOf(true) });
    if (!survives()) return false;
    this.judge(
      head,
      isAsking ? { state: 'need_user', cause: 'growth' } : { state: made.length > 0 ? 'waiting' : 'done' },
    );
    return true;
  }

  /** When the dependant starts. */
  checkFamily() {
    const { rule, members } = this;
    const decided = this.head.progress.growth?.decided ?? new Map();
    assert(
      members.every(({ progress }) => progress.state === 'done'),
      'the dependant did not wait for the family',
    );
    const seen = new Set();
    for (let round = 1; ; round++) {
      const ofRound = members.filter(({ plan }) => plan.family.round === round);
      const check = round === 1 ? this.finder : ofRound.find(({ plan }) => plan.family.is_check);
      const made = ofRound.filter((one) => one !== check).map(({ plan }) => plan.family.key);
      const isNew = (key) => rule.repeat?.until !== 'nothing_new' || !seen.has(key);
      const wanted = [...new Set(check.found)].filter((key) => isNew(key) && decided.get(key) !== false);
      const isAllowed = round <= (rule.repeat?.max ?? 1) || decided.get(`round ${round}`);
      const isMet = Array.isArray(rule.repeat?.until) && round > 1 && check.holds;
      assert.deepEqual(made.toSorted(), isAllowed && !isMet ? wanted.toSorted() : [], `the members of round ${round}`);
      assert(made.filter((key) => !decided.get(key)).length <= rule.max, 'the bound was passed unasked');
      assert(
        made.every((key) => !objectionTo(key) || (decided.get(key) && !objectionTo(key).isRefused)),
        'an objection was passed',
      );
      for (const key of check.found) seen.add(key);
      if (made.length === 0 || !rule.repeat)
        return assert(!members.some(({ plan }) => plan.family.round > round), 'a round too many');
    }
  }
}

const objectionTo = (key) =>
  ({ v6: { reason: 'leads outside' }, v7: { reason: 'is an option', isRefused: true } })[key];
