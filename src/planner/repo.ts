import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import type { Project } from '../board/project.js';
import { commandsIn, isCommand, type Planned, type Source } from '../board/subtask.js';
import { type Checkout, readCheckout } from '../repo/checkout.js';
import type { Placement } from '../repo/placement.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { isUrl } from '../sources/source.js';
import { digestOf } from '../system/digest.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { isFolder, isWithin, realPath } from '../system/real-paths.js';
import { expandHome, type Workspace } from '../workspace/paths.js';
import type { Expansion } from './for-each.js';
import { inWaves } from './order.js';
import type { LocatedPlan, PlanSubtask } from './plan-file.js';
import { sandboxOf } from './sandbox-key.js';

/** A `repo` key, checked. */
export interface PlanRepo extends Checkout {
  setup?: string[];
  check?: string[];
  sandbox?: Sandbox;
  /** The plan file's folder. */
  from: string;
}

export interface PlanRepos {
  /** Where the plan's own acceptance commands run. */
  whole: PlanRepo;
  subtasks: (PlanRepo | undefined)[];
  merge?: boolean;
}

/** The plan's `repo` is the default for its subtasks. Undefined if no subtask works on a repository. */
export function findRepos(
  { plan, folder }: LocatedPlan,
  expansions: Expansion[],
  problems: string[],
): PlanRepos | undefined {
  const checkouts = new Map<string, Checkout | undefined>();
  const find = (written: PlanSubtask['repo'], where: string): PlanRepo | undefined => {
    if (!written) return undefined;
    const { path = '.', base, setup, check } = { ...plan.repo, ...written };
    const key = JSON.stringify([path, base]);
    try {
      if (!checkouts.has(key))
        checkouts.set(key, undefined).set(key, readCheckout(resolve(folder, expandHome(path)), base));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(t`${where}repo: ${error.message}`);
    }
    const checkout = checkouts.get(key);
    return checkout && { ...checkout, setup, check, from: folder };
  };
  const shared = find(plan.repo, '');
  const subtasks = expansions.map(({ subtask, label }) => {
    const repo = subtask.repo === undefined ? shared : find(subtask.repo, `${label} `);
    if (repo && subtask.write_to)
      problems.push(t`${label} write_to: would write outside its worktree. Remove it, or add repo: false.`);
    return repo && { ...repo, sandbox: sandboxOf(subtask.sandbox, plan.sandbox, folder) };
  });
  const starts = new Set([...checkouts.values()].flatMap((one) => (one ? t`${one.root} at ${one.base}` : [])));
  if (starts.size > 1)
    problems.push(
      t`repo: one plan has one repository and one base, and this has ${[...starts].join(t` and `)}. Split it.`,
    );
  const first = subtasks.find(Boolean);
  // The merged code is partly that of the confined subtasks.
  const sandbox = sandboxOf(undefined, plan.sandbox, folder) ?? subtasks.find((one) => one?.sandbox)?.sandbox;
  return first && { whole: { ...(shared ?? first), sandbox }, subtasks, merge: plan.repo?.merge };
}

/**
 * Rewrites a command's paths for a worktree. A file in the repository becomes the worktree's copy, so the user's own is
 * neither changed nor tested. A file outside it is resolved from the plan file's folder.
 */
function inWorktree(argv: string[], { root, folder, committed, from }: PlanRepo): string[] {
  return argv.map((word, index) => {
    if (isAbsolute(word) || !(index === 0 ? /\// : /\/|\.\w+$/).test(word) || committed.has(join(folder, word)))
      return word;
    const file = resolve(from, word);
    if (!existsSync(file) || isFolder(file)) return word;
    return isWithin(root, realPath(file)) ? `./${relative(join(root, folder), realPath(file))}` : file;
  });
}

/** Reports a program or script that is not committed, unless a setup command could create it. */
export function uncommittedProblems(words: string[], repo: PlanRepo): string[] {
  const isMissing = (path: string): boolean =>
    isAbsolute(path) ? !existsSync(path) : !repo.setup?.length && !repo.committed.has(join(repo.folder, path));
  return inWorktree(words, repo)
    .filter((word, index) => (index > 0 || /^[^/]+\//.test(word)) && isMissing(word))
    .map((word) => t`${word} is not in ${repo.base}, so no worktree would have it. Commit it, or give its full path.`);
}

/** Gives each subtask that works on the repository a branch and a worktree, and moves its work there. It writes nothing. */
export function placeInRepo(workspace: Workspace, project: Project, repos: PlanRepos): Project {
  // Another workspace may use the same names on the same repository.
  const label = `${refName(project.name)}-${digestOf(workspace.root + project.created_at).slice(0, 6)}`;
  const place = { workspace, label };
  return {
    ...project,
    subtasks: placeSubtasks(project.subtasks, repos.subtasks, place),
    acceptance: project.acceptance?.filter((criterion) => !isCommand(criterion)),
    repo: {
      ...placementOf('merged', repos.whole, [], place),
      checks: commandsIn(project.acceptance).map((command) => inWorktree(command, repos.whole)),
      merge: repos.merge,
    },
  };
}

interface Place {
  workspace: Workspace;
  /** The project's part of its branches' names. */
  label: string;
}

/** For subtasks that join a project which has a repository. */
export function placeOfProject(workspace: Workspace, { branch }: Placement): Place {
  return { workspace, label: basename(dirname(branch)) };
}

/** The repository that a placement was made for, as a plan in the folder `from` finds it now. */
export function repoOf({ root, folder, base, setup, check, sandbox }: Placement, from: string): PlanRepo {
  return { ...readCheckout(join(root, folder), base), setup, check, sandbox, from };
}

/** `repos` has an entry for each of `subtasks`, which may depend on `existing` ones. */
export function placeSubtasks(
  subtasks: Planned[],
  repos: (PlanRepo | undefined)[],
  place: Place,
  existing: Planned[] = [],
): Planned[] {
  const repoById = new Map(subtasks.map(({ id }, index) => [id, repos[index]]));
  const placed = new Map<string, Planned>();
  // A subtask with no branch passes its dependencies' branches to its dependants.
  const handedOn = new Map<string, string[]>();
  for (const task of inWaves([...existing, ...subtasks]).waves.flat()) {
    const repo = repoById.get(task.id);
    const after = [...new Set(task.depends_on.flatMap((id) => handedOn.get(id) ?? []))];
    const placement = repo ? placementOf(task.id, repo, after, place) : task.repo;
    handedOn.set(task.id, placement ? [placement.branch] : after);
    if (repo && placement) placed.set(task.id, movedTo(placement, task, repo));
  }
  return subtasks.map((task) => placed.get(task.id) ?? task);
}

export function placementOf(name: string, repo: PlanRepo, after: string[], { workspace, label }: Place): Placement {
  return {
    root: repo.root,
    base: repo.base,
    base_branch: `openclaw-tasks/${label}/base`,
    branch: `openclaw-tasks/${label}/${refName(name)}`,
    worktree: join(workspace.worktrees, label, name),
    folder: repo.folder,
    setup: repo.setup?.length ? inWorktree(repo.setup, repo) : undefined,
    check: repo.check?.length ? inWorktree(repo.check, repo) : undefined,
    sandbox: repo.sandbox,
    after,
  };
}

export function movedTo(placement: Placement, task: Planned, repo: PlanRepo): Planned {
  const moved = (source: Source): Source => {
    const path = isUrl(source.location) ? undefined : relative(repo.root, realPath(source.location));
    return path && repo.committed.has(path)
      ? { raw: true, ...source, location: join(placement.worktree, path) }
      : source;
  };
  return {
    ...task,
    repo: placement,
    cwd: join(placement.worktree, repo.folder),
    command: task.command && inWorktree(task.command, repo),
    sources: task.sources.map(moved),
    acceptance: task.acceptance.map((one) => (isCommand(one) ? { command: inWorktree(one.command, repo) } : one)),
  };
}

/** Replaces the dots that git refuses in a ref. A safe name has no `=`, so distinct names stay distinct. */
export function refName(name: string): string {
  return name.replace(/\.(?=\.|lock$)/g, '=');
}
