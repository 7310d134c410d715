import * as z from 'zod';
import { Journal } from '../journal/journal.js';
import { FAULT_KINDS } from '../system/errors.js';
import { modelCallSchema } from './budget.js';
import { checkpointSchema, returnSchema } from './return-tag.js';
import { STATES } from './state.js';
import type { Subtask } from './subtask.js';

/** Why a line stopped, where that decides what moves it on. */
const causeSchema = z.enum([
  'breaker',
  'budget',
  'sample',
  'no_model',
  'sources',
  'source_down',
  'proof',
  'disk',
  'nesting',
  'stopped',
]);
export type Cause = z.infer<typeof causeSchema>;

/** The line has failed too many times in a row. */
export function isBreakerTrip(cause?: Cause | null): boolean {
  return cause === 'breaker' || cause === 'source_down';
}

/** Skipping a source would move the line on. */
export function isSourceGap(cause?: Cause | null): boolean {
  return cause === 'sources' || cause === 'source_down';
}

export const claimSchema = returnSchema.extend({
  cause: causeSchema.optional(),
  /** When a question times out, and the line goes on without its answer. */
  wake_at: z.number().optional(),
});
export type Claim = z.infer<typeof claimSchema>;

const failureSchema = z.object({
  kind: z.enum(FAULT_KINDS),
  message: z.string(),
  retry_after_ms: z.number().optional(),
  cause: causeSchema.optional(),
});
export type Failure = z.infer<typeof failureSchema>;

const stopSchema = z.enum(['timeout', 'lingering', 'budget', 'person', 'no_worker']);
export type StopReason = z.infer<typeof stopSchema>;

/** One record holds all that a judgement changes, so that a crash cannot leave half of one. */
const verdictSchema = z.object({
  state: z.enum(STATES).exclude(['running']),
  failures: z.int(),
  /** The failures that were a refused `done`. Progress does not reset these. */
  refusals: z.int(),
  reason: z.string().optional(),
  cause: causeSchema.optional(),
  /** What the next hop is told. */
  feedback: z.string().optional(),
  /** The next hop does every unit afresh. */
  new_attempt: z.boolean().optional(),
  /** The next hop waits until then. */
  wake_at: z.number().optional(),
  claim: claimSchema.optional(),
  /** The claim could not be checked, and stands until it can. */
  keeps_claim: z.boolean().optional(),
  checkpoint: checkpointSchema.optional(),
});
export type Verdict = z.infer<typeof verdictSchema>;

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** The line's revision when the supervisor decided. The decision is void if the line has moved on since. */
const revision = z.int().optional();

export const subtaskEventSchema = z.discriminatedUnion('type', [
  event('hop_start', {
    revision,
    hop: z.int(),
    pid: z.int(),
    data_bytes: z.number(),
    /** The machine's steady clock, which stands still while it sleeps. */
    clock_ms: z.number().optional(),
    ...checkpointSchema.shape,
  }),
  /** The hop waits for a worker on another machine, and its time does not run until one has taken it. */
  event('hop_queued', { hop: z.int() }),
  event('hop_taken', { hop: z.int(), worker: z.string(), clock_ms: z.number() }),
  /** The line's hops cannot run on a worker. */
  event('needs_board', {}),
  event('hop_slept', { hop: z.int(), ms: z.number() }),
  event('hop_stop', { hop: z.int(), why: stopSchema }),
  event('hop_end', { hop: z.int(), failure: failureSchema.optional() }),
  /** The subagent wants this project run, by subagents of its own. */
  event('proposed', { hop: z.int(), project: z.string(), outline: z.string() }),
  event('checkpoint', checkpointSchema.shape),
  event('return', { hop: z.int().optional(), ...claimSchema.shape }),
  event('verdict', { revision, status_digest: z.string().optional(), ...verdictSchema.shape }),
  event('answered', { text: z.string() }),
  event('skipped', { source: z.string() }),
  event('steered', { text: z.string() }),
  /** The hop has been handed the line's first `count` notes. */
  event('notes_read', { hop: z.int(), count: z.int() }),
  event('activity', { hop: z.int(), text: z.string() }),
  event('stopped', {}),
  event('retried', {}),
  event('closed', { reason: z.string() }),
  modelCallSchema,
]);
export type SubtaskEvent = z.infer<typeof subtaskEventSchema>;

export function journalOf(subtask: Subtask): Journal {
  return new Journal(subtask.workspace, subtask.sessionKey);
}

/** A journal reads its file's version before its first append. */
const appendedTo = new WeakMap<Subtask, Journal>();

export function recordEvent(subtask: Subtask, lineEvent: SubtaskEvent, options?: { sync: boolean }): void {
  const journal = appendedTo.get(subtask) ?? journalOf(subtask);
  appendedTo.set(subtask, journal);
  journal.append(lineEvent, options);
}
