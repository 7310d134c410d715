import { join } from 'node:path';
import { PROJECT_VERSION, type Project, projectNames, readProjects } from '../board/project.js';
import { namesIn } from '../system/read.js';
import { languageOf, safeName } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import type { CheckedPlan } from './check-plan.js';
import { rateGoal } from './complexity.js';
import { namer, namesFor } from './names.js';
import { plannedOf, withRules } from './planned.js';
import { placeInRepo } from './repo.js';
import { shortName } from './rule-split.js';
import { sandboxOf } from './sandbox-key.js';

/** Gives a checked plan its names, none of which is in use, and its defaults. It writes nothing. */
export function newProject(request: {
  workspace: Workspace;
  settings: Settings;
  checked: CheckedPlan;
  digest: string;
}): Project {
  const { workspace, settings, digest } = request;
  const { plan, sources, output } = request.checked;
  const now = new Date();
  const { projects } = readProjects(workspace);
  // Runs are ordered by this, so it never goes back with the clock.
  const createdAt = Math.max(now.getTime(), ...projects.slice(-1).map((last) => Date.parse(last.created_at) + 1));
  const earlier = namesIn(workspace.journals).flatMap((file) => /^(.+)\.project\.jsonl$/.exec(file)?.[1] ?? []);
  const name = namer([...projectNames(workspace), ...earlier])(safeName(plan.project ?? shortName(plan.goal)), '');
  const subtasks = plannedOf(request.checked, namesFor(workspace, name, projects));
  const project: Project = {
    version: PROJECT_VERSION,
    name,
    goal: plan.goal,
    language: plan.language ?? languageOf(plan.goal),
    ...rateGoal(plan.goal, sources.flat().length),
    ...(plan.repo?.merge && { intent: 'coding' }),
    digest,
    source_check: request.checked.sourceCheck,
    output: output ?? join(workspace.outputs, `${name}.md`),
    aggregate: plan.aggregate ?? 'rank',
    answer: plan.answer,
    merge_by_meaning: plan.merge_by_meaning,
    aliases: plan.aliases,
    half_life_days: plan.half_life_days,
    relevance: plan.relevance,
    acceptance: plan.acceptance,
    synthesis: plan.synthesis,
    citations: plan.citations,
    defaults: { agent: plan.agent, agent_args: plan.agent_args },
    sandbox: sandboxOf(undefined, plan.sandbox, request.checked.folder),
    budget: { tokens: settings.budget.tokens, ...plan.budget },
    created_at: new Date(createdAt).toISOString(),
    subtasks,
  };
  const { repos } = request.checked;
  const placed = repos ? placeInRepo(workspace, project, repos) : project;
  return { ...placed, subtasks: withRules(placed.subtasks, request.checked) };
}
