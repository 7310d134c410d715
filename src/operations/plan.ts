import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { ModelCall } from '../board/budget.js';
import { type Project, projectJournal, readProjects, writeProject } from '../board/project.js';
import { writeBoard } from '../board/write-board.js';
import { savedPreferences } from '../housekeeping/memory.js';
import { connectModel, hasModel, NO_MODEL } from '../models/connect.js';
import { withNetworkRetries } from '../models/patient.js';
import { checkPlan, type Installed } from '../planner/check-plan.js';
import { writeDraft } from '../planner/draft.js';
import { estimateUse } from '../planner/estimate.js';
import { newProject } from '../planner/new-project.js';
import { renderOutline } from '../planner/outline.js';
import { type LocatedPlan, readPlanFile } from '../planner/plan-file.js';
import { planGoal } from '../planner/planner.js';
import { loadCatalog } from '../skills/catalog.js';
import { metered } from '../subagent/meter.js';
import { InputError } from '../workspace/errors.js';
import { Lease } from '../workspace/lease.js';
import type { Workspace } from '../workspace/paths.js';
import { loadSettings } from '../workspace/settings.js';
import { digestOf, type Language } from '../workspace/text.js';

/** A goal in words, or a plan file. */
export interface PlanRequest {
  goal?: string;
  file?: string;
  sources?: string[];
  project?: string;
  language?: Language;
  /** Takes the planner's place, for a goal in words. */
  split?(): Promise<LocatedPlan>;
  signal?: AbortSignal;
  onNotice?(text: string): void;
}

export interface PlanResult {
  project: Project;
  /** The same request had been planned before and has not finished, so this is that project. */
  isResumed: boolean;
  outline: string;
}

/** Checks, rates and splits a request, and writes its project and board files. It starts nothing. */
export async function plan(workspace: Workspace, request: PlanRequest): Promise<PlanResult> {
  const installed = installedIn(workspace);
  const written = writtenPlan(request);
  const { goal, sources = [], project: name, language } = request;
  const asked = written
    ? [written.plan, written.folder]
    : [goal, sources, name, language, sources.length > 0 && process.cwd()];
  const digest = digestOf(JSON.stringify(asked));
  const unfinished = (): Project | undefined =>
    readProjects(workspace).projects.findLast((project) => project.digest === digest && !project.finished_at);

  const planAnew = async (): Promise<{ project: Project; isResumed: boolean }> => {
    const calls: ModelCall[] = [];
    const checked = checkPlan(written ?? (await planFromWords(workspace, request, installed, calls)), installed);
    return Lease.on(workspace, 'planner', 'names').during(() => {
      const rival = unfinished();
      if (rival) return { project: rival, isResumed: true };
      const project = newProject({ workspace, settings: installed.settings, checked, digest });
      mkdirSync(dirname(project.output), { recursive: true });
      // The project file goes first: with it, a plan that was cut short can be finished.
      writeProject(workspace, project);
      for (const call of calls) projectJournal(workspace, project.name).append(call);
      return { project, isResumed: false };
    });
  };
  const earlier = unfinished();
  const found = earlier ? { project: earlier, isResumed: true } : await planAnew();
  const project = await finishWriting(workspace, found.project);

  const estimate = estimateUse(project.subtasks, installed);
  const lacksModel =
    estimate.calls > 0 && !hasModel(installed.settings) && !project.subtasks.some(({ model }) => model);
  if (lacksModel) request.onNotice?.(`This plan needs a model to run. ${NO_MODEL}`);
  return {
    project,
    isResumed: found.isResumed,
    outline: renderOutline(project, estimate, Object.keys(installed.settings.mcp_servers)),
  };
}

/** Writes the plan to a file for a person to correct, and nothing to the board. */
export async function draftPlan(workspace: Workspace, request: PlanRequest, file: string): Promise<string> {
  const installed = installedIn(workspace);
  return writeDraft(
    checkPlan(writtenPlan(request) ?? (await planFromWords(workspace, request, installed, [])), installed),
    file,
  );
}

export function installedIn(workspace: Workspace): Installed {
  const settings = loadSettings(workspace);
  return { settings, catalog: loadCatalog(workspace, settings) };
}

export async function finishWriting(workspace: Workspace, project: Project): Promise<Project> {
  return project.written_at ? project : writeBoard(workspace, project);
}

function writtenPlan({ file, goal, sources = [], project, language }: PlanRequest): LocatedPlan | undefined {
  if (file === undefined) return undefined;
  if (goal !== undefined || sources.length > 0) {
    throw new InputError(
      '--file takes the place of a goal and of --source. Put them in the plan file, or leave --file out.',
    );
  }
  const located = readPlanFile(file);
  return { ...located, plan: { ...located.plan, ...(project && { project }), ...(language && { language }) } };
}

async function planFromWords(
  workspace: Workspace,
  request: PlanRequest,
  installed: Installed,
  calls: ModelCall[],
): Promise<LocatedPlan> {
  if (request.split) return request.split();
  const { settings } = installed;
  const model = hasModel(settings)
    ? withNetworkRetries(
        metered(connectModel(settings), settings, (call) => calls.push(call)),
        settings.breaker,
        request.onNotice,
      )
    : undefined;
  const { goal = '', sources = [] } = request;
  const preferences = model && savedPreferences(workspace);
  const located = await planGoal({ ...request, goal, sources, preferences, folder: process.cwd(), model }, installed);
  // Someone who asks about sources in words wants an answer, and not only a table.
  return model && sources.length > 0 ? { ...located, plan: { ...located.plan, synthesis: true } } : located;
}
