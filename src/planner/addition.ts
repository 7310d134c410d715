import { dirname, resolve } from 'node:path';
import type { Project } from '../board/project.js';
import type { Planned } from '../board/subtask.js';
import { digestOf } from '../system/digest.js';
import { describeIssue, FOR_DESCRIBING } from '../system/documents.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { readText } from '../system/read.js';
import { parseYamlOfWords } from '../system/yaml.js';
import { expandHome, type Workspace } from '../workspace/paths.js';
import { type CheckedPlan, checkPlan, type Installed } from './check-plan.js';
import type { Names } from './names.js';
import { additionSchema, type LocatedPlan, MAX_PLAN_BYTES } from './plan-file.js';
import { plannedOf, withRules } from './planned.js';
import { placeInRepo, placeOfProject, placeSubtasks } from './repo.js';

/** A file, or its `subtasks` with the folder that their relative paths start from. */
export interface WrittenAddition {
  file?: string;
  subtasks?: unknown;
  folder?: string;
}

/** As a plan. Only the keys that are defaults for its subtasks are kept. */
export function readAddition({ file, subtasks, folder = '.' }: WrittenAddition, project: Project): LocatedPlan {
  if ((file === undefined) === (subtasks === undefined)) throw new InputError(t`Give either a file or subtasks.`);
  const path = file === undefined ? undefined : resolve(expandHome(file));
  const place = path
    ? { folder: dirname(path), label: path }
    : { folder: resolve(expandHome(folder)), label: t`The addition` };
  const written = path ? parseYamlOfWords(readText(path, MAX_PLAN_BYTES), path) : { subtasks };
  const parsed = additionSchema.safeParse(
    Array.isArray(written) ? { subtasks: written } : (written ?? {}),
    FOR_DESCRIBING,
  );
  if (!parsed.success)
    throw InputError.listing(t`${place.label} needs mending`, parsed.error.issues.flatMap(describeIssue));
  const { repo, sandbox, agent, agent_args } = parsed.data;
  return { ...place, plan: { goal: project.goal, repo, sandbox, agent, agent_args, subtasks: parsed.data.subtasks } };
}

/** The same whenever this is added again, and by the same subagent if one asks. */
export function digestOfAddition(
  { plan: { subtasks, repo, sandbox, agent, agent_args }, folder }: LocatedPlan,
  by?: string,
): string {
  return digestOf(
    JSON.stringify([subtasks, repo, agent, agent_args, by ?? folder, ...(sandbox === undefined ? [] : [sandbox])]),
  );
}

export function checkAddition(located: LocatedPlan, project: Project, installed: Installed): CheckedPlan {
  // With `sources_from`, the name that the plan gave stands for the head, and not for its member of that name.
  const aliases = project.subtasks.flatMap((head) =>
    head.rule && !head.rule.variable && head.rule.from.length > 0 ? { ...head, name: head.rule.template.name } : [],
  );
  const checked = checkPlan({ ...located, existing: [...project.subtasks, ...aliases] }, installed);
  const [own, wanted] = [project.repo, checked.repos?.whole];
  if (own && wanted && (own.root !== wanted.root || own.base !== wanted.base)) {
    throw new InputError(
      t`${located.label}: repo: ${project.name} works on ${own.root} at ${own.base}, and a project has one repository and one base. Leave it out.`,
    );
  }
  return checked;
}

/** The project as it would be with only the new subtasks. It writes nothing. */
export function placeAddition(workspace: Workspace, project: Project, checked: CheckedPlan, names: Names): Project {
  const { repos, sourceCheck } = checked;
  const parents = project.subtasks[0]?.parents ?? [];
  const planned = plannedOf(checked, names).map((task): Planned => ({ ...task, parents }));
  const bare = { ...project, subtasks: [], acceptance: undefined, synthesis: undefined, forecast: undefined };
  const kept = project.repo && { ...project.repo, merge: project.repo.merge || repos?.merge };
  const repo = repos && (kept ?? placeInRepo(workspace, bare, repos).repo);
  const placed =
    repos && repo ? placeSubtasks(planned, repos.subtasks, placeOfProject(workspace, repo), project.subtasks) : planned;
  return { ...bare, repo, source_check: sourceCheck, subtasks: withRules(placed, checked) };
}
