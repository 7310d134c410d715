import { resolve } from 'node:path';
import type { SourceCheck } from '../board/project.js';
import type { Source } from '../board/subtask.js';
import type { WrittenFile } from '../board/written-files.js';
import { formatProblems, outputProblems } from '../report/output-file.js';
import { aliasProblems } from '../results/aliases.js';
import type { Catalog } from '../skills/catalog.js';
import { InputError, messageOf } from '../system/errors.js';
import { redact } from '../system/secrets.js';
import { expandHome } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import { withAgentCommand } from './agents.js';
import { criteriaProblems, subtaskProblems } from './check-subtask.js';
import { type Expansion, expandForEach } from './for-each.js';
import { findCycle } from './order.js';
import type { LocatedPlan } from './plan-file.js';
import { findRepos, type PlanRepos } from './repo.js';
import { withListedSources } from './source-list.js';
import { baseOf, distinctFiles, expandSource } from './sources.js';
import { type FoundSource, placeFiles } from './write-to.js';

const MAX_SOURCES = 500_000;

export interface CheckedPlan extends LocatedPlan {
  /** Each subtask's sources, expanded. */
  sources: Source[][];
  /** What opening them showed. */
  sourceCheck?: SourceCheck;
  output?: string;
  repos?: PlanRepos;
}

export interface Installed {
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
  if (problems.length > 0) throw InputError.listing(`${located.label} needs mending`, problems);
  return checked;
}

export function inspectPlan(located: LocatedPlan, installed: Installed): { checked: CheckedPlan; problems: string[] } {
  const { plan, folder } = located;
  const { expansions, problems } = expandForEach(plan.subtasks);
  if (problems.length > 0) return { checked: { ...located, sources: [] }, problems };
  problems.push(...graphProblems(expansions));
  const resolved = expansions.map(({ subtask: written, label }) => {
    const subtask = withListedSources(written, folder, (problem) => problems.push(`${label} sources_from: ${problem}`));
    try {
      return { label, subtask: withAgentCommand(subtask, { plan, folder, settings: installed.settings }) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(`${label} agent: ${error.message}`);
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
      try {
        const base = baseOf(source, folder);
        for (const location of expandSource(source, folder))
          found.set(location, { location, base, encoding: located.encoding, ...rest });
      } catch (error) {
        own.push(`sources: ${messageOf(error)}`);
      }
    }
    const distinct = new Set((subtask.sources?.length ?? 0) > 1 ? distinctFiles([...found.keys()]) : found.keys());
    for (const location of found.keys()) if (!distinct.has(location)) found.delete(location);
    own.push(...subtaskProblems(subtask, { located, installed, repo, sources: [...found.keys()] }));
    problems.push(...own.map((problem) => `${label} ${problem}`));
    room -= found.size;
    if (room < 0)
      throw new InputError(`${located.label}: has more than ${MAX_SOURCES} sources in all. Split the project.`);
    return { subtask, label, sources: [...found.values()] };
  });
  problems.push(...criteriaProblems(plan, folder, repos?.whole), ...aliasProblems(plan.aliases));
  const output = plan.output === undefined ? undefined : resolve(folder, expandHome(plan.output));
  if (output)
    problems.push(...[...outputProblems(output), ...formatProblems(output)].map((problem) => `output: ${problem}`));
  const { placed, problems: misplaced } = placeFiles(withSources, { folder, output, written: installed.written });
  problems.push(...misplaced);
  const [subtasks, sources] = [placed.map(({ subtask }) => subtask), placed.map((one) => one.sources)];
  if (redact(JSON.stringify(plan)) !== JSON.stringify(plan)) {
    problems.push(
      'It holds the value of a key from your environment, and would put it on the board. Let the program read the variable instead.',
    );
  }
  // Deduplicated, because the subtasks of one `for_each` usually have the same problems.
  return {
    checked: { ...located, plan: { ...plan, subtasks }, sources, output, repos },
    problems: [...new Set(problems)],
  };
}

function graphProblems(expansions: Expansion[]): string[] {
  const names = new Set<string>();
  const problems: string[] = [];
  for (const { subtask, label } of expansions) {
    if (names.has(subtask.name)) problems.push(`${label} name: "${subtask.name}" is used twice. Rename one.`);
    names.add(subtask.name);
  }
  for (const { subtask, label } of expansions) {
    for (const unknown of (subtask.depends_on ?? []).filter((dependency) => !names.has(dependency))) {
      problems.push(`${label} depends_on: there is no subtask "${unknown}". Use a name from this plan.`);
    }
  }
  const cycle = findCycle(expansions.map(({ subtask: { name, depends_on = [] } }) => ({ id: name, depends_on })));
  return cycle
    ? [...problems, `depends_on: there is a cycle, ${cycle.join(' → ')}. Remove one of its links.`]
    : problems;
}
