import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { writeBoard } from '../board/write-board.js';
import { checkPlan, type Installed } from '../planner/check-plan.js';
import { estimateUse } from '../planner/estimate.js';
import { newProject } from '../planner/new-project.js';
import { renderOutline } from '../planner/outline.js';
import { type Plan, readPlanFile } from '../planner/plan-file.js';
import { replaceFile } from '../workspace/durable.js';
import { InputError } from '../workspace/errors.js';
import { expandHome, type Workspace } from '../workspace/paths.js';
import { digestOf } from '../workspace/text.js';
import { placeProject } from './place-project.js';
import { installedIn, type PlanRequest, type PlanResult, plan } from './plan.js';

const LABEL = 'The plan';

/** A program may also hand over a whole plan, with the fields of a plan file. */
export interface GivenRequest extends PlanRequest {
  plan?: unknown;
  /** Where the plan's relative paths start from. Default: the current folder. */
  folder?: string;
  /** The caller will lend tools, so a skill that names one that we lack is not at fault. */
  lendsTools?: boolean;
}

export async function planGiven(workspace: Workspace, request: GivenRequest): Promise<PlanResult> {
  if (request.plan === undefined) return plan(workspace, request);
  if (request.goal !== undefined || request.file !== undefined || request.sources?.length) {
    throw new InputError('A plan takes the place of a goal, its sources and a plan file. Give only one of them.');
  }
  const { project: name, language } = request;
  const written = parsePlan(workspace, request.plan);
  const given = { ...written, ...(name && { project: name }), ...(language && { language }) };
  const folder = resolve(expandHome(request.folder ?? '.'));
  const installed = installedIn(workspace);
  const { settings } = installed;
  const digest = digestOf(JSON.stringify([given, folder]));
  const placed = await placeProject(workspace, {
    digest,
    make() {
      const checked = checkPlan(
        { plan: given, folder, label: LABEL },
        request.lendsTools ? lenient(installed) : installed,
      );
      return newProject({ workspace, settings, checked, digest });
    },
    fill: (project) => writeBoard(workspace, project),
  });
  const estimate = estimateUse(placed.project.subtasks, installed);
  return { ...placed, outline: renderOutline(placed.project, estimate, Object.keys(settings.mcp_servers)) };
}

/** By way of a file, so that it means exactly what a plan file would. */
function parsePlan(workspace: Workspace, given: unknown): Plan {
  const file = join(workspace.run, `plan-${randomUUID()}.json`);
  replaceFile(file, JSON.stringify(given), 0o600);
  try {
    return readPlanFile(file).plan;
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.message.replace(file, LABEL)) : error;
  } finally {
    rmSync(file);
  }
}

/** The check leaves the names of tools alone when there is an MCP server, and lent tools are as unknowable. */
function lenient({ settings, catalog }: Installed): Installed {
  const lent = { args: [], env: {}, pass_env: [], timeout_seconds: 1 };
  return { catalog, settings: { ...settings, mcp_servers: { lent } } };
}
