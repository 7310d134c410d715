import * as z from 'zod';
import { BLAMES, FAULT_KINDS } from '../system/errors.js';
import { clocksField } from './clocks.js';
import { GRANTS } from './grants.js';

export const STEP_KINDS = [
  'agent',
  'llm_classify',
  'llm_chat',
  'tool_call',
  'skill_exec',
  'user_input',
  'fan_out',
] as const;
export const MERGE_MODES = ['concat', 'json_array', 'first', 'last'] as const;

const runError = () =>
  z.object({
    code: z.string(),
    message: z.string(),
    kind: z.enum(FAULT_KINDS),
    retryAfterMs: z.number().optional(),
    blame: z.enum(BLAMES).optional(),
    step: z.string().optional(),
  });
export type RunError = z.infer<ReturnType<typeof runError>>;

const answers = () => z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));
export type Answers = z.infer<ReturnType<typeof answers>>;

const stepEnd = () => ({
  step: z.string(),
  kind: z.enum(STEP_KINDS),
  ms: z.number(),
  /** Left out when it is 1. */
  attempts: z.int().optional(),
  /** For a fan-out's child: its place, and a digest of its item. */
  child: z.object({ of: z.string(), index: z.int(), item: z.string() }).optional(),
});

/** The records that the engine folds into a run's state. An output is written once, and other records point to it. */
export const RUN_RECORDS = {
  run_started: () => ({
    skill: z.string(),
    digest: z.string(),
    input: z.string(),
    /** What a subtask's run reads. For a part after the first, `offset` is its first character. */
    source: z.string().optional(),
    offset: z.int().optional(),
    /** For a batch of a table, its first and last row. */
    rows: z.object({ sheet: z.string().optional(), first: z.int(), last: z.int() }).optional(),
    /** Each step's id and kind, in running order. */
    plan: z.array(z.tuple([z.string(), z.enum(STEP_KINDS)])),
  }),
  /** Written only before a step that has a side effect. */
  step_begun: () => ({ step: z.string() }),
  /** A person's notes were added to the step's prompt. */
  step_steered: () => ({ step: z.string() }),
  /** What a form holds so far, and what was wrong with the last reply. */
  step_asked: () => ({
    step: z.string(),
    given: answers(),
    suggested: answers(),
    problems: z.array(z.string()),
    /** The optional fields that are to have no value, whatever their default. */
    cleared: z.array(z.string()).optional(),
  }),
  /** The step is not settled: its substitute runs now, or the run fails and the step is tried again on resuming. */
  step_failed: () => ({ ...stepEnd(), error: runError() }),
  /** The step is settled, and never runs again. */
  step_finished: () => ({
    ...stepEnd(),
    status: z.enum(['completed', 'skipped', 'blocked', 'failed']),
    output: z.string().optional(),
    /** The substitute step whose output it uses. */
    mirrors: z.string().optional(),
    /** Its output is the last reply of the agent loop with this scope. */
    replyOf: z.string().optional(),
    /** Its output is that of its children, merged. */
    merged: z.object({ mode: z.enum(MERGE_MODES), count: z.int() }).optional(),
    /** The steps that its routes released. */
    chosen: z.array(z.string()).optional(),
    collected: answers().optional(),
    error: runError().optional(),
  }),
  run_paused: () => ({
    step: z.string(),
    question: z.string(),
    deadline: z.string().optional(),
    clocks: clocksField(),
    /** The question in parts, for whoever shows it as a form. The engine never reads it back. */
    form: z.unknown().optional(),
  }),
  run_answered: () => ({ step: z.string(), text: z.string() }),
  run_failed: () => ({ error: runError(), isStructured: z.boolean() }),
  run_finished: () => ({
    /** The step whose output is the final text. */
    from: z.string().optional(),
    summary: z.string().optional(),
    /** Follows the final text: which sections it lacks, or why there is none. */
    note: z.string().optional(),
    isStructured: z.boolean(),
  }),
};

const clippedText = () =>
  z.object({
    text: z.string(),
    /** Set when `text` is only the head: the file that has all of it, and its length in characters. */
    whole: z.object({ file: z.string(), length: z.number() }).optional(),
  });
export type ClippedText = z.infer<ReturnType<typeof clippedText>>;

/** Tells one agent loop's records from others in the same run. */
const scope = z.string().optional();

/** The records of an agent loop. Each holds only what is new, so the journal grows linearly. */
export const AGENT_RECORDS = {
  agent_turn: () => ({
    scope,
    text: z.string(),
    calls: z.array(
      z.object({ id: z.string(), name: z.string(), arguments: z.string(), extra: z.unknown().optional() }),
    ),
    reasoning: z.string().optional(),
    replay: z.object({ writer: z.string(), sealed: z.string().optional(), tokens: z.number().optional() }).optional(),
    isCutOff: z.boolean(),
    /** The server's token count for this request minus our estimate. Usually negative. */
    drift: z.number(),
    /** How many results from earlier contexts this one opened with. */
    carried: z.number(),
  }),
  /** The result of the next unanswered call of the latest turn. */
  agent_tool: () => ({
    scope,
    ...clippedText().shape,
    tool: z.string(),
    /** `returned`: the tool ended the hop, and the context with it. */
    outcome: z.enum(['ok', 'saved', 'failed', 'returned']),
    /** Digests of the call, and of the call with its whole result. */
    callKey: z.string(),
    resultKey: z.string(),
    /** A digest of the files in a worktree that the call changed, as it left them. */
    wrote: z.string().optional(),
  }),
  /** The server refused a request as too long, so `tokens` is trusted in place of the `configured` window. */
  agent_window: () => ({ scope, tokens: z.number(), configured: z.number() }),
  /** A person's note joins the conversation here. */
  agent_steered: () => ({ scope, text: z.string() }),
  /** The agent's last chance to save and to write a note begins. */
  agent_closing: () => ({ scope }),
  agent_hand_over: () => ({ scope, note: clippedText().optional() }),
  /** A limit stopped the loop. The counts restart, on the assumption that the user changes something first. */
  agent_stopped: () => ({ scope, reason: z.enum(['failing_call', 'turns', 'too_long']) }),
};

/** The records of a session outside the board: one of `skills run`, or one request to `ask`. */
export const SESSION_RECORDS = {
  /** The sources and grants that the user gave. They still apply if the run is resumed from another folder. */
  run_access: () => ({ cwd: z.string(), sources: z.array(z.string()), grants: z.array(z.enum(GRANTS)) }),
  ask_event: () => ({ event: z.string(), details: z.record(z.string(), z.unknown()) }),
  /** `key` is a digest of the messages that it answers. */
  ask_reply: () => ({ key: z.string(), text: z.string(), isCutOff: z.boolean() }),
  ask_planned: () => ({ project: z.string() }),
  ask_question: () => ({ question: z.string() }),
  ask_delivered: () => ({}),
};
