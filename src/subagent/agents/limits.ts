import { setTimeout } from 'node:timers/promises';
import { waitNamedIn } from '../../models/waits.js';
import { t } from '../../system/language.js';
import type { Settings } from '../../workspace/settings.js';
import type { Assignment } from '../assignment.js';
import { beginWait } from './server-wait.js';

const LIMIT = /\b429\b|(usage|rate)[ _]limit|too many requests|hit your [\w -]*limit|limit reached|resource_exhausted/i;
const NEEDS_CREDIT = /insufficient_quota|credit balance|billing/i;
const LONGEST_GUESS_MS = 15 * 60_000;
/** A timer stands still while the machine sleeps, and the limit's clock does not. */
const LONGEST_TIMER_MS = 10_000;

export function isLimit(message: string): boolean {
  return LIMIT.test(message) && !NEEDS_CREDIT.test(message);
}

/** Waits out the usage limits and rate limits that an agent program ends on. */
export class Limits {
  private guesses = 0;
  private waitedMs = 0;

  constructor(
    private readonly assignment: Assignment,
    private readonly settings: Settings,
  ) {}

  /** Its server has answered. */
  reset(): void {
    this.guesses = this.waitedMs = 0;
  }

  /** False, at once, if the limit names no end and has lasted for longer than an outage may. */
  async waitOut(message: string, resetsAt = 0): Promise<boolean> {
    const { breaker, model } = this.settings;
    const now = Date.now();
    let until = resetsAt;
    if (until <= now) {
      if (this.waitedMs >= model.outage_minutes * 60_000) return false;
      const guess = Math.min(
        Math.max(breaker.network_wait_seconds * 1000, 100) * 2 ** this.guesses++,
        LONGEST_GUESS_MS,
      );
      until = now + (waitNamedIn(message) || guess);
      this.waitedMs += until - now;
    }
    const end = beginWait(this.assignment, t`It waits until ${new Date(until).toLocaleString('sv-SE')}: ${message}`);
    while (Date.now() < until) await setTimeout(Math.min(until - Date.now(), LONGEST_TIMER_MS));
    end();
    return true;
  }
}
