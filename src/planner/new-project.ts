import { join } from 'node:path';
import { PROJECT_VERSION, type Project, projectNames, readProjects } from '../board/project.js';
import { idOfFile, type Planned } from '../board/subtask.js';
import { namesIn } from '../system/read.js';
import { languageOf, safeName, tidyNames } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import type { CheckedPlan } from './check-plan.js';
import { skillOf } from './check-subtask.js';
import { rateGoal } from './complexity.js';
import { placeInRepo } from './repo.js';
import { shortName } from './rule-split.js';

const DEFAULT_TIMEOUT_SECONDS = 1800;
const DEFAULT_HOP_CAP = 200;

/** Gives a checked plan its names, none of which is in use, and its defaults. It writes nothing. */
export function newProject(request: {
  workspace: Workspace;
  settings: Settings;
  checked: CheckedPlan;
  digest: string;
}): Project {
  const { workspace, settings, digest } = request;
  const { plan, folder, sources, output } = request.checked;
  const now = new Date();
  const date = [now.getFullYear(), now.getMonth() + 1, now.getDate()]
    .map((part) => String(part).padStart(2, '0'))
    .join('');
  const { projects } = readProjects(workspace);
  // Runs are ordered by this, so it never goes back with the clock.
  const createdAt = Math.max(now.getTime(), ...projects.slice(-1).map((last) => Date.parse(last.created_at) + 1));
  const planned = projects.flatMap((project) => project.subtasks);
  const freeId = namer([
    ...planned.map(({ id }) => id),
    ...namesIn(workspace.tasks).flatMap((file) => idOfFile(file) ?? []),
  ]);
  const freeKey = namer([
    ...planned.map((one) => one.session_key),
    ...namesIn(workspace.journals).map((file) => file.replace(/\.jsonl$/, '')),
  ]);
  const earlier = namesIn(workspace.journals).flatMap((file) => /^(.+)\.project\.jsonl$/.exec(file)?.[1] ?? []);
  const name = namer([...projectNames(workspace), ...earlier])(safeName(plan.project ?? shortName(plan.goal)), '');
  const ids = new Map(plan.subtasks.map((subtask) => [subtask.name, freeId(safeName(subtask.name), `_${date}`)]));

  const subtasks = plan.subtasks.map(
    (subtask, index): Planned => ({
      id: ids.get(subtask.name) as string,
      session_key: freeKey(`${name}-${safeName(subtask.name)}`, `-${date}`),
      ...subtask,
      skill: subtask.command ? undefined : skillOf(subtask),
      cwd: folder,
      repo: undefined,
      sources: sources[index] ?? [],
      depends_on: [...new Set(subtask.depends_on)].map((dependency) => ids.get(dependency) as string),
      resources: subtask.resources && tidyNames(subtask.resources),
      labels: subtask.labels && tidyNames(subtask.labels),
      weight: subtask.weight ?? 1,
      timeout_seconds: subtask.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS,
      acceptance: subtask.acceptance ?? [],
      delivery: subtask.delivery ?? false,
      grants: subtask.grants ?? [],
      budget: { hops: DEFAULT_HOP_CAP, ...subtask.budget },
      parents: [],
      task_digest: '',
    }),
  );
  const project: Project = {
    version: PROJECT_VERSION,
    name,
    goal: plan.goal,
    language: plan.language ?? languageOf(plan.goal),
    ...rateGoal(plan.goal, sources.flat().length),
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
    budget: { tokens: settings.budget.tokens, ...plan.budget },
    created_at: new Date(createdAt).toISOString(),
    subtasks,
  };
  const { repos } = request.checked;
  return repos ? placeInRepo(workspace, project, repos) : project;
}

/** Hands out `stem + ending`, or `stem-2 + ending` and so on. Some file systems ignore case, so this does too. */
function namer(names: string[]): (stem: string, ending: string) => string {
  const fold = (name: string): string => name.normalize().toLowerCase();
  const taken = new Set(names.map(fold));
  const lastSuffix = new Map<string, number>();
  return (stem, ending) => {
    let suffix = lastSuffix.get(stem) ?? 1;
    let name = stem + ending;
    while (taken.has(fold(name))) name = `${stem}-${++suffix}${ending}`;
    lastSuffix.set(stem, suffix);
    taken.add(fold(name));
    return name;
  };
}
