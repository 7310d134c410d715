import * as z from 'zod';
import { MERGE_MODES, STEP_KINDS } from '../skills/step.js';
import { BLAMES, FAULT_KINDS } from '../system/errors.js';

const errorSchema = z.object({
  code: z.string(),
  message: z.string(),
  kind: z.enum(FAULT_KINDS),
  retryAfterMs: z.number().optional(),
  blame: z.enum(BLAMES).optional(),
  step: z.string().optional(),
});
export type RunError = z.infer<typeof errorSchema>;

const answersSchema = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));
export type Answers = z.infer<typeof answersSchema>;

const stepEnd = {
  step: z.string(),
  kind: z.enum(STEP_KINDS),
  ms: z.number(),
  /** Left out when it is 1. */
  attempts: z.int().optional(),
  /** For a fan-out's child: its place, and a digest of its item. */
  child: z.object({ of: z.string(), index: z.int(), item: z.string() }).optional(),
};

/** The engine's share of a journal. An output is written once, and other records point to it. */
export const runRecordSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('run_started'),
    skill: z.string(),
    digest: z.string(),
    input: z.string(),
    /** Each step's id and kind, in running order. */
    plan: z.array(z.tuple([z.string(), z.enum(STEP_KINDS)])),
  }),
  // Written before a step with a side effect, and only then.
  z.object({ type: z.literal('step_begun'), step: z.string() }),
  // A person's notes were added to the step's prompt.
  z.object({ type: z.literal('step_steered'), step: z.string() }),
  // What a form holds so far, and what was wrong with the last reply.
  z.object({
    type: z.literal('step_asked'),
    step: z.string(),
    given: answersSchema,
    suggested: answersSchema,
    problems: z.array(z.string()),
  }),
  // The step is not settled: its substitute runs now, or the run fails and the step is tried again on resuming.
  z.object({ type: z.literal('step_failed'), ...stepEnd, error: errorSchema }),
  // The step is settled, and never runs again.
  z.object({
    type: z.literal('step_finished'),
    ...stepEnd,
    status: z.enum(['completed', 'skipped', 'blocked', 'failed']),
    output: z.string().optional(),
    /** Its output is this substitute's. */
    mirrors: z.string().optional(),
    /** Its output is the last reply of the agent loop with this scope. */
    replyOf: z.string().optional(),
    /** Its output is that of its children, merged. */
    merged: z.object({ mode: z.enum(MERGE_MODES), count: z.int() }).optional(),
    /** The steps that its routes released. */
    chosen: z.array(z.string()).optional(),
    collected: answersSchema.optional(),
    error: errorSchema.optional(),
  }),
  z.object({
    type: z.literal('run_paused'),
    step: z.string(),
    question: z.string(),
    deadline: z.string().optional(),
    /** The question in parts, for whoever shows it as a form. The engine never reads it back. */
    form: z.unknown().optional(),
  }),
  z.object({ type: z.literal('run_answered'), step: z.string(), text: z.string() }),
  z.object({ type: z.literal('run_failed'), error: errorSchema, isStructured: z.boolean() }),
  z.object({
    type: z.literal('run_finished'),
    /** The step whose output is the final text. */
    from: z.string().optional(),
    summary: z.string().optional(),
    isStructured: z.boolean(),
  }),
]);

export type RunRecord = z.infer<typeof runRecordSchema>;
export type RecordOf<Type extends RunRecord['type']> = Extract<RunRecord, { type: Type }>;
