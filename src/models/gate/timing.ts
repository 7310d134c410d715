import { steadyClock } from '../../system/clock.js';
import type { Ticket } from './admission.js';
import { isLimited, noteTold, toldIn } from './allowance.js';
import type { Timing } from './call-timer.js';
import type { GateFile } from './gate-file.js';
import { failuresOf } from './outcomes.js';

/** Calls that leave this close together may reach the server's queue in either order. */
const SAME_TIME_MS = 1000;
/** By a slow local model, until the server has shown its own speed. */
const TOKENS_READ_IN_A_STALL = 1000;
const MOST_RAISED = 10;

interface TimedCall {
  ticket: Ticket;
  tokens(): number;
  digest(): string;
  stallMs: number;
  /** Takes a stretch of time out of the limits of the step and the hop. */
  credit(from: number, to: number): void;
  /** Out of the hop's alone. */
  creditHop(from: number, to: number): void;
}

/** Times one call by what the server's other calls have shown, and tells them what this one shows. */
export function timingOf(file: GateFile, { ticket, tokens, digest, stallMs, credit, creditHop }: TimedCall): Timing {
  const { sentAt, totals, probe } = ticket;
  let queuedUntil = sentAt;
  return {
    silenceMs(stage) {
      const state = file.read();
      const { silence, failures } = state;
      if (probe === 'control') return Math.max(stallMs, Math.min(3 * (silence?.ms ?? 0), MOST_RAISED * stallMs));
      // A server that has never streamed may send nothing until its whole reply is ready.
      if (!silence && stage === 'sent') return Infinity;
      // A local model reads a long prompt in silence, and a model that thinks may need more time at each try.
      const { ms, tokens: seen } = silence ?? { ms: stallMs / 3, tokens: TOKENS_READ_IN_A_STALL };
      const likelyMs = 3 * ms * (stage === 'writing' ? 1 : Math.max(1, tokens() / seen));
      const tries = failures.length > 0 ? failuresOf(state, digest()) : 0;
      return Math.max(stallMs, Math.min(likelyMs, MOST_RAISED * stallMs)) * 2 ** Math.min(tries, 3);
    },
    queuedUntil(stage) {
      const { heard, reading } = file.read();
      for (const other of stage === 'sent' ? [heard, reading] : [heard]) {
        if (!other || other.sentAt >= sentAt + SAME_TIME_MS || other.at <= queuedUntil) continue;
        credit(queuedUntil, other.at);
        queuedUntil = other.at;
      }
      return queuedUntil;
    },
    onSilent: (since) => creditHop(since, steadyClock()),
    onReading() {
      const reading = { sentAt, at: steadyClock() };
      file.changeSoon((state) => Object.assign(state, { reading }));
    },
    onHeaders(headers) {
      const told = toldIn(headers);
      if (told || isLimited(file.read().allowance, {}))
        void file.change((state) => noteTold(state.allowance, told ?? {}, totals, steadyClock()));
    },
    onOutput() {
      const heard = { sentAt, at: steadyClock() };
      file.changeSoon((state) => Object.assign(state, { heard }));
    },
    onLongestSilence(ms) {
      if (ms <= (file.read().silence?.ms ?? -1)) return;
      const silence = { ms, tokens: tokens() };
      file.changeSoon((state) => Object.assign(state, { silence }));
    },
  };
}
