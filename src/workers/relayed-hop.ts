import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { capped } from '../board/budget.js';
import { journalOf } from '../board/events.js';
import { subtaskOf } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import { runsCommands } from '../board/subtask.js';
import { TrackedSubtask } from '../board/tracked-subtask.js';
import { ProjectSlots } from '../models/slots.js';
import { failureOfError } from '../subagent/assignment.js';
import { Fault, InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { cursorIn, Inbox } from './inbox.js';
import {
  beatOf,
  decode,
  itemSchema,
  MAX_CARRIED_BYTES,
  type RelayAnswer,
  type Ticket,
  type WorkerCall,
} from './messages.js';
import { type HopToSend, packJob } from './pack.js';
import type { JobRequirements } from './pools.js';
import { KEYS } from './redis.js';
import type { Relay } from './relay.js';
import { SlotShare } from './slot-share.js';
import type { StandIn } from './stand-in.js';

/** A worker abandons a hop after `lockMs` without an answer. The board waits longer, so two never run at once. */
export const SILENCE_LIMIT_IN_LOCKS = 1.5;
const ITEMS_AT_ONCE = 200;

/** One hop, seen from the board: it queues the job, applies what comes back, and answers the worker. */
export class RelayedHop {
  readonly id = randomUUID();
  queue: string | undefined;
  private readonly hop: number;
  private readonly tracked: TrackedSubtask<PlannedSubtask>;
  private readonly inbox: Inbox;
  private readonly slots: ProjectSlots;
  private readonly share: SlotShare;
  private grantedInAnswer = 0;
  private needs: JobRequirements | undefined;
  private notesInJob = 0;
  private lastCall: WorkerCall | undefined;
  /** Set once a worker has the job. */
  private lastCallAt: number | undefined;
  private isStopping = false;
  private isOver = false;
  private tail = Promise.resolve();
  private pending = 0;
  private finish: (error?: unknown) => void = () => {};

  constructor(
    private readonly relay: Relay,
    private readonly order: HopToSend,
  ) {
    const { project, plan, progress, parallel } = order.brief;
    this.hop = progress.hop;
    this.tracked = new TrackedSubtask(subtaskOf(relay.settings.workspace, project, plan));
    this.inbox = new Inbox(this.tracked, this.hop, { job: this.id, hop: this.hop, item: 0, dataBytes: 0 });
    this.slots = new ProjectSlots(relay.settings.workspace, project.name, parallel);
    this.share = new SlotShare(
      { slots: this.slots, limit: parallel },
      { onGranted: () => this.answerGrants(), onError: (error) => this.finish(error) },
    );
  }

  async run(standIn: StandIn): Promise<void> {
    const { tracked, hop } = this;
    // Not synced: `hop_taken` syncs it. If it is lost, the hop is only assumed to have begun, which is safe.
    journalOf(tracked.subtask).append({ type: 'hop_queued', hop }, { sync: false });
    const finished = new Promise<unknown>((resolve) => {
      this.finish = resolve;
    });
    standIn.onSigterm = () => this.stop();
    standIn.onEnded = () => this.finish();
    if (standIn.isSpent) return;
    const beat = setInterval(() => this.onBeat(), beatOf(this.relay.settings.lockMs));
    this.enqueue(() => this.salvage().then(() => this.keepQueued()));
    const error = await finished;
    this.isOver = true;
    clearInterval(beat);
    this.slots.close();
    standIn.onSigterm = () => void standIn.end();
    this.withdraw().catch(() => {});
    if (error) tracked.record({ type: 'hop_end', hop, failure: failureOfError(error) });
  }

  receive(call: WorkerCall): void {
    this.lastCallAt = performance.now();
    this.enqueue(async () => {
      const hasEnded = await this.take(this.inbox);
      // Slots are freed only after their calls are charged. The pause lets immediate grants join this answer.
      if (!hasEnded && !this.isOver) this.share.update(call.slots);
      await nextTurn();
      // The end may belong to a later call, so this answers all of them.
      this.lastCall = hasEnded ? { ...call, call: Number.MAX_SAFE_INTEGER } : call;
      this.answer();
      if (!hasEnded) return;
      this.relay.connection.redis.del(KEYS.items(this.id)).catch(() => {});
      this.finish();
    });
  }

  private onBeat(): void {
    const ms = this.relay.settings.lockMs * SILENCE_LIMIT_IN_LOCKS;
    if (this.lastCallAt === undefined && this.pending === 0) this.enqueue(() => this.keepQueued());
    if (this.lastCallAt === undefined || performance.now() - this.lastCallAt < ms) return;
    const name = this.tracked.progress.open?.worker;
    this.finish(
      new Fault(
        'other',
        name
          ? t`The worker ${name} has not been heard from for ${ms / 1000} s.`
          : t`The worker that took it has not been heard from for ${ms / 1000} s.`,
      ),
    );
  }

  /** Asks the worker to end the hop and send its last items. The caller enforces a time limit. */
  private stop(): void {
    this.isStopping = true;
    if (this.lastCall) this.answer();
    else this.finish();
  }

  /** Applies what the previous hop's worker sent after that hop ended. That worker is fenced off first. */
  private async salvage(): Promise<void> {
    const cursor = this.hop > 1 && cursorIn([...journalOf(this.tracked.subtask).readNew()], this.hop - 1);
    if (!cursor) return;
    const { redis } = this.relay.connection;
    await redis.del(KEYS.hop(cursor.job));
    // If this fails, the work is simply done again.
    await this.take(new Inbox(this.tracked, this.hop, cursor)).catch(() => {});
    await redis.del(KEYS.items(cursor.job));
  }

  /** Repeated until a worker takes the job, because Redis may have lost it or its queue's workers may have left. */
  private async keepQueued(): Promise<void> {
    const { relay, id } = this;
    const { redis } = relay.connection;
    const { lockMs } = relay.settings;
    const key = KEYS.hop(id);
    const [isThere, owner] = this.needs
      ? await Promise.all([redis.pexpire(key, 4 * lockMs), redis.hget(key, 'owner')])
      : [];
    if (owner) this.lastCallAt ??= performance.now();
    if (this.lastCallAt !== undefined || this.isOver) return;
    if (!isThere) await this.post();
    const queue = this.needs && relay.choosePool(this.needs, this.queue);
    if (!queue || this.isOver) return;
    const left = this.queue;
    this.queue = queue;
    if (left && left !== queue) await relay.queue(left).remove(id);
    // Adding a job that is there changes nothing. It gets one try, because the breaker owns retries.
    const ticket: Ticket = { id, relay: relay.id, lockMs };
    await relay.queue(queue).add('hop', ticket, { jobId: id, attempts: 1, removeOnComplete: true, removeOnFail: true });
  }

  private async post(): Promise<void> {
    const { subtask, progress } = this.tracked;
    const { labels = [] } = subtask.plan;
    const journal = [...journalOf(subtask).readNew()];
    const packed = packJob(this.order, { subtask, progress, journal });
    if (!packed && labels.length > 0)
      throw new InputError(t`Its files come to more than ${MAX_CARRIED_BYTES} bytes, too much for a worker. Split it.`);
    if (!packed) return this.inbox.apply([{ kind: 'needs_board', number: 0 }]).then(() => this.finish());
    const { job, contents } = packed;
    this.needs = { labels, runsCommands: runsCommands(job.plan), skillDigest: job.skillDigest };
    this.notesInJob = journal.filter(({ type }) => type === 'steered').length;
    const key = KEYS.hop(this.id);
    const writing = this.relay.connection.redis.multi().hset(key, { ...contents, job: JSON.stringify(job) });
    const results = await writing.pexpire(key, 4 * this.relay.settings.lockMs).exec();
    for (const [error] of results ?? []) if (error) throw error;
  }

  /** True once the hop has ended. */
  private async take(inbox: Inbox): Promise<boolean> {
    const { redis } = this.relay.connection;
    const key = KEYS.items(inbox.cursor.job);
    for (;;) {
      const entries = await redis.xrange(key, `0-${inbox.cursor.item + 1}`, '+', 'COUNT', ITEMS_AT_ONCE);
      if (entries.length === 0) return false;
      const items = entries.map(([id, [, text]]) => {
        const item = /^0-\d{1,15}$/.test(id) && decode(itemSchema, text);
        if (item) return { ...item, number: Number(id.slice(2)) };
        throw new Fault('permanent', t`Its worker sent something that a hop may not. Check that it runs this release.`);
      });
      if (this.isOver || !(await inbox.apply(items)) || items.some(({ kind }) => kind === 'end')) return true;
      redis.xtrim(key, 'MINID', `0-${inbox.cursor.item + 1}`).catch(() => {});
      if (entries.length < ITEMS_AT_ONCE) return false;
    }
  }

  /** One answer serves all the slots that came together. */
  private answerGrants(): void {
    this.enqueue(async () => void (this.share.granted > this.grantedInAnswer && this.answer()));
  }

  private answer(): void {
    const { relay, tracked, inbox, lastCall, id, isStopping } = this;
    if (!lastCall) return;
    tracked.refresh();
    this.grantedInAnswer = this.share.granted;
    // Slots before spending: a call that ends between the two reads is then counted twice, and not missed.
    const heldElsewhere = this.share.granted > 0 ? this.slots.heldElsewhere() : 0;
    const total = relay.spent();
    const spent = { tokens: capped(total, 'tokens') - inbox.spent.tokens, cost: total.cost - inbox.spent.cost };
    const answer: RelayAnswer = {
      id,
      call: lastCall.call,
      spent,
      notes: tracked.progress.notes.slice(this.notesInJob),
      isStopping,
      granted: this.share.granted,
      heldElsewhere,
    };
    relay.connection.redis.publish(KEYS.channel(lastCall.worker), JSON.stringify(answer)).catch(() => {});
  }

  /** Items that were not applied stay, for the next hop. */
  private async withdraw(): Promise<void> {
    const unqueued = this.queue && !this.lastCall && this.relay.queue(this.queue).remove(this.id);
    await Promise.all([unqueued, this.relay.connection.redis.del(KEYS.hop(this.id))]);
  }

  private enqueue(work: () => Promise<void>): void {
    this.pending++;
    this.tail = this.tail
      .then(() => (this.isOver ? undefined : work()))
      .catch(this.finish)
      .finally(() => this.pending--);
  }
}
