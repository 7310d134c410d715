import type { SubtaskView } from './board/view.js';
import { openWorkspace } from './housekeeping/relocation/relocate.js';
import { rescue } from './operations/hosts/rescue.js';
import { resume } from './operations/hosts/resume.js';
import { cleanupOnceApproved } from './operations/housekeeping/cleanup.js';
import { add } from './operations/tasks/add.js';
import { aggregate } from './operations/tasks/aggregate.js';
import { diff } from './operations/tasks/diff.js';
import { followUp } from './operations/tasks/followup.js';
import { answer, close, retry, skipSubtask } from './operations/tasks/intervene.js';
import { type Merge, merge } from './operations/tasks/merge.js';
import { plan as planProject } from './operations/tasks/plan.js';
import { query } from './operations/tasks/query.js';
import { redo } from './operations/tasks/redo.js';
import { retryAll } from './operations/tasks/retry-all.js';
import { spawnWithTools } from './operations/tasks/spawn-with-tools.js';
import { steer } from './operations/tasks/steer.js';
import { stop } from './operations/tasks/stop.js';
import { stopSubtask } from './operations/tasks/stop-subtask.js';
import { wait } from './operations/tasks/wait.js';
import { inLanguage } from './system/language.js';
import { status } from './views/status.js';
import { defaultWorkspace, expandHome, workspaceAt } from './workspace/paths.js';

// All that is exported here is promised for good. So these types are written out, and name nothing from inside.

/** A subtask as it stands. */
export interface Subtask {
  id: string;
  name: string;
  state: 'waiting' | 'running' | 'done' | 'partial' | 'blocked' | 'need_user' | 'closed';
  completed: number;
  total: number;
  /** Why it stopped or last failed, or the question that it asks. */
  problem?: string;
  /** Why it is closed, if its dependants go on without it. */
  leftOut?: 'skipped' | 'declined' | 'withdrawn';
  dataFile: string;
  /** It makes the members of a family, and has no data. `completed` and `total` count them. */
  isHead?: boolean;
  /** For a member: the id of its head. */
  family?: string;
}

export type BoardEvent = { type: 'subtask'; subtask: Subtask } | { type: 'notice'; text: string };

export interface Watching {
  signal?: AbortSignal;
  /** Gets every subtask at first, and again whenever it changes. It must not throw. */
  onEvent?(event: BoardEvent): void;
}

/** A function of yours that the subagents may call. It runs in your process. */
export interface Tool {
  name: string;
  description: string;
  /** A JSON Schema of the arguments. They come from a model, and are not checked against it. */
  parameters: Record<string, unknown>;
  /** Anything but a string is sent as JSON. If it throws, the subagent is told the message. */
  run(args: Record<string, unknown>, context: { signal: AbortSignal }): unknown;
}

type Budget = { tokens?: number; cost?: number; seconds?: number; hops?: number };
type Criterion = string | { min_items: number } | { contains: string } | { command: string[] };
type Repo = string | { path?: string; base?: string; setup?: string[]; check?: string[] };
/** Makes a goal in words a coding job, as `--repo`, `--check`, `--setup`, `--no-sandbox` and `--allow-host` do. */
type Code = { repo?: string; check?: string; setup?: string; sandbox?: boolean; hosts?: string[] };
/** What another subtask finds, and the bounds on it. */
type Findings = { from: string; max?: number; field?: string; within?: string[] };
type Grant = 'commands' | 'web';
type FieldType = 'string' | 'number' | 'integer' | 'boolean' | 'date';
type Choices = (string | number | boolean)[];
type Field = FieldType | Choices | { type?: FieldType; choices?: Choices; description?: string };
type Reference = {
  number: number;
  source: string;
  page?: number;
  slide?: number;
  sheet?: string;
  row?: number;
  section?: string;
  attachment?: string;
};

/** The fields of a plan file. */
export interface Plan {
  project?: string;
  goal: string;
  language?: 'zh' | 'en';
  output?: string;
  repo?: Repo;
  aggregate?: 'rank' | 'concat' | 'none';
  /** What the output opens with. */
  answer?: 'table' | 'counts' | 'text';
  merge_by_meaning?: boolean;
  aliases?: Record<string, string[]>;
  half_life_days?: number;
  relevance?: Record<string, number>;
  acceptance?: Criterion[];
  synthesis?: boolean | string;
  citations?: boolean;
  agent?: string;
  agent_args?: string[];
  budget?: Budget;
  subtasks: {
    name: string;
    goal: string;
    for_each?: Record<string, (string | number)[] | Findings>;
    skill?: string;
    input?: string;
    command?: string[];
    agent?: string;
    agent_args?: string[];
    sources?: (string | { source: string; mark?: string; raw?: boolean; encoding?: string; sheet?: string })[];
    /** Files that list sources, or the subtask that finds them. */
    sources_from?: string | Findings | (string | Findings)[];
    repeat?: { until: 'nothing_new' | 'nothing_found' | Criterion | Criterion[]; max: number };
    /** The subtasks whose items or records it checks against their sources, at one model call for each. */
    verify?: string | string[];
    repo?: Repo | false;
    /** Whether it can be done with its repository unchanged. Default: `required` if the goal asks for a change. */
    changes?: 'required' | 'optional';
    /** The goal asks for tests to be removed, skipped or rewritten, or for the check itself to change. */
    tests?: 'may_change';
    format?: string;
    /** With these, the subtask's data is a table of records. */
    fields?: Record<string, Field>;
    each?: 'source' | 'row';
    batch?: number;
    records?: 'one' | 'many';
    count_by?: string[];
    write_to?: string;
    resources?: string[];
    labels?: string[];
    depends_on?: string[];
    weight?: number;
    date?: string;
    timeout_seconds?: number;
    acceptance?: Criterion[];
    delivery?: boolean;
    grants?: (Grant | 'edit')[];
    model?: string;
    budget?: Budget;
  }[];
}

/** Bad input rejects with an error whose `name` is `InputError`. Work that goes wrong is a state of its subtask. */
export interface Board {
  /** Writes the board files, and starts nothing. The same request again gives its unfinished project, or reuses the last. */
  plan(
    options: (
      | ({ goal: string; sources?: string[]; encoding?: string } & Code)
      | { plan: Plan; folder?: string; tools?: Tool[] }
      | { file: string }
    ) &
      Watching & {
        project?: string;
        /** Reuse nothing from earlier runs of the plan. */
        fresh?: boolean;
      },
  ): Promise<{ project: string; outline: string }>;

  /** Supervises until every subtask has ended or waits on a person. An abort stops the subagents and keeps their work. */
  spawn(
    options: Watching & {
      project: string;
      /** Gets the plan as a question. It is not asked again once it has said yes. */
      approve(question: string): boolean | Promise<boolean>;
      tools?: Tool[];
      concurrency?: number;
      /** The most model calls in flight. Default: `model.parallel`. */
      parallel?: number;
      /** Return at once, and leave a supervisor in the background. */
      detach?: boolean;
      /** The URL of a Redis, whose workers then run the subagents. */
      redis?: string;
    },
  ): Promise<{
    outcome: 'supervised' | 'unapproved' | 'stopped' | 'detached';
    subtasks: Subtask[];
    /** With `repo.merge`, once the subtasks have ended: what `merge` would give. */
    merge?: Awaited<ReturnType<Board['merge']>>;
  }>;

  /** Until nothing is running, or a subtask comes to need a person. An abort ends only the wait. */
  wait(
    options: Watching & { project: string },
  ): Promise<{ outcome: 'idle' | 'needs_person' | 'running'; subtasks: Subtask[] }>;

  /** Without a project, the whole board. */
  status(options?: { project?: string }): Promise<{ subtasks: Subtask[] }>;

  /** Writes the output file. `items` are best first. */
  aggregate(
    options?: {
      project?: string;
      /** The subtasks that belong to no project. */
      handWritten?: boolean;
      out?: string;
      /** Whether a model sums up the results. Default: as the plan says. */
      synthesis?: boolean;
    } & Watching,
  ): Promise<{
    output: string;
    /** The files that hold what the output's format cannot. */
    beside: string[];
    complete: boolean;
    report: string;
    /** Each source that has no result, or only part of one. `source` is null for a subtask that has none. */
    gaps: { subtask: string; source: string | null; reason: string; pages?: number[]; sheet?: string; row?: number }[];
    synthesis?: string;
    /** With `verify`. `claims` are all but the supported, and the refuted are in nothing else here. */
    verification?: {
      counts: Record<'supported' | 'refuted' | 'unclear' | 'unchecked', number>;
      claims: {
        verdict: string;
        reason: string;
        claim: string;
        subtask: string;
        source: string | null;
        sheet?: string;
        row?: number;
        verifier: string;
      }[];
      /** The data files in which a verdict can be corrected. */
      files: string[];
    };
    /** Units that were taken from earlier runs. */
    reused: number;
    /** Those of `write_to`. Any state but the first two is a person's file, which was kept. */
    files: { file: string; subtask: string; state: 'written' | 'reused' | 'edited' | 'outdated' | 'foreign' }[];
    items: { name: string; count: number; score: number; sources: string[]; notes: string[]; references?: number[] }[];
    /** What the numbers in `items` and in the synthesis point to. */
    references: Reference[];
    /** By subtask with `fields`, its records: the input's columns, the fields and `_source`. */
    tables: Record<string, Record<string, unknown>[]>;
    /** Most frequent first. A null value is "not stated". */
    counts: {
      table: string;
      field: string;
      total: number;
      values: { value: string | number | boolean | null; count: number }[];
    }[];
  }>;

  /** Runs one SQLite SELECT over the results, with no model. Without `sql`, the rows list the tables' columns. */
  query(options?: {
    project?: string;
    sql?: string;
    /** The most rows. Default: 10,000. */
    limit?: number;
    /** Default: 10. */
    timeoutSeconds?: number;
    signal?: AbortSignal;
  }): Promise<{
    columns: string[];
    rows: Record<string, unknown>[];
    /** How many rows are left out. */
    more: number;
    complete: boolean;
    /** What the results lack, and where the query may not do what was meant. */
    notes: string[];
  }>;

  /** Has a model answer from the results. It reads no source again. */
  followup(options: Watching & { project?: string; question: string }): Promise<{
    answer: string;
    /** False if the results lack what the question needs. `next` then says what run would have it. */
    answered: boolean;
    next?: string;
    complete: boolean;
    references: Reference[];
    /** Those that the answer's numbers came from. */
    queries: { sql: string; columns: string[]; rows: unknown[][]; more?: number }[];
    report: string;
  }>;

  /** What a subtask has changed, committed or not. With a project's name, what its merged branch has. */
  diff(options: { id: string; stat?: boolean; paths?: string[] }): Promise<{
    branch: string;
    is_committed: boolean;
    files: { path: string; moved_from?: string; added: number; removed: number }[];
    /** How it weakens the tests or edits the check. */
    flags: { kind: string; path: string; examples: string[]; allowed_by?: 'goal' | 'person' }[];
    /** Work that git does not carry to the branch. */
    stranded: { kind: string; name: string }[];
    patch?: string;
    report: string;
  }>;

  /** Brings the subtasks' branches into `branch`. After `need_user`, mend the files in `worktree` and call it again. */
  merge(options?: Watching & { project?: string; waive?: boolean }): Promise<{
    state: 'done' | 'need_user' | 'waiting';
    branch: string;
    worktree: string;
    report: string;
  }>;

  /** Puts subtasks into a running or finished project. A running supervisor takes them up; otherwise call `spawn`. */
  add(
    options: ({ subtasks: Plan['subtasks']; folder?: string; tools?: Tool[] } | { file: string }) &
      Watching & { project?: string; approve(question: string): boolean | Promise<boolean> },
  ): Promise<{ project: string; outcome: 'added' | 'known' | 'unapproved' | 'proposed'; ids: string[] }>;
  /** Sends a done subtask back. Its earlier result stands until the new one is done. */
  redo(options: { id: string; text: string }): Promise<Subtask>;
  /** Lets a subtask's dependants go on without it. `retry` takes that back. */
  skip(options: { id: string }): Promise<Subtask>;

  answer(options: { id: string; text: string }): Promise<Subtask>;
  retry(options: { id: string }): Promise<Subtask>;
  /** Retries each subtask that is blocked or has gaps, and gives those. */
  retryAll(options?: { project?: string }): Promise<{ subtasks: Subtask[] }>;
  close(options: { id: string }): Promise<Subtask>;
  stop(options: { project: string }): Promise<void>;
  /** Stops one subtask and keeps its work. It is `partial` until `retry`. */
  stopSubtask(options: { id: string }): Promise<Subtask>;
  /** Gives a subagent a note that holds for the rest of its subtask. `reaches` says when it will see it. */
  steer(options: { id: string; text: string }): Promise<{ reaches: 'next_turn' | 'next_checkpoint' | 'next_hop' }>;

  /** Writes memory, and moves the board files that `approve` is shown to the trash if it says yes. */
  cleanup(options: {
    project?: string;
    handWritten?: boolean;
    approve(list: string): boolean | Promise<boolean>;
    /** Offer files under 72 hours old too. */
    recent?: boolean;
  }): Promise<{ trashed: string[]; report: string }>;

  /** Puts unfinished work on the board. It needs a goal and a next step, or a transcript. */
  rescue(
    options: Watching & {
      name: string;
      goal?: string;
      next?: string;
      notes?: string[];
      results?: string;
      transcript?: string;
      sources?: string[];
      grants?: (Grant | 'edit')[];
    } & Code,
  ): Promise<{ project: string }>;

  /** What an agent with no memory needs to go on. */
  resume(options?: { project?: string }): Promise<{ project?: string; brief: string }>;
}

/** It holds nothing open, so there is nothing to close. The default workspace is the command line's. */
export function openBoard(options: { workspace?: string } = {}): Board {
  const workspace = openWorkspace(options.workspace ? workspaceAt(expandHome(options.workspace)) : defaultWorkspace());
  return eachInOwnLanguage({
    async plan(request) {
      const lendsTools = 'tools' in request && Boolean(request.tools?.length);
      const { project, outline } = await planProject(workspace, { ...request, ...observer(request), lendsTools });
      return { project: project.name, outline };
    },
    async spawn({ project, approve, concurrency, parallel, detach, redis, ...request }) {
      const tools = request.tools?.map(lendable);
      // Untyped callers can hand back what the person typed, and "no" is truthy.
      const isApproved = async (question: string) => (await approve(question)) === true;
      const options = {
        project,
        approve: isApproved,
        concurrency,
        parallel,
        detach,
        redis,
        tools,
        ...observer(request),
      };
      const { outcome, views, merged } = await spawnWithTools(workspace, options);
      return { outcome, subtasks: views.map(subtaskOf), ...(merged && { merge: mergeResultOf(merged) }) };
    },
    async wait(request) {
      const { outcome, views } = await wait(workspace, { project: request.project, ...observer(request) });
      return { outcome, subtasks: views.map(subtaskOf) };
    },
    async status({ project } = {}) {
      return { subtasks: status(workspace, project).groups.flatMap(({ views }) => views.map(subtaskOf)) };
    },
    async aggregate({ project, handWritten, out, synthesis, ...request } = {}) {
      const result = await aggregate(workspace, { project, handWritten, out, synthesis, ...observer(request) });
      const { output, beside, complete, gaps, report, reused, files, items, references, tables, counts } = result;
      const shown = items.map(({ more_references, note_references, ...item }) => item);
      const found = {
        items: shown,
        tables,
        counts,
        references,
        synthesis: result.synthesis,
        verification: result.verification,
      };
      return { output, beside, complete, gaps, report, reused, files, ...found };
    },
    async query({ project, sql, limit, timeoutSeconds, signal } = {}) {
      const limits = { rows: limit, seconds: timeoutSeconds, signal };
      const { columns, rows, more, complete, notes } = await query(workspace, { project, sql, ...limits });
      return { columns, rows, more, complete, notes };
    },
    async followup({ project, question, ...request }) {
      const result = await followUp(workspace, { project, question, ...observer(request) });
      const { answer, answered, next, complete, references, queries, report } = result;
      return { answer, answered, next, complete, references, queries, report };
    },
    async diff({ id, stat, paths }) {
      const { branch, is_committed, files, flags, stranded, patch, report } = await diff(workspace, {
        id,
        stat,
        paths,
      });
      return { branch, is_committed, files, flags, stranded, patch, report };
    },
    async merge({ project, waive, ...request } = {}) {
      const { signal, onNotice: onProgress } = observer(request);
      return mergeResultOf(await merge(workspace, { project, waive, signal, onProgress }));
    },
    async add(request) {
      const lendsTools = 'tools' in request && Boolean(request.tools?.length);
      const approve = async (question: string) => (await request.approve(question)) === true;
      const { project, outcome, subtasks } = await add(workspace, {
        ...request,
        ...observer(request),
        approve,
        lendsTools,
      });
      return { project: project.name, outcome, ids: subtasks.map(({ id }) => id) };
    },
    redo: async ({ id, text }) => subtaskOf((await redo(workspace, id, text)).view),
    skip: async ({ id }) => subtaskOf((await skipSubtask(workspace, id)).view),
    answer: async ({ id, text }) => subtaskOf((await answer(workspace, id, text)).view),
    retry: async ({ id }) => subtaskOf((await retry(workspace, id)).view),
    retryAll: async ({ project } = {}) => ({ subtasks: (await retryAll(workspace, project)).retried.map(subtaskOf) }),
    close: async ({ id }) => subtaskOf((await close(workspace, id)).view),
    stop: async ({ project }) => void (await stop(workspace, project)),
    stopSubtask: async ({ id }) => subtaskOf((await stopSubtask(workspace, id)).view),
    steer: async ({ id, text }) => ({ reaches: (await steer(workspace, id, text)).reaches }),
    async cleanup({ project, handWritten, approve, recent }) {
      const { trashed, report } = await cleanupOnceApproved(workspace, { project, handWritten, approve, recent });
      return { trashed, report };
    },
    async rescue(request) {
      return { project: (await rescue(workspace, { ...request, ...observer(request) })).project.name };
    },
    async resume(request = {}) {
      const { project, brief } = resume(workspace, { project: request.project });
      return { project, brief };
    },
  });
}

/** A call takes up its project's language, which must not reach the caller's other calls. */
function eachInOwnLanguage(board: Board): Board {
  const scoped = Object.entries(board).map(([name, call]) => [
    name,
    (options: unknown) => inLanguage('en', () => call(options)),
  ]);
  return Object.fromEntries(scoped);
}

function subtaskOf({
  id,
  name,
  state,
  completed,
  total,
  problem,
  files,
  members,
  family,
  left_out,
}: SubtaskView): Subtask {
  const kin = { ...(members && { isHead: true }), ...(family && { family }), ...(left_out && { leftOut: left_out }) };
  return { id, name, state, completed, total, problem: problem ?? undefined, dataFile: files.data, ...kin };
}

/** The operations tell of a line whenever it may have changed, and an event is for when it has. */
function observer({ signal, onEvent }: Watching) {
  const told = new Map<string, string>();
  return {
    signal,
    onNotice: (text: string) => onEvent?.({ type: 'notice', text }),
    onSubtask(view: SubtaskView) {
      const subtask = subtaskOf(view);
      const seen = JSON.stringify(subtask);
      if (told.get(view.id) !== seen) onEvent?.({ type: 'subtask', subtask });
      told.set(view.id, seen);
    },
  };
}

function lendable(tool: Tool) {
  const { name, description, parameters } = tool;
  async function run(args: unknown, signal = new AbortController().signal): Promise<string> {
    const result = await tool.run(args as Record<string, unknown>, { signal });
    return typeof result === 'string' ? result : (JSON.stringify(result) ?? 'Done.');
  }
  return { name, description, parameters, run };
}

function mergeResultOf({ state, branch, worktree, report }: Merge): Awaited<ReturnType<Board['merge']>> {
  return { state, branch, worktree, report };
}
