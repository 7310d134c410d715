import { resolve } from 'node:path';
import type { SourceCheck } from '../board/project.js';
import type { Planned, Source } from '../board/subtask.js';
import type { WrittenFile } from '../board/written-files.js';
import { formatProblems, outputProblems } from '../report/output-file.js';
import { aliasProblems } from '../results/aliases.js';
import type { Catalog } from '../skills/catalog.js';
import { InputError, messageOf } from '../system/errors.js';
import { t } from '../system/language.js';
import { redact } from '../system/secrets.js';
import { expandHome, type Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import { withAgentCommand } from './agents.js';
import { criteriaProblems, subtaskProblems } from './check-subtask.js';
import { type ExpandedSubtask, type Expansion, expandForEach, labelOf } from './for-each.js';
import { needsMending } from './needs-mending.js';
import { findCycle } from './order.js';
import type { LocatedPlan, Plan } from './plan-file.js';
import { findRepos, type PlanRepos } from './repo.js';
import { ruleProblems } from './rules/check-rule.js';
import { hasTags } from './rules/templates.js';
import { withRule } from './rules/written-rule.js';
import { withListedSources } from './source-list.js';
import { baseOf, distinctFiles, expandSource } from './sources.js';
import { asVerifier } from './verifier.js';
import { type FoundSource, placeFiles } from './write-to.js';

const MAX_SOURCES = 500_000;

export interface CheckedPlan extends LocatedPlan {
  plan: Omit<Plan, 'subtasks'> & { subtasks: ExpandedSubtask[] };
  /** Each subtask's sources, expanded. */
  sources: Source[][];
  /** What opening them showed. */
  sourceCheck?: SourceCheck;
  output?: string;
  repos?: PlanRepos;
}

export interface Installed {
  workspace: Workspace;
  catalog: Catalog;
  settings: Settings;
  /** The caller will add tools of its own. */
  lendsTools?: boolean;
  /** The files that `write_to` has written in this workspace. */
  written?(): WrittenFile[];
}

/** Checks everything that a plan refers to, before anything is written, and reports all that is wrong at once. */
export function checkPlan(located: LocatedPlan, installed: Installed): CheckedPlan {
  const { checked, problems } = inspectPlan(located, installed);
  if (problems.length > 0) throw InputError.listing(needsMending(located.label), problems);
  return checked;
}

export function inspectPlan(located: LocatedPlan, installed: Installed): { checked: CheckedPlan; problems: string[] } {
  const { plan, folder } = located;
  const { expansions, problems } = expandPlan(located);
  if (problems.length > 0) return { checked: { ...located, plan: { ...plan, subtasks: [] }, sources: [] }, problems };
  problems.push(...graphProblems(expansions, located.existing));
  const resolved = expansions.map(({ subtask: written, label }) => {
    const subtask = withListedSources(written, folder, (problem) =>
      problems.push(t`${label} sources_from: ${problem}`),
    );
    try {
      return { label, subtask: withAgentCommand(subtask, { plan, folder, settings: installed.settings }) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(t`${label} agent: ${error.message}`);
      return { label, subtask };
    }
  });
  let room = MAX_SOURCES;
  const repos = findRepos(located, resolved, problems);
  const withSources = resolved.map(({ subtask, label }, index) => {
    const repo = repos?.subtasks[index];
    const found = new Map<string, FoundSource>();
    const own: string[] = [];
    for (const { source, ...rest } of subtask.sources ?? []) {
      if (subtask.rule?.variable && hasTags(source)) continue;
      try {
        const base = baseOf(source, folder);
        for (const location of expandSource(source, folder))
          found.set(location, { location, base, encoding: located.encoding, ...rest });
      } catch (error) {
        own.push(t`sources: ${messageOf(error)}`);
      }
    }
    const distinct = new Set((subtask.sources?.length ?? 0) > 1 ? distinctFiles([...found.keys()]) : found.keys());
    for (const location of found.keys()) if (!distinct.has(location)) found.delete(location);
    own.push(...subtaskProblems(asSample(subtask), { located, installed, repo, sources: [...found.keys()] }));
    const until = subtask.rule?.repeat?.until;
    if (typeof until === 'object') own.push(...criteriaProblems({ acceptance: until }, folder, repo));
    problems.push(...own.map((problem) => `${label} ${problem}`));
    room -= found.size;
    if (room < 0)
      throw new InputError(t`${located.label}: has more than ${MAX_SOURCES} sources in all. Split the project.`);
    return { subtask, label, sources: [...found.values()] };
  });
  problems.push(...criteriaProblems(plan, folder, repos?.whole), ...aliasProblems(plan.aliases));
  const output = plan.output === undefined ? undefined : resolve(folder, expandHome(plan.output));
  if (output)
    problems.push(...[...outputProblems(output), ...formatProblems(output)].map((problem) => t`output: ${problem}`));
  const { placed, problems: misplaced } = placeFiles(withSources, { folder, output, written: installed.written });
  problems.push(...misplaced);
  const [subtasks, sources] = [
    placed.map(({ subtask }) => withRuleSources(subtask, located)),
    placed.map((one) => one.sources),
  ];
  if (redact(JSON.stringify(plan)) !== JSON.stringify(plan)) {
    problems.push(
      t`It holds the value of a key from your environment, and would put it on the board. Let the program read the variable instead.`,
    );
  }
  // Deduplicated, because the subtasks of one `for_each` usually have the same problems.
  return {
    checked: { ...located, plan: { ...plan, subtasks }, sources, output, repos },
    problems: [...new Set(problems)],
  };
}

/** The subtasks that are known when the plan is made. */
export function expandPlan({ plan, folder, existing = [] }: LocatedPlan): ReturnType<typeof expandForEach> {
  const names = new Set([...plan.subtasks, ...existing].map(({ name }) => name));
  const problems: string[] = [];
  const fixed = plan.subtasks.map((subtask, index) => {
    const report = (problem: string): void => void problems.push(`${labelOf(subtask, index)} ${problem}`);
    return withRule(asVerifier(subtask, report), { folder, names }, report);
  });
  return problems.length > 0 ? { expansions: [], problems } : expandForEach(fixed, existing);
}

/** The sources that a rule will find stand as one, so that what needs sources passes its checks. */
function asSample(subtask: ExpandedSubtask): ExpandedSubtask {
  const { rule, sources = [] } = subtask;
  return rule && rule.from.length > 0 && !rule.variable
    ? { ...subtask, sources: [...sources, { source: 'found' }] }
    : subtask;
}

function withRuleSources(subtask: ExpandedSubtask, { encoding }: LocatedPlan): ExpandedSubtask {
  const { rule, name, sources = [] } = subtask;
  if (!rule) return subtask;
  const fixed = sources.filter(({ source }) => !rule.variable || !hasTags(source));
  const written = [
    ...fixed.map(({ source, ...options }) => ({ location: source, ...options })),
    ...rule.sources.filter(({ location }) => hasTags(location)),
  ];
  const plain = name.replace(/[\s_-]*\{[{%].*?[%}]\}/g, '').replace(/^[\s_-]+/, '') || rule.variable;
  const headName = rule.variable ? plain : rule.from.length > 0 ? `${name}-sources` : undefined;
  return { ...subtask, rule: { ...rule, headName, sources: written.map((source) => ({ encoding, ...source })) } };
}

function graphProblems(expansions: Expansion[], existing: Planned[] = []): string[] {
  const byName = new Map<string, ExpandedSubtask | Planned>(existing.map((one) => [one.name, one]));
  const problems: string[] = [];
  for (const { subtask, label } of expansions) {
    if (byName.has(subtask.name)) problems.push(t`${label} name: "${subtask.name}" is used twice. Rename one.`);
    byName.set(subtask.name, subtask);
  }
  for (const { subtask, label } of expansions) {
    const { verify = [], rule: { from = [] } = {} } = subtask;
    const depends_on = subtask.depends_on?.filter((name) => !verify.includes(name)) ?? [];
    for (const [key, names] of Object.entries({ depends_on, from, verify }))
      for (const unknown of names.filter((name) => !byName.has(name)))
        problems.push(t`${label} ${key}: there is no subtask "${unknown}". Use a name from this plan.`);
    const finders = from.flatMap((name) => byName.get(name) ?? []);
    problems.push(...ruleProblems(subtask, finders).map((problem) => `${label} ${problem}`));
  }
  const cycle = findCycle(
    expansions.map(({ subtask: { name, depends_on = [], rule } }) => ({
      id: name,
      depends_on: [...depends_on, ...(rule?.from ?? [])],
    })),
  );
  return cycle
    ? [...problems, t`depends_on: there is a cycle, ${cycle.join(' → ')}. Remove one of its links.`]
    : problems;
}
