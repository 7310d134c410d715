import { setTimeout as sleep } from 'node:timers/promises';
import type { Journal } from '../../journal/journal.js';
import { steadyClock } from '../../system/clock.js';
import { digestOf } from '../../system/digest.js';
import { Fault } from '../../system/errors.js';
import { safeName } from '../../system/text.js';
import { creditTimeLimits, outsideTimeLimits, type WaitClock } from '../../system/time-limit.js';
import { ANY_SERVER, addressOf, type Endpoint, serverIdOf } from '../endpoint.js';
import { type ModelReply, type ModelRequest, Throttled } from '../model.js';
import { estimateRequest } from '../tokens.js';
import { type Applicant, admit, dueAt, type Ticket } from './admission.js';
import { correctTokens, isLimited, type Stated } from './allowance.js';
import { type Send, timed } from './call-timer.js';
import { GateFile, type GateState } from './gate-file.js';
import { failuresOf, noteAnswer, noteFailure, noteThrottle, Outage } from './outcomes.js';
import { timingOf } from './timing.js';
import { type Patience, pauseAfter } from './trouble.js';
import { type ServerWait, WaitNotices } from './wait-notices.js';

const POLL_MS = 100;
const CONTROL = {
  messages: [{ role: 'user', content: 'Reply with the word: ready' }],
  maxTokens: 16,
} satisfies ModelRequest;
/** How often a request may fail while the server answers others. It depends on whether the server took the blame. */
const TRIES = { unexplained: 2, ofServer: 10 };
/** A request that has failed this often is no longer used as a probe. */
const SUSPECT_AFTER = { unexplained: 2, ofServer: 3 };

export interface GateOptions {
  /** The workspace's `run` folder. */
  run: string;
  /** The journal of the project's calls, which shows whether the server has answered it. The gate reads it as its own. */
  accounts?: Journal;
  onWait?(wait: ServerWait | undefined): void;
}

/** One request, over all its tries. */
interface Call {
  request: ModelRequest;
  tokens(): number;
  digest(): string;
  failed?: { fault: Fault; at: number; count: number };
}

/** Paces the calls to one server, and holds them while it is down. All the processes of a workspace share its state. */
export class Gate {
  private readonly file: GateFile;
  private readonly rules: Stated & Patience & { address: string };
  private readonly notices: WaitNotices;
  private readonly openedAt = steadyClock();
  private isProven = false;
  private lastOutputTokens = 0;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly options: GateOptions & { send: Send; firstPauseMs: number; waits?: WaitClock },
  ) {
    const { requests_per_minute, tokens_per_minute, outage_minutes } = endpoint.settings;
    const stated = { requests_per_minute, tokens_per_minute };
    const address = addressOf(endpoint);
    // Another key is another account, with limits of its own.
    const account = digestOf(JSON.stringify([address, endpoint.key, stated])).slice(0, 8);
    this.file = new GateFile(options.run, `${safeName(new URL(address).host)}-${account}`);
    this.rules = { ...stated, address, firstPauseMs: options.firstPauseMs, outageMs: outage_minutes * 60_000 };
    this.notices = new WaitNotices(this.rules, (wait) => options.onWait?.(wait));
  }

  /** Throws an `Outage`, a fault of the request itself, or any fault of a server that has never answered. */
  async pass(request: ModelRequest): Promise<ModelReply> {
    const call: Call = {
      request,
      tokens: once(() => estimateRequest(request)),
      digest: once(() => digestOf(JSON.stringify(request.messages)).slice(0, 12)),
    };
    for (;;) {
      const ticket = await this.turnOf(call);
      const isControl = ticket.probe === 'control';
      const sent = isControl ? { ...CONTROL, signal: request.signal } : request;
      const credit = (from: number, to: number): void => this.credit(call, from, to);
      const timing = timingOf(this.file, {
        ...call,
        ticket,
        credit,
        stallMs: this.endpoint.settings.stall_seconds * 1000,
      });
      try {
        const sending = timed(this.options.send, sent, this.endpoint, timing);
        const reply = await (ticket.probe ? this.waiting(call, sending) : sending);
        await this.onAnswer(call, ticket, reply);
        if (!isControl) return reply;
      } catch (error) {
        if (!(error instanceof Fault) || request.signal?.aborted) throw error;
        // The time of a call that came to nothing was the server's.
        if (error.kind === 'network' && this.hasAnswered()) credit(ticket.sentAt, steadyClock());
        if (error.kind === 'network') await this.onFailure(call, ticket, error);
        else await this.onAnswer(call, ticket);
        if (error.kind !== 'network' && !isControl) throw error;
      }
    }
  }

  private async turnOf(call: Call): Promise<Ticket> {
    const askedAt = steadyClock();
    for (;;) {
      call.request.signal?.throwIfAborted();
      const state = this.file.read();
      if (state.gaveUp && state.gaveUp.at > this.openedAt) throw new Outage(state.gaveUp.message);
      const applicant = this.applicantOf(call, state);
      const due = dueAt(state, applicant);
      if (due <= steadyClock()) {
        const ticket = await this.ticketFor(state, applicant);
        if (ticket) return ticket;
      } else {
        this.notices.onWaiting(state, { isHeld: applicant.isHeld, waitMs: due - askedAt });
        // The random part lets processes take turns.
        await this.waiting(call, sleep(Math.min(POLL_MS, due - steadyClock()) + 2 * Math.random()));
      }
    }
  }

  /** Throws the request's own fault, once the server has shown that it answers others. */
  private applicantOf(call: Call, state: GateState): Applicant {
    const { trouble, outageEndedAt = 0 } = state;
    const isCounted = isLimited(state.allowance, this.rules);
    const size = { requests: 1, tokens: isCounted ? call.tokens() + this.lastOutputTokens : 0 };
    if (!call.failed)
      return { size, isHeld: Boolean(trouble?.failedProbes) && this.hasAnswered(), isSuspect: false, notBefore: 0 };
    const { fault, at, count } = call.failed;
    const wasOutage = outageEndedAt >= at;
    const blame = wasOutage || fault.blame === 'server' ? 'ofServer' : 'unexplained';
    const isHeld = trouble !== undefined && (trouble.since <= at || trouble.failedProbes > 0);
    if (!isHeld && count >= TRIES[blame]) throw new Fault(fault.kind, fault.message, { cause: fault });
    const pauseMs = fault.retryAfterMs ?? (wasOutage ? 0 : pauseAfter(count, this.rules));
    return { size, isHeld, isSuspect: count >= SUSPECT_AFTER[blame], notBefore: at + pauseMs };
  }

  /** Undefined if another process was quicker. While nothing limits the calls, no lock is taken. */
  private async ticketFor(seen: GateState, applicant: Applicant): Promise<Ticket | undefined> {
    const { rules, file } = this;
    if (seen.pace.limit || applicant.isHeld || isLimited(seen.allowance, rules)) {
      return file.change((state) =>
        dueAt(state, applicant) <= steadyClock() ? admit(state, applicant, rules, steadyClock()) : undefined,
      );
    }
    const now = steadyClock();
    let ticket: Ticket | undefined;
    file.changeSoon((state) => {
      const admitted = admit(state, applicant, rules, now);
      ticket ??= admitted;
    });
    return ticket;
  }

  /** Without a reply, the server has refused the request itself, which shows that it is up. */
  private async onAnswer(call: Call, { sentAt, size, probe }: Ticket, reply?: ModelReply): Promise<void> {
    const { rules, file } = this;
    const { trouble, failures } = file.read();
    const isOwn = reply !== undefined && probe !== 'control';
    const answer = { sentAt, at: steadyClock(), digest: isOwn && failures.length > 0 ? call.digest() : undefined };
    const change = (state: GateState): void => {
      noteAnswer(state, answer);
      if (reply && size.tokens)
        correctTokens(state.allowance, reply.usage.input + reply.usage.output - size.tokens, rules);
    };
    this.isProven ||= reply !== undefined;
    if (isOwn) this.lastOutputTokens = reply.usage.output;
    if (trouble) await file.change(change);
    else file.changeSoon(change);
    this.notices.onAnswer(file.read());
  }

  private async onFailure(call: Call, ticket: Ticket, fault: Fault): Promise<void> {
    const { rules, file } = this;
    if (fault instanceof Throttled)
      return file.change((state) => noteThrottle(state, { ticket, fault, rules }, steadyClock()));
    const isWaitedFor = this.hasAnswered();
    const digest = ticket.probe === 'control' ? undefined : call.digest();
    const at = await file.change((state) => {
      const now = steadyClock();
      noteFailure(state, { ticket, fault, rules, digest, isWaitedFor }, now);
      return now;
    });
    if (!isWaitedFor) throw fault;
    if (digest)
      call.failed = { fault, at, count: Math.max(failuresOf(file.read(), digest), (call.failed?.count ?? 0) + 1) };
  }

  private hasAnswered(): boolean {
    const server = serverIdOf(this.endpoint);
    for (const record of (!this.isProven && this.options.accounts?.readNew()) || []) {
      if (record.type !== 'model_call') continue;
      // The first release did not record the server.
      this.isProven ||= record.server
        ? [server, ANY_SERVER].includes(record.server)
        : record.model === this.endpoint.model;
    }
    return this.isProven;
  }

  private waiting<Result>({ request }: Call, wait: Promise<Result>): Promise<Result> {
    return outsideTimeLimits(request.signal, this.options.waits?.during(wait) ?? wait);
  }

  private credit({ request }: Call, from: number, to: number): void {
    const offset = performance.now() - steadyClock();
    this.options.waits?.credit(from + offset, to + offset);
    creditTimeLimits(request.signal, from + offset, to + offset);
  }
}

function once<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}
