import * as z from 'zod';

/** The records of a project's own journal, which also has every `model_call` of the project. */
export const PROJECT_RECORDS = {
  /** A decision from the host's conversation. It is later copied to memory. */
  note: () => ({ text: z.string() }),
  /** The user's request. It is too long to be copied to memory. */
  request: () => ({ text: z.string() }),
  notified: () => ({ keys: z.array(z.string()) }),
  aggregate_reply: () => ({
    request: z.string(),
    text: z.string(),
    is_cut_off: z.boolean(),
    model: z.string().optional(),
    /** The window that was assumed where the settings state none. */
    window: z.int().optional(),
    calls: z.array(z.object({ id: z.string(), name: z.string(), arguments: z.string() })).optional(),
  }),
  /** The synthesis as an output gave it, and the references that it cites. */
  synthesis_written: () => ({
    digest: z.string(),
    text: z.string(),
    model: z.string(),
    references: z.array(z.looseObject({ number: z.int(), source: z.string() })),
  }),
  /** A `repo.check`, in the worktree of `branch`. It `holds` if it passed, or failed only as it did on the base. */
  check_ran: () => ({
    command: z.string(),
    folder: z.string(),
    branch: z.string(),
    is_base: z.boolean(),
    holds: z.boolean(),
    problem: z.string().optional(),
    output: z.string().optional(),
    failures: z.object({ names: z.array(z.string()), digest: z.string() }).optional(),
  }),
  merge_passed: () => ({
    branch: z.string().optional(),
    /** The commit of the step's branch or, for the last step, of the integration branch. */
    tip: z.string(),
    commands: z.array(z.string()),
    on: z.string(),
  }),
  /** It has the `files` that conflict, or else the `command` that failed, with its `problem` and `output`. */
  merge_stopped: () => ({
    why: z.string(),
    branch: z.string().optional(),
    files: z.array(z.string()).optional(),
    command: z.string().optional(),
    problem: z.string().optional(),
    output: z.string().optional(),
  }),
  merge_waived: () => ({ command: z.string() }),
  merge_done: () => ({}),
  /** Subtasks were added or sent back after it. */
  merge_outdated: () => ({}),
};

/** The records of the journals that belong to the workspace, and outlive its projects. */
export const WORKSPACE_RECORDS = {
  file_written: () => ({
    file: z.string(),
    /** From the plan's folder. A file is known by this, so that the folder can be moved. */
    path: z.string(),
    /** The digest of the file's text. */
    digest: z.string(),
    /** The digest of the inputs that it was made from. */
    recipe: z.string(),
    no_reuse: z.boolean().optional(),
    source: z.string().optional(),
    /** The subtask's `write_to`. */
    pattern: z.string().optional(),
    subtask: z.string(),
  }),
  output_written: () => ({
    file: z.string(),
    digest: z.string(),
    /** Absent for a hand-written board. */
    project: z.string().optional(),
    /** The size of each data file that had something in it, by subtask id. */
    data: z.record(z.string(), z.number()),
  }),
  memory_begun: () => ({ key: z.string(), note: z.string(), line: z.string() }),
  memory_saved: () => ({ keys: z.array(z.string()) }),
  cron_ran: () => ({ id: z.string() }),
};
