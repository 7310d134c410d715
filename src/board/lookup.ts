import { InputError } from '../system/errors.js';
import { setLanguage, setSharedLanguage, t } from '../system/language.js';
import { fileProblem, namesIn, readLines } from '../system/read.js';
import { languageOf, safeName } from '../system/text.js';
import { commandLine, type Workspace } from '../workspace/paths.js';
import { frontMatterLines } from './hand-front-matter.js';
import {
  type Project,
  parentOf,
  projectNames,
  readProject,
  readProjects,
  type SubtaskFilter,
  subtasksOf,
} from './project.js';
import { MAX_STATUS_BYTES } from './status-reader.js';
import { filesOf, idOfFile, type Subtask, splitId } from './subtask.js';

const NAMES_SHOWN = 10;

/** Whoever finds a project or a subtask speaks its language from then on. */
export function findProject(workspace: Workspace, name?: string): Project {
  const project = pickProject(workspace, name);
  setLanguage(project.language);
  return project;
}

export function findSubtask(workspace: Workspace, idOrName: string, ownId?: string): Subtask {
  const subtask = lookUpSubtask(workspace, idOrName, ownId);
  setLanguage(subtask.language);
  return subtask;
}

/** Without a name: the only project, or the only unfinished one that no subagent asked for. A plan's runs count as one. */
function pickProject(workspace: Workspace, name?: string): Project {
  const names = projectNames(workspace);
  if (names.length === 0) {
    throw new InputError(
      t`${workspace.root} has no projects. Make one with: ${commandLine(workspace, 'tasks', 'plan', 'GOAL')}`,
    );
  }
  if (name !== undefined || names.length === 1) {
    const found = name === undefined ? names[0] : names.find((known) => isCalled(known, name));
    if (found) return readProject(workspace, found);
    speakAs(name ?? '');
    setSharedLanguage(readProjects(workspace, () => false).projects);
    throw new InputError(t`There is no project "${name ?? ''}". Name one of: ${listed(names)}.`);
  }
  const { projects, problems } = readProjects(workspace);
  const own = withoutEarlierRuns(projects.filter((project) => !parentOf(project)));
  const isAlone = own.length === 1 && problems.length === 0;
  const [meant, ...others] = isAlone ? own : own.filter((project) => !project.finished_at);
  if (meant && others.length === 0) return meant;
  setSharedLanguage(projects);
  throw new InputError(t`Several projects could be meant. Name one of: ${listed(names)}.`);
}

/** Leaves out each project whose plan has been run again, once either run has finished. They come oldest first. */
export function withoutEarlierRuns(projects: Project[]): Project[] {
  const latest = new Map(projects.map((project) => [project.series, project]));
  return projects.filter((one) => {
    const last = one.series === undefined ? one : latest.get(one.series);
    return last === one || !(one.finished_at || last?.finished_at);
  });
}

/** The names of the later runs of a project's plan, oldest first. */
export function laterRuns(workspace: Workspace, { series, created_at }: Project): string[] {
  if (series === undefined) return [];
  const { projects } = readProjects(workspace, () => false);
  return projects.filter((run) => run.series === series && run.created_at > created_at).map(({ name }) => name);
}

/** By id, or by a name that only one subtask has in the unfinished projects, or else in the latest runs. A subagent's own name always means itself. */
function lookUpSubtask(workspace: Workspace, idOrName: string, ownId?: string): Subtask {
  const only = mayBeCalled(idOrName);
  speakAs(idOrName);
  const { projects, problems } = readProjects(workspace, only);
  const planned = projects.flatMap((project) => subtasksOf(workspace, project));
  const known = planned.find(({ id }) => id === idOrName);
  if (known) return known;
  const subtasks = [...planned, ...handWrittenSubtasks(workspace, projects, only)];
  if (problems.length === 0) setSharedLanguage([...projects, ...subtasks]);
  const subtask = pickSubtask(workspace, { projects, subtasks }, { idOrName, ownId });
  // One whose project cannot be read passes for hand-written, and would be acted on behind its journal's back.
  if (problems.length > 0 && !subtask.project && wasPlanned(subtask))
    throw InputError.listing(t`${subtask.id} belongs to a project that cannot be read`, problems);
  return subtask;
}

/** Where the board has no one language, a name in Chinese is refused in Chinese. */
function speakAs(name: string): void {
  if (languageOf(name) === 'zh') setLanguage('zh');
}

/** A hand-written subtask's name is the start of its id. */
function mayBeCalled(word: string): SubtaskFilter {
  const wanted = folded(word);
  return ({ id, name }) => folded(id).startsWith(wanted) || folded(name) === wanted;
}

function wasPlanned({ files }: Subtask): boolean {
  let fences = 0;
  for (const { text } of fileProblem(files.task) ? [] : readLines(files.task)) {
    if (text === '---') fences++;
    if (fences !== 1) return false;
    if (text.startsWith('session_key: ')) return true;
  }
  return false;
}

function pickSubtask(
  workspace: Workspace,
  { projects, subtasks }: { projects: Project[]; subtasks: Subtask[] },
  { idOrName, ownId }: { idOrName: string; ownId?: string },
): Subtask {
  const byId = subtasks.find(({ id, name }) => isSame(id, idOrName) || (id === ownId && name === idOrName));
  if (byId) return byId;
  const exact = subtasks.filter(({ name }) => name === idOrName);
  const named = exact.length > 0 ? exact : subtasks.filter(({ name }) => isSame(name, idOrName));
  for (const among of [projects, projects.filter((one) => !one.finished_at), withoutEarlierRuns(projects)]) {
    const names = new Set(among.map(({ name }) => name));
    const [match, ...others] = named.filter(({ project }) => project === undefined || names.has(project));
    if (match && others.length === 0) return match;
  }
  if (named.length > 1) {
    throw new InputError(
      t`Several subtasks are called "${idOrName}". Give one of these ids: ${listed(named.map(({ id }) => id))}.`,
    );
  }
  throw new InputError(
    t`There is no subtask "${idOrName}". List them with: ${commandLine(workspace, 'tasks', 'status')}`,
  );
}

/** The one subtask that a word names, or else the project. */
export function findSubtaskOrProject(workspace: Workspace, word: string): { subtask?: Subtask; project?: Project } {
  try {
    return { subtask: findSubtask(workspace, word) };
  } catch (error) {
    if (!(error instanceof InputError && projectNames(workspace).some((known) => isCalled(known, word)))) throw error;
    return { project: findProject(workspace, word) };
  }
}

/** Where a word may name either, a project comes first. */
export function meansSubtask(workspace: Workspace, word: string): boolean {
  if (projectNames(workspace).some((known) => isCalled(known, word))) return false;
  return readBoard(workspace).subtasks.some(({ id, name }) => isSame(id, word) || isSame(name, word));
}

/** Every subtask: those of the projects in plan order, then those written by hand. It opens no task file. */
export function readBoard(workspace: Workspace): { projects: Project[]; subtasks: Subtask[]; problems: string[] } {
  const { projects, problems } = readProjects(workspace);
  const planned = projects.flatMap((project) => subtasksOf(workspace, project));
  const subtasks = [...planned, ...handWrittenSubtasks(workspace, projects)];
  if (problems.length === 0) setSharedLanguage(subtasks);
  return { projects, subtasks, problems };
}

/** Those that belong to none of the projects. */
export function handWrittenSubtasks(workspace: Workspace, projects: Project[], only?: SubtaskFilter): Subtask[] {
  const ids = new Set(namesIn(workspace.tasks).flatMap((file) => idOfFile(file) ?? []));
  const plannedIds = new Set(projects.flatMap(({ subtasks }) => subtasks.map(({ id }) => id.normalize())));
  return [...ids]
    .filter((id) => !plannedIds.has(id.normalize()) && only?.({ id, name: id }) !== false)
    .map((id) => handWrittenSubtask(workspace, id));
}

function handWrittenSubtask(workspace: Workspace, id: string): Subtask {
  const files = filesOf(workspace, id);
  const lines = fileProblem(files.status, MAX_STATUS_BYTES) ? [] : [...readLines(files.status)].map(({ text }) => text);
  const language = /状态/.test(lines.slice(frontMatterLines(lines)).find(Boolean) ?? '') ? 'zh' : languageOf(id);
  return { workspace, id, name: splitId(id).name.normalize(), sessionKey: id, language, files };
}

function isCalled(project: string, name: string): boolean {
  return isSame(project, name) || isSame(project, safeName(name));
}

function isSame(a: string, b: string): boolean {
  return folded(a) === folded(b);
}

function folded(name: string): string {
  return name.normalize().toLowerCase();
}

function listed(names: string[]): string {
  return (
    names.slice(0, NAMES_SHOWN).join(', ') +
    (names.length > NAMES_SHOWN ? t`, and ${names.length - NAMES_SHOWN} more` : '')
  );
}
