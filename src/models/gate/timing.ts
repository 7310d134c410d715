import { steadyClock } from '../../system/clock.js';
import type { Ticket } from './admission.js';
import { noteTold, toldIn } from './allowance.js';
import type { Timing } from './call-timer.js';
import type { GateFile } from './gate-file.js';
import { failuresOf } from './outcomes.js';

/** Calls that leave this close together may reach the server's queue in either order. */
const SAME_TIME_MS = 1000;

interface TimedCall {
  ticket: Ticket;
  tokens(): number;
  digest(): string;
  stallMs: number;
  /** Takes a stretch of time out of the limits of the step and the hop. */
  credit(from: number, to: number): void;
}

/** Times one call by what the server's other calls have shown, and tells them what this one shows. */
export function timingOf(file: GateFile, { ticket, tokens, digest, stallMs, credit }: TimedCall): Timing {
  const { sentAt, totals, probe } = ticket;
  let queuedUntil = sentAt;
  return {
    silenceMs(hasBegun) {
      const state = file.read();
      const { silence, failures } = state;
      // A server that has never streamed may send nothing until its whole reply is ready.
      if (!silence && !hasBegun && probe !== 'control') return Infinity;
      // A local model reads a long prompt in silence, and a model that thinks may need more time at each try.
      const scale = silence && !hasBegun && probe !== 'control' ? Math.max(1, tokens() / silence.tokens) : 1;
      const tries = failures.length > 0 && probe !== 'control' ? failuresOf(state, digest()) : 0;
      return Math.max(stallMs, Math.min(3 * (silence?.ms ?? 0) * scale, 10 * stallMs)) * 2 ** Math.min(tries, 3);
    },
    queuedUntil() {
      const { heard } = file.read();
      if (!heard || heard.sentAt >= sentAt + SAME_TIME_MS || heard.at <= queuedUntil) return queuedUntil;
      credit(queuedUntil, heard.at);
      queuedUntil = heard.at;
      return queuedUntil;
    },
    onHeaders(headers) {
      const told = toldIn(headers);
      if (told) void file.change((state) => noteTold(state.allowance, told, totals, steadyClock()));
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
