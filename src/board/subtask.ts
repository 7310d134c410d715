import { join } from 'node:path';
import * as z from 'zod';
import { placementSchema } from '../repo/placement.js';
import { fieldsSchema } from '../results/fields.js';
import { sandboxSchema } from '../sandbox/sandbox.js';
import { onDisk } from '../system/read.js';
import type { Language } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { budgetSchema } from './budget.js';

export const FILE_SUFFIXES = { task: '_任务.md', status: '_状态.md', data: '_数据.md' } as const;
export type BoardFiles = Record<keyof typeof FILE_SUFFIXES, string>;

/** A string is judged by the reviewer. The others are checked exactly. */
export const criterionSchema = z.union([
  z.string().min(1),
  z.strictObject({ min_items: z.int().min(0) }),
  z.strictObject({ contains: z.string().min(1) }),
  z.strictObject({ command: z.array(z.string()).min(1) }),
]);
export type Criterion = z.infer<typeof criterionSchema>;

export function isCommand(criterion: Criterion): criterion is { command: string[] } {
  return typeof criterion === 'object' && 'command' in criterion;
}

export function commandsIn(criteria: Criterion[] = []): string[][] {
  return criteria.filter(isCommand).map(({ command }) => command);
}

const sourceSchema = z.object({
  /** An absolute path or a URL. */
  location: z.string(),
  /** Text that the source must hold, to show that it is the one that was meant. */
  mark: z.string().optional(),
  /** Keep HTML as markup. */
  raw: z.boolean().optional(),
  /** For text that is not UTF-8. */
  encoding: z.string().optional(),
  /** The one sheet of a workbook to read. */
  sheet: z.string().optional(),
  /** Of a table that is read by row, when it was planned. */
  rows: z.int().optional(),
  /** For the estimate, of a file whose size says little: its text, and its pictures that have yet to be read. */
  tokens: z.int().optional(),
  pictures: z.int().optional(),
  /** Under `write_to`, the real path of this unit's file. */
  target: z.string().optional(),
  /** A subagent found this URL, so it may not lead to a private address. */
  public_only: z.boolean().optional(),
  /** Where it and its plan were before either moved. Digests are made of these, so that a move costs nothing. */
  planned_as: z.object({ location: z.string(), cwd: z.string() }).optional(),
});
export type Source = z.infer<typeof sourceSchema>;

export function asPlanned(
  { location, planned_as }: Pick<Source, 'location' | 'planned_as'>,
  cwd: string,
): { location: string; cwd: string } {
  return planned_as ?? { location, cwd };
}

/** A unit's key as it was before any move. `position` is its source's, from 1. */
export function firstKeyOf({ sources }: Task, { key, position = 0 }: { key: string; position?: number }): string {
  return sources[position - 1]?.planned_as?.location ?? key;
}

/** What progress is counted in: the rows of each table that is read by row, and one for any other source. */
export function sizeOfWork(sources: Source[]): number {
  return sources.reduce((sum, { rows = 1 }) => sum + rows, 0);
}

/** What a subtask is to do. It is the task file's front matter, and never changes. */
export const taskSchema = z.object({
  id: z.string().regex(/^[^/\\]+$/),
  name: z.string(),
  session_key: z.string().regex(/^[^/\\]+$/),
  goal: z.string(),
  skill: z.string().optional(),
  input: z.string().optional(),
  command: z.array(z.string()).optional(),
  /** The preset that `command` came from, which says how to read what it prints. */
  agent: z.string().optional(),
  /** Where commands run: the plan file's folder, or one in the subtask's worktree. */
  cwd: z.string(),
  repo: placementSchema.optional(),
  /** Whether it can be done with its repository unchanged. Absent, the goal's words decide. */
  changes: z.enum(['required', 'optional']).optional(),
  /** The goal asks for tests to be removed, skipped or rewritten, or for the check itself to change. */
  tests: z.literal('may_change').optional(),
  sources: z.array(sourceSchema),
  format: z.string().optional(),
  /** With these, its data is records and not items. */
  fields: fieldsSchema.optional(),
  /** What one record, or one call's share of the work, is about. Default: a source. */
  each: z.enum(['source', 'row']).optional(),
  /** Rows to a call. */
  batch: z.int().min(1).optional(),
  /** For each source or row. Default: one. */
  records: z.enum(['one', 'many']).optional(),
  /** The fields or columns whose values are counted in the output. */
  count_by: z.array(z.string()).optional(),
  /** The ids of the subtasks whose claims it checks. Its data is then verdicts. */
  verify: z.array(z.string()).optional(),
  /** Its values of a `for_each`. */
  variables: z.record(z.string(), z.string()).optional(),
  /** For a subtask that is repeated: which round it is, and what was still wrong after the one before. */
  round: z.object({ number: z.int(), of: z.int(), unmet: z.string().optional() }).optional(),
  /** The template of its files' paths, with the folder made absolute. */
  write_to: z.string().optional(),
  /** The file of a subtask that has no sources. */
  target: z.string().optional(),
  /** Absent means unknown, and the unknown ones run one at a time. */
  resources: z.array(z.string()).optional(),
  /** How many of its units may run at once. `true` is the project's limit. */
  parallel: z.union([z.int().min(1), z.boolean()]).optional(),
  /** What a worker must have to be given it. */
  labels: z.array(z.string()).optional(),
  /** Subtask ids. */
  depends_on: z.array(z.string()),
  timeout_seconds: z.number(),
  acceptance: z.array(criterionSchema),
  delivery: z.boolean(),
  grants: z.array(z.string()),
  sandbox: sandboxSchema.optional(),
  model: z.string().optional(),
});
export type Task = z.infer<typeof taskSchema>;

export function runsCommands({ command, grants }: Task): boolean {
  return command !== undefined || grants.includes('commands');
}

/** A task with what the project file knows besides. */
const fixedSchema = taskSchema.extend({
  weight: z.number(),
  /** Of its sources, for time decay. */
  date: z.iso.date().optional(),
  budget: budgetSchema,
  /** For a subagent's subagent: the subtask that asked for it, then that one's parent. */
  parents: z
    .array(z.object({ id: z.string(), project: z.string(), session_key: z.string(), resources: z.array(z.string()) }))
    .default([]),
  /** The same subtask in earlier runs of the plan, oldest first. Without this key nothing is reused, not even a file. */
  reuse_from: z.array(z.object({ id: z.string(), session_key: z.string() })).optional(),
  task_digest: z.string(),
});

/** How subtasks are made from what others find, and the bounds that the user approved. */
const ruleSchema = z.object({
  /** What each member is. With a `variable`, its texts are templates. */
  template: fixedSchema,
  /** The template's sources, as they were written. */
  sources: z.array(sourceSchema),
  /** The subtasks whose findings it takes. Without any, it only repeats the template. */
  from: z.array(z.string()),
  /** With it, each finding makes a member. Without, the findings are one member's sources. */
  variable: z.string().optional(),
  /** The part of a finding that is its value. */
  field: z.string().optional(),
  /** The other variables of its `for_each`. */
  lists: z.record(z.string(), z.array(z.string())).optional(),
  /** The most members or sources in one round. */
  max: z.int(),
  /** The folders and URLs that findings may name. */
  within: z.array(z.string()),
  repeat: z
    .object({ until: z.union([z.enum(['nothing_new', 'nothing_found']), z.array(criterionSchema)]), max: z.int() })
    .optional(),
  /** The projects whose members' results may be reused, oldest first. Without this key nothing is. */
  earlier_runs: z.array(z.string()).optional(),
});
export type Rule = z.infer<typeof ruleSchema>;

export const plannedSchema = fixedSchema.extend({
  /** It is the head of a family: it runs no hop, makes its `members`, and is done when they are. */
  rule: ruleSchema.optional(),
  members: z.array(z.string()).optional(),
  /** The subtasks that were added to mend a conflict between the branches that it starts from. */
  menders: z.array(z.string()).optional(),
  /** For a member. `key` is the same whenever the rule would make this one again. */
  family: z.object({ head: z.string(), key: z.string(), round: z.int(), is_check: z.boolean().optional() }).optional(),
  /** It was added by hand. The digest is of what was written, so that the same again adds nothing. */
  added: z.string().optional(),
  /** The subtask whose subagent proposed it, and all that a person is asked. It runs only after their yes. */
  proposed: z.object({ by: z.string(), question: z.string() }).optional(),
});
export type Planned = z.infer<typeof plannedSchema>;

/** Enough to find a subtask's files and write to them. */
export interface Subtask {
  workspace: Workspace;
  id: string;
  name: string;
  sessionKey: string;
  language: Language;
  files: BoardFiles;
  /** Absent for a subtask written by hand. */
  project?: string;
  plan?: Planned;
  /** The ids of the claims that do not count, for a reader that follows the verdicts. */
  refuted?: ReadonlySet<string>;
}

export type PlannedSubtask = Subtask & { project: string; plan: Planned };

export function filesOf(workspace: Workspace, id: string): BoardFiles {
  const path = (suffix: string): string => onDisk(join(workspace.tasks, id + suffix));
  return { task: path(FILE_SUFFIXES.task), status: path(FILE_SUFFIXES.status), data: path(FILE_SUFFIXES.data) };
}

/** While a redo is open, the copy of the data that this attempt left. */
export function earlierDataFile({ files }: Pick<Subtask, 'files'>, attempt: number): string {
  return files.data.replace(/\.md$/i, `.attempt-${attempt}.md`);
}

/** Where the files that a subtask writes go, unless it says otherwise. */
export function outputFolder({ workspace, id }: Pick<Subtask, 'workspace' | 'id'>): string {
  return join(workspace.outputs, id);
}

/** What a subtask's hops leave for each other. It holds no results. */
export function scratchFolder({ workspace, id }: Pick<Subtask, 'workspace' | 'id'>): string {
  return join(workspace.run, 'scratch', id);
}

/** The id in the name of a board file. */
export function idOfFile(fileName: string): string | undefined {
  const suffix = Object.values(FILE_SUFFIXES).find((known) => fileName.toLowerCase().endsWith(known));
  return suffix && !fileName.startsWith('.') ? fileName.slice(0, -suffix.length) : undefined;
}

/** Ours end in `_YYYYMMDD`. People also write `_2026-04-26` and `_2026年4月26日`. */
export function splitId(id: string): { name: string; date: string } {
  const [, name = id, date = ''] = /^(.+?)_(\d{8}|\d{4}[-._年]\d{1,2}[-._月]\d{1,2}日?)$/.exec(id) ?? [];
  return { name, date };
}
