import * as z from 'zod';
import { FAULT_KINDS } from '../system/errors.js';
import { clocksField } from './clocks.js';

export const STATES = ['waiting', 'running', 'done', 'partial', 'blocked', 'need_user', 'closed'] as const;
export const TAGS = ['autopilot', 'done', 'partial', 'blocked', 'need_user'] as const;

/** Why a subtask stopped, in the cases where the reason decides how it can be resumed. */
export const causeSchema = z.enum([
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
  'outdated',
  'outage',
  'growth',
  'proposal',
  'flags',
]);

export const checkpointSchema = z.object({ completed: z.number(), total: z.number(), next: z.string() });

export const claimSchema = z.object({
  ...checkpointSchema.shape,
  tag: z.enum(TAGS),
  files: z.array(z.string()),
  proof: z.string().optional(),
  cause: causeSchema.optional(),
  /** When a question times out, and the subtask goes on without its answer. */
  wake_at: z.number().optional(),
});

/** A return tag as an agent gives it. */
export const agentReturnSchema = z.object({
  tag: z.enum(TAGS),
  next: z.string().optional(),
  files_written: z.array(z.string()).optional(),
  proof: z.string().optional(),
});

/** The subtask's revision when the supervisor decided. The decision is void if the subtask has moved on since. */
const revision = z.int().optional();

/** A result as its dependants had it. They run again if the next one differs. */
const builtOn = z.object({
  /** A digest. Empty if it is not known, so that any result differs. */
  data: z.string(),
  commit: z.string().optional(),
  /** A person asked for the change, so only a delivery asks before it runs again. */
  is_requested: z.boolean().optional(),
});
export type BuiltOn = z.infer<typeof builtOn>;

/** The records that the board folds into a subtask's progress. */
export const SUBTASK_EVENTS = {
  hop_start: () => ({
    revision,
    hop: z.int(),
    pid: z.int(),
    data_bytes: z.number(),
    /** The machine's steady clock, which stands still while it sleeps. */
    clock_ms: z.number().optional(),
    ...checkpointSchema.shape,
  }),
  /** The hop waits for a worker on another machine, and its time does not run until one has taken it. */
  hop_queued: () => ({ hop: z.int() }),
  hop_taken: () => ({
    hop: z.int(),
    worker: z.string(),
    job: z.string(),
    clock_ms: z.number(),
    data_bytes: z.number(),
  }),
  /** The subtask's hops cannot run on a worker. */
  needs_board: () => ({}),
  hop_slept: () => ({ hop: z.int(), ms: z.number() }),
  /** Time that the hop has spent waiting for model slots or for the server, which does not count against its time-out. */
  hop_waited: () => ({ hop: z.int(), ms: z.number().min(0) }),
  /** The subtask's calls wait for their server. With no `wait`, they no longer do. */
  server_wait: () => ({ wait: z.object({ kind: z.enum(['outage', 'rate']), text: z.string() }).optional() }),
  hop_stop: () => ({
    hop: z.int(),
    why: z.enum(['timeout', 'lingering', 'budget', 'person', 'no_worker']),
    clock_ms: z.number().optional(),
  }),
  hop_end: () => ({
    hop: z.int(),
    clock_ms: z.number().optional(),
    failure: z
      .object({
        kind: z.enum(FAULT_KINDS),
        message: z.string(),
        retry_after_ms: z.number().optional(),
        cause: causeSchema.optional(),
        /** For units that failed in a row: how many. */
        count: z.int().optional(),
      })
      .optional(),
  }),
  /** The subagent wants this project run, by subagents of its own. */
  proposed: () => ({ hop: z.int(), project: z.string(), outline: z.string() }),
  checkpoint: () => checkpointSchema.shape,
  return: () => ({ hop: z.int().optional(), ...claimSchema.shape }),
  /** One record holds all that a judgement changes, so that a crash cannot leave half of one. */
  verdict: () => ({
    revision,
    status_digest: z.string().optional(),
    state: z.enum(STATES).exclude(['running']),
    failures: z.int(),
    /** The failures that were a refused `done`. Progress does not reset these. */
    refusals: z.int(),
    reason: z.string().optional(),
    cause: causeSchema.optional(),
    /** The hop was stopped or lost, so `failures` are all of earlier hops. */
    is_interrupted: z.boolean().optional(),
    /** What the next hop is told. */
    feedback: z.string().optional(),
    /** The next hop does every unit afresh. */
    new_attempt: z.boolean().optional(),
    /** The next hop waits until then. */
    wake_at: z.number().optional(),
    clocks: clocksField(),
    claim: claimSchema.optional(),
    /** The claim could not be checked, and stands until it can. */
    keeps_claim: z.boolean().optional(),
    checkpoint: checkpointSchema.optional(),
  }),
  answered: () => ({ text: z.string() }),
  /** A person's yes to flagged work. Its claim is judged again, with no new hop. */
  flags_accepted: () => ({ keys: z.array(z.string()) }),
  /** Any other answer. The next attempt is told `feedback`. */
  flags_refused: () => ({ text: z.string(), feedback: z.string() }),
  skipped: () => ({ source: z.string() }),
  steered: () => ({ text: z.string() }),
  /** The hop has been handed the subtask's first `count` notes. */
  notes_read: () => ({ hop: z.int(), count: z.int() }),
  activity: () => ({
    hop: z.int(),
    text: z.string(),
    /** The run and the id of each step that has begun since the last such record, and is still going. */
    steps: z.array(z.tuple([z.string(), z.string()])).optional(),
    /** The text is a tool call of this agent program. */
    agent: z.string().optional(),
  }),
  /** An agent program was refused a permission. */
  agent_denied: () => ({ hop: z.int(), what: z.string() }),
  stopped: () => ({}),
  /** An automatic one, as after a sample, leaves the gaps as they are. */
  retried: () => ({ is_automatic: z.boolean().optional() }),
  /** What it was made from has changed: these sources or, with none, a dependency's data. */
  outdated: () => ({
    sources: z.array(z.string()).optional(),
    /** It has effects, so it waits for a person's retry. */
    asks: z.boolean().optional(),
    built_on: builtOn.optional(),
    /** It is a head, and what its members were made from has changed. */
    regrows: z.boolean().optional(),
  }),
  /** A person sends a done subtask back. Its data has been copied aside. */
  redo: () => ({ request: z.string(), built_on: builtOn }),
  /** The redo was closed, and the earlier data has been put back. */
  redo_dropped: () => ({}),
  /** A person has said yes to a subtask that a subagent proposed. */
  allowed: () => ({}),
  /** With `left_out`, its dependants go on: a person has `skipped` it or `declined` its proposal, or it is `withdrawn` as its rule no longer makes it. */
  closed: () => ({ reason: z.string(), left_out: z.enum(['skipped', 'declined', 'withdrawn']).optional() }),
  /** A rule would go beyond its bounds, with the members, sources or rounds of these keys. No answer allows those that are `refused`. */
  growth_asked: () => ({ keys: z.array(z.string()), refused: z.array(z.string()).optional() }),
  growth_decided: () => ({ keys: z.array(z.string()), is_allowed: z.boolean() }),
  model_call: () => ({
    /** A digest of the server's address. */
    server: z.string().optional(),
    model: z.string(),
    input: z.number(),
    output: z.number(),
    /** Parts of `input`. */
    cached_input: z.number().optional(),
    cache_write: z.number().optional(),
    /** A part of `output`. */
    thinking: z.number().optional(),
    /** Absent if the price is unknown. */
    cost: z.number().optional(),
    /** The tokens were counted from the text. */
    is_estimate: z.boolean().optional(),
    is_cost_estimate: z.boolean().optional(),
    /** The agent program that made the call, and the id by which it is counted only once. */
    agent: z.string().optional(),
    call_id: z.string().optional(),
    /** It is no call, but what the program says that its calls cost beyond our count. */
    is_correction: z.boolean().optional(),
    /** In a project's journal, the subtask that pays. Planning and aggregating have none. */
    subtask: z.string().optional(),
  }),
};

/** The other records of a subtask's work, apart from those of its skill's runs. */
export const WORK_RECORDS = {
  /** The size of a source's parts that the server accepted. */
  part_size: () => ({ tokens: z.number(), window: z.number() }),
  /** The server found this stretch of the unit with this recipe too long, and it is cut into parts of `tokens`. */
  part_split: () => ({ recipe: z.string(), from: z.int(), to: z.int(), tokens: z.number() }),
  unit_done: () => ({ run: z.string(), attempt: z.int(), ...agentReturnSchema.shape }),
  unit_stopped: () => ({ run: z.string(), ...agentReturnSchema.shape }),
  unit_failed: () => ({
    source: z.string(),
    /** Absent if it failed before a run began, as a source that cannot be read does. */
    run_id: z.string().optional(),
    reason: z.string(),
    tries: z.int(),
    /** It is now a gap. */
    is_final: z.boolean(),
    pages: z.array(z.int()).optional(),
    sheet: z.string().optional(),
    row: z.int().optional(),
  }),
  /** The reply did not fit the fields. `run_id` is of the piece's first run, and its next run is told why. */
  reply_refused: () => ({ run_id: z.string(), reason: z.string() }),
  /** The batch of rows whose first run this is has failed, and its halves run in its place. */
  batch_split: () => ({ run_id: z.string() }),
  /** This run is the reason why the hop ends. */
  unit_waiting: () => ({ run: z.string(), source: z.string().optional() }),
  /** The source's earlier failures no longer hold. */
  source_recovered: () => ({ source: z.string() }),
  /** With a `problem`, this picture is not tried again until a person retries. */
  picture_read: () => ({ source: z.string(), by: z.string(), picture: z.string(), problem: z.string().optional() }),
  /** What a table's reader is unsure of. It replaces the source's earlier notices. */
  source_noted: () => ({ source: z.string(), notices: z.array(z.string()) }),
  /** A call of a sample. `prompt` is our own estimate of its `input`, and `ms` leaves out its waits. */
  call_sampled: () => ({ prompt: z.number(), input: z.number(), output: z.number(), ms: z.number() }),
  /** The agent program's own session, which later hops go on in. With no `id`, they start a new one. */
  agent_session: () => ({ id: z.string().optional(), attempt: z.int(), is_resumed: z.boolean().optional() }),
  command_output: () => ({ stdout: z.string(), stderr: z.string() }),
  /** A worker's text was added to the data file, which now has this size. */
  data_received: () => ({ data_bytes: z.number() }),
  /** `digest` is of all that the reviewer was given. */
  review_passed: () => ({ digest: z.string() }),
  lesson: () => ({ text: z.string() }),
};
