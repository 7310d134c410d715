import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { Journal } from '../journal/journal.js';
import { integrationSchema } from '../repo/placement.js';
import { sandboxSchema } from '../sandbox/sandbox.js';
import { checkShape } from '../system/documents.js';
import { replaceFile } from '../system/durable.js';
import { fromNewerRelease, InputError, messageOf } from '../system/errors.js';
import { t } from '../system/language.js';
import { Lease } from '../system/lease.js';
import { namesIn, onDisk, readText } from '../system/read.js';
import { LANGUAGES } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { budgetSchema } from './budget.js';
import { keptSchema } from './data-file.js';
import { lastReportSchema } from './last-report.js';
import { restSchema } from './rest.js';
import { criterionSchema, filesOf, type Planned, type PlannedSubtask, plannedSchema } from './subtask.js';

export const PROJECT_VERSION = 1;
export const ANSWERS = ['table', 'counts', 'text'] as const;
const MAX_PROJECT_BYTES = 256 * 1024 * 1024;

/** How items merge and score, besides their subtasks' weights. */
const rankingSchema = z.object({
  /** Other names for an item, by the name to show. */
  aliases: z.record(z.string(), z.array(z.string())).optional(),
  half_life_days: z.number().optional(),
  /** A factor for each keyword. */
  relevance: z.record(z.string(), z.number()).optional(),
});
export type Ranking = z.infer<typeof rankingSchema>;

/** What earlier runs save this one, in units, as it looked when it was planned. */
const forecastSchema = z.object({
  reused: z.int(),
  to_run: z.int(),
  /** Whether these have changed is known only when their turn comes. */
  to_check: z.int(),
  kept: z.array(z.object({ file: z.string(), state: keptSchema })),
  /** With the files that were made from each, and are still there. */
  deleted: z.array(z.object({ source: z.string(), files: z.array(z.string()) })),
  estimate: z.object({
    calls: z.number(),
    tokens: z.number(),
    cost: z.number().optional(),
    unpriced_calls: z.number().optional(),
  }),
});
export type Forecast = z.infer<typeof forecastSchema>;

const remarkSchema = z.object({ source: z.string(), reason: z.string(), more: z.int().optional() });

/** What opening the sources showed when it was planned. */
const sourceCheckSchema = z.object({
  unreadable: z.int(),
  partly_read: z.int(),
  /** The first reason for each of the first of those sources, and how many more it has. */
  gaps: z.array(remarkSchema),
  /** What is read as it is written, though it could mean two things. */
  notices: z.array(remarkSchema),
  /** Scanned pages and pictures that have yet to be read. */
  pictures: z.int(),
  /** There was no time for these. */
  unopened: z.int(),
});
export type SourceCheck = z.infer<typeof sourceCheckSchema>;

const projectSchema = z.object({
  version: z.literal(PROJECT_VERSION),
  name: z.string().regex(/^[^/\\]+$/),
  goal: z.string(),
  language: z.enum(LANGUAGES),
  intent: z.string(),
  complexity: z.int(),
  /** Of the request, so that asking for the same again resumes this project. */
  digest: z.string(),
  /** The same for every run of one plan, however it is edited between them. */
  series: z.string().optional(),
  /** It reuses nothing. */
  fresh: z.boolean().optional(),
  /** The last finished run, whose synthesis and reviews may be reused. */
  follows: z.string().optional(),
  /** The plan that a model made from a goal in words. */
  split: z.unknown().optional(),
  forecast: forecastSchema.optional(),
  source_check: sourceCheckSchema.optional(),
  /** Files that were edited again each time that they had been read. They are not read again. */
  changing_sources: z.array(z.string()).optional(),
  output: z.string(),
  aggregate: z.enum(['rank', 'concat', 'none']),
  /** What the output opens with. */
  answer: z.enum(ANSWERS).optional(),
  /** Whether a model says which names mean the same thing. */
  merge_by_meaning: z.boolean().optional(),
  ...rankingSchema.shape,
  /** Of the results as a whole. */
  acceptance: z.array(criterionSchema).optional(),
  /** Whether a model sums up the results, or how it is to. */
  synthesis: z.union([z.boolean(), z.string()]).optional(),
  /** Whether the output has references and flags. Default: if it ranks. */
  citations: z.boolean().optional(),
  repo: integrationSchema.optional(),
  /** The plan's own, for subtasks that are added later. */
  defaults: z.object({ agent: z.string().optional(), agent_args: z.array(z.string()).optional() }).optional(),
  /** The plan's own, for its acceptance commands and for subtasks that are added later. */
  sandbox: sandboxSchema.optional(),
  budget: budgetSchema,
  /** The Redis whose workers its latest spawn used, without the password. */
  redis: z.string().optional(),
  /** The limits that its latest spawn was given. */
  concurrency: z.int().min(1).optional(),
  parallel: z.int().min(1).optional(),
  sample: z.int().min(1).optional(),
  rest: restSchema.optional(),
  created_at: z.iso.datetime(),
  /** Every subtask's three files have been written. */
  written_at: z.iso.datetime().optional(),
  /** Subtasks that joined later, and whose files may still be missing. */
  unwritten: z.array(z.string()).optional(),
  approved_at: z.iso.datetime().optional(),
  stop_requested_at: z.iso.datetime().optional(),
  /** A person has stopped it since its latest spawn. If it is absent, any request to stop counts. */
  is_stopped: z.boolean().optional(),
  /** Every subtask has ended and the output has been written. */
  finished_at: z.iso.datetime().optional(),
  /** `tasks run` has yet to print its report. Until it has, the same command resumes this project. */
  owes_report: z.boolean().optional(),
  /** Its supervisor writes the output, as nobody stays to do so. */
  writes_output: z.boolean().optional(),
  /** Where the output last went, which `--out` or a file in the way may have changed. */
  written_output: z.string().optional(),
  last_report: lastReportSchema.optional(),
  /** A clean-up was approved, so board files may be missing on purpose. */
  cleaned_at: z.iso.datetime().optional(),
  subtasks: z.array(plannedSchema),
});
export type Project = z.infer<typeof projectSchema>;

export function projectFile(workspace: Workspace, name: string): string {
  return onDisk(join(workspace.projects, `${name}.json`));
}

export function projectNames(workspace: Workspace): string[] {
  const files = namesIn(workspace.projects).filter((file) => file.endsWith('.json') && !file.startsWith('.'));
  return files.map((file) => file.slice(0, -'.json'.length));
}

export type SubtaskFilter = (subtask: { id: string; name: string }) => boolean;

/** With `only`, it holds no subtasks but those, and the thousands beside them are not checked. */
export function readProject(workspace: Workspace, name: string, only?: SubtaskFilter): Project {
  const file = projectFile(workspace, name);
  const text = readText(file, MAX_PROJECT_BYTES);
  let stored: { version?: unknown; subtasks?: unknown } | null;
  try {
    stored = JSON.parse(text);
  } catch (error) {
    throw new InputError(t`${file}: is not valid JSON (${messageOf(error)}). Undo the last edit to it.`);
  }
  if (Number(stored?.version) > PROJECT_VERSION) throw fromNewerRelease(file);
  if (only && Array.isArray(stored?.subtasks))
    stored.subtasks = stored.subtasks.filter((one) => only({ id: String(one?.id), name: String(one?.name) }));
  return checkShape(projectSchema, stored, file);
}

/** Oldest first. A broken file hides only its own project. */
export function readProjects(workspace: Workspace, only?: SubtaskFilter): { projects: Project[]; problems: string[] } {
  const projects: Project[] = [];
  const problems: string[] = [];
  for (const name of projectNames(workspace)) {
    try {
      projects.push(readProject(workspace, name, only));
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  return { projects: projects.sort((a, b) => a.created_at.localeCompare(b.created_at)), problems };
}

export function writeProject(workspace: Workspace, project: Project): void {
  replaceFile(projectFile(workspace, project.name), `${JSON.stringify(project, null, 2)}\n`);
}

/** `change` gets the project as it is on disk now, so that two writers lose nothing of each other's. */
export function updateProject(
  workspace: Workspace,
  name: string,
  change: (project: Project) => void,
): Promise<Project> {
  return Lease.on(workspace, 'project', name).briefly(projectFile(workspace, name), () => {
    const project = readProject(workspace, name);
    change(project);
    writeProject(workspace, project);
    return project;
  });
}

export function subtasksOf(workspace: Workspace, project: Project): PlannedSubtask[] {
  return project.subtasks.map((plan) => subtaskOf(workspace, project, plan));
}

export function subtaskOf(
  workspace: Workspace,
  project: Pick<Project, 'name' | 'language'>,
  plan: Planned,
): PlannedSubtask {
  const { id, name, session_key: sessionKey } = plan;
  return {
    workspace,
    id,
    name,
    sessionKey,
    language: project.language,
    files: filesOf(workspace, id),
    project: project.name,
    plan,
  };
}

/** Cleaned up to its last board file. Putting one back from the trash puts the project back on the board. */
export function isCleared(workspace: Workspace, project: Project): boolean {
  const isGone = ({ id }: Planned): boolean => !Object.values(filesOf(workspace, id)).some((file) => existsSync(file));
  return project.cleaned_at !== undefined && project.subtasks.every(isGone);
}

export function isStopped(project: Project): boolean {
  return project.is_stopped ?? project.stop_requested_at !== undefined;
}

/** What belongs to no single subtask: the model calls of all of them. */
export function projectJournal(workspace: Workspace, name: string): Journal {
  return new Journal(workspace, `${name}.project`);
}

/** The subtask whose subagent asked for this project. */
export function parentOf(project: Project): string | undefined {
  return project.subtasks[0]?.parents[0]?.id;
}
