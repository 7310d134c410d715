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
import { failuresOf, noteAnswer, noteAtFault, noteFailure, noteThrottle, outageOf } from './outcomes.js';
import { afterFailure, afterThrottle, isRefusedAlone, type Setback, wasOvertaken } from './suspicion.js';
import { timingOf } from './timing.js';
import type { Patience } from './trouble.js';
import { type ServerWait, WaitNotices } from './wait-notices.js';

const POLL_MS = 100;
/** A rate is measured by the count of calls, so the first are shared at once. Later, a few that are late matter little. */
const COUNTED_AT_ONCE = 32;
const CONTROL = {
  messages: [{ role: 'user', content: 'Reply with the word: ready' }],
  maxTokens: 16,
} satisfies ModelRequest;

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
  failed?: Setback;
  throttled?: Setback;
}

/** Paces the calls to one model on one server, and holds them while it is down. All the processes of a workspace share its state. */
export class Gate {
  private readonly file: GateFile;
  private readonly rules: Stated & Patience & { address: string };
  private readonly notices: WaitNotices;
  private readonly openedAt = steadyClock();
  private tickets = 0;
  private isProven = false;
  private lastOutputTokens = 0;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly options: GateOptions & {
      send: Send;
      beforeResend(): void;
      firstPauseMs: number;
      waits?: WaitClock;
    },
  ) {
    const { requests_per_minute, tokens_per_minute, outage_minutes } = endpoint.settings;
    const stated = { requests_per_minute, tokens_per_minute };
    const address = addressOf(endpoint);
    // Providers limit each account and model by itself, and one model may be down while another answers.
    const account = digestOf(JSON.stringify([address, endpoint.key, endpoint.model, stated])).slice(0, 8);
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
    for (let isFirst = true; ; isFirst = false) {
      const ticket = await this.turnOf(call);
      if (!isFirst) this.options.beforeResend();
      const isControl = ticket.probe === 'control';
      const sent = isControl ? { ...CONTROL, signal: request.signal } : request;
      const credit = (from: number, to: number): void => this.credit(call, from, to);
      const timing = timingOf(this.file, {
        ...call,
        ticket,
        credit,
        creditHop: (from, to) => this.hasAnswered() && this.credit({}, from, to),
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
      if (state.gaveUp && state.gaveUp.at > this.openedAt)
        throw outageOf(state.gaveUp, this.rules.address, (call.failed ?? call.throttled)?.fault);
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
    const { failed, throttled } = call;
    const isCounted = isLimited(state.allowance, this.rules);
    const size = { requests: 1, tokens: isCounted ? call.tokens() + this.lastOutputTokens : 0 };
    const standing = failed
      ? afterFailure(state, failed, this.rules)
      : throttled && afterThrottle(state, throttled, this.rules);
    if (standing === 'own') throw this.ownFault(call, (failed ?? (throttled as Setback)).fault);
    const isHeld = Boolean(state.trouble?.failedProbes) && this.hasAnswered();
    return { size, isHeld, mayBeOwn: !failed, needsControl: false, notBefore: 0, ...standing };
  }

  /** It no longer blames the server, so the request can end as a gap. */
  private ownFault(call: Call, fault: Fault): Fault {
    this.file.changeSoon((state) => noteAtFault(state, call.digest()));
    return new Fault(fault.kind, fault.message, { cause: fault });
  }

  /** Undefined if another process was quicker. While nothing limits the calls, no lock is taken. */
  private async ticketFor(seen: GateState, applicant: Applicant): Promise<Ticket | undefined> {
    const { rules, file } = this;
    if (this.tickets++ < COUNTED_AT_ONCE || seen.pace.limit || applicant.isHeld || isLimited(seen.allowance, rules)) {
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
    const digest = ticket.probe === 'control' ? undefined : call.digest();
    const { atFault, trouble } = file.read();
    const isKnown = digest !== undefined && atFault.includes(digest) && !trouble?.failedProbes;
    const at = steadyClock();
    const overtakenAfter = (last: Setback | undefined): number =>
      last ? last.overtaken + Number(wasOvertaken(file.read(), last)) : 0;
    if (fault instanceof Throttled) {
      if (isKnown) throw this.ownFault(call, fault);
      const last = call.throttled;
      const count = last && !wasOvertaken(file.read(), last) ? last.count + 1 : 1;
      // After a control that was refused too, the request itself goes again.
      const throttled = digest ? { fault, at, count, overtaken: overtakenAfter(last) } : last && { ...last, count: 0 };
      call.throttled = throttled;
      if (digest) call.failed = undefined;
      if (digest && throttled && isRefusedAlone(throttled)) return;
      return file.change((state) => noteThrottle(state, { ticket, fault, rules }, steadyClock()));
    }
    const isWaitedFor = this.hasAnswered() && !isKnown;
    const last = call.failed;
    const isNew = digest !== undefined && !(last && trouble && trouble.since <= last.at);
    const notedAt = await file.change((state) => {
      const now = steadyClock();
      noteFailure(state, { ticket, fault, rules, digest, isNew, isWaitedFor }, now);
      return now;
    });
    if (!isWaitedFor && digest) throw isKnown ? this.ownFault(call, fault) : fault;
    call.throttled = undefined;
    if (!digest) return;
    const count = Math.max(failuresOf(file.read(), digest), (last?.count ?? 0) + Number(!trouble?.isOutage));
    call.failed = { fault, at: notedAt, count, overtaken: overtakenAfter(last) };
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

  private credit({ request }: Partial<Call>, from: number, to: number): void {
    const offset = performance.now() - steadyClock();
    this.options.waits?.credit(from + offset, to + offset);
    creditTimeLimits(request?.signal, from + offset, to + offset);
  }
}

function once<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}
