import { existsSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { type Project, projectNames, readProjects } from '../../board/project.js';
import { gitFolderOf } from '../../repo/reattach.js';
import { digestOf } from '../../system/digest.js';
import { replaceFile } from '../../system/durable.js';
import { codeOf, InputError, messageOf } from '../../system/errors.js';
import { setSharedLanguage, t } from '../../system/language.js';
import { Lease } from '../../system/lease.js';
import { namesIn } from '../../system/read.js';
import { isWithin, realPath } from '../../system/real-paths.js';
import { type Move, movedPath, textMover } from '../../workspace/moves.js';
import { commandLine, type Workspace, workspaceAt } from '../../workspace/paths.js';
import {
  isAt,
  type Place,
  placeFile,
  placeNow,
  readPlace,
  settledWorkspace,
  stagingFolder,
} from '../../workspace/place.js';
import { formerPlaces } from './former-places.js';
import { rewritten } from './rewrite.js';
import { finishStaged, type Order, stage } from './staging.js';
import { allOf, digestsRead, type StoredPaths, storedPaths } from './stored-paths.js';
import { type Evidence, type Finding, leftBehind, whatMoved } from './what-moved.js';

/** The rest of `run` belongs to the processes of the old place, or is a cache. */
const KEPT_IN_RUN = /^(?:scratch|spill|replies|lent-tools|leases|.*\.log)$/;
const CHANGED_SHOWN = 5;

export interface Relocation {
  /** What a person says has moved besides the workspace. Default: it is told from the files. */
  given?: Move[];
  onNotice?(text: string): void;
}

/** The workspace, with its stored paths brought up to date if it has been moved or copied. */
export function openWorkspace(workspace: Workspace, onNotice?: Relocation['onNotice']): Workspace {
  return settledWorkspace(workspace) ?? relocate(workspace, { onNotice }).workspace;
}

export function relocate(
  workspace: Workspace,
  { given, onNotice }: Relocation,
): { workspace: Workspace; moves: Move[] } {
  if (!given && !existsSync(stagingFolder(workspace)) && isStillInPlace(workspace)) return { workspace, moves: [] };
  // Named by the place, so that a copy does not wait for its original.
  const lease = Lease.on(workspace, 'relocation', digestOf(realPath(workspace.root)));
  try {
    while (!lease.take()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    try {
      finishStaged(workspace);
      const moves = given || !settledWorkspace(workspace) ? rewriteAll(workspace, { given, onNotice }) : [];
      return { workspace: settledWorkspace(workspace) ?? workspace, moves };
    } finally {
      lease.release();
    }
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new Error(
      t`${workspace.root} has been moved or copied, and its stored paths must be changed first. ${messageOf(error)}`,
      { cause: error },
    );
  }
}

/** For a workspace with no note of its place. It gets one, unless it may not be written. */
function isStillInPlace(workspace: Workspace): boolean {
  if (readPlace(workspace)) return false;
  if (projectNames(workspace).length === 0) return true;
  const { projects, problems } = readProjects(workspace);
  if (problems.length === 0) setSharedLanguage(projects);
  if (workspaceMoves(workspace, projects).length > 0) return false;
  try {
    if (problems.length === 0) replaceFile(placeFile(workspace), JSON.stringify(placeNow(workspace)));
  } catch (error) {
    if (!codeOf(error)) throw error;
  }
  return true;
}

/** From each way that the stored paths may spell the old workspace, to the new one. */
function workspaceMoves(workspace: Workspace, projects: Project[]): Move[] {
  const real = realPath(workspace.root);
  const noted = readPlace(workspace);
  const places = noted ? [noted] : formerPlaces(workspace, projects).map((path) => ({ path, real: realPath(path) }));
  const moves = places
    .filter((place) => !isAt(place, workspace))
    .flatMap((place) => [
      { from: place.real, to: real },
      ...(place.path === place.real ? [] : [{ from: place.path, to: workspace.root }]),
      // A plan may have been named through a link.
      ...storedPaths(projects).folders.flatMap((folder) => {
        const from = join(folder, relative(realPath(folder), place.real));
        return from !== place.real && from !== place.path && realPath(from) === place.real ? { from, to: real } : [];
      }),
    ]);
  return moves.filter(({ from, to }) => from !== to);
}

function rewriteAll(opened: Workspace, { given, onNotice }: Relocation): Move[] {
  const { projects, problems } = readProjects(opened);
  // It would be left with the old paths, and nothing would say so later.
  if (problems.length > 0)
    throw InputError.listing(
      t`The paths in ${opened.root} must be changed, but a project cannot be read. Mend it, or move it away`,
      problems,
    );
  const own = workspaceMoves(opened, projects);
  const paths = storedPaths(projects);
  const real = realPath(opened.root);
  const isCopy = own.some(({ from }) => existsSync(workspaceAt(from).projects) && realPath(from) !== real);
  const evidence: Evidence = { paths, isCopy, digests: given ? new Map() : digestsRead(opened, projects) };
  const findings = given ? [] : own.map((move) => whatMoved(move, evidence));
  for (const { move, doubt } of findings)
    if (doubt) throw unclear(opened, doubt, own.includes(move) ? undefined : move);

  const outer = [...(given ?? []), ...findings.map(({ move }) => move)];
  const stayed = findings.flatMap(({ move }) => (own.includes(move) ? [] : leftBehind(move, evidence)));
  const noted = readPlace(opened);
  const path = own.length === 0 || noted?.path !== noted?.real ? (settledWorkspace(opened) ?? opened).root : real;
  // Unless it has moved, the workspace stays, whatever happens to a folder round it.
  const moves = [...own, ...outer, ...stayed, ...(own.length === 0 ? [{ from: path, to: path }] : [])];
  const place: Place = { version: 1, path, real, history: [...(noted?.history ?? []), moves] };
  const forks = isCopy ? forksOf(paths, moves, real) : [];
  const movePaths = textMover([...moves, ...lookAlikes(paths, moves)]);
  const change = (text: string): string =>
    forks.reduce((done, { from, to }) => done.replaceAll(from, to), text.includes('/') ? movePaths(text) : text);

  if (own.length > 0) forgetProcesses(opened);
  const workspace = workspaceAt(path);
  stage(workspace, rewritten(workspace, projects, change), { place, forks });
  finishStaged(workspace);
  for (const text of findings[0] ? noticesOf(findings[0], evidence) : []) onNotice?.(text);
  return outer.length > 0 ? outer : own;
}

/** Stored paths that only begin like one that moved, as `job (2)` does like `job`. */
function lookAlikes(paths: StoredPaths, moves: Move[]): Move[] {
  const inText = textMover(moves);
  const isMisread = (path: string): boolean => inText(path) !== movedPath(path, moves);
  const misread = allOf(paths)
    .filter(isMisread)
    .map((path) => (isMisread(dirname(path)) ? dirname(path) : path));
  return [...new Set(misread)].map((from) => ({ from, to: movedPath(from, moves) }));
}

/** A copy that shares its original's repository must not commit to the same branches. */
function forksOf({ repos }: StoredPaths, moves: Move[], real: string): Order['forks'] {
  const tag = digestOf(real).slice(0, 6);
  return repos.flatMap(({ root: before, base_branch }) => {
    const root = movedPath(before, moves);
    const label = dirname(base_branch);
    return gitFolderOf(root) === gitFolderOf(before) ? { root, from: `${label}/`, to: `${label}-${tag}/`, tag } : [];
  });
}

/** Copied leases and slots name the original's processes, which may be alive, and are not ours to wait for or end. */
function forgetProcesses({ run }: Workspace): void {
  const leases = namesIn(join(run, 'leases')).filter((name) => !/^(?:relocation-|\.)/.test(name));
  const names = [
    ...namesIn(run).filter((name) => !KEPT_IN_RUN.test(name)),
    ...leases.map((name) => join('leases', name)),
  ];
  for (const name of names) rmSync(join(run, name), { recursive: true, force: true });
}

function noticesOf({ move, changed }: Finding, { paths, isCopy }: Evidence): string[] {
  const outside = paths.sources.find((source) => !isWithin(move.from, source));
  const more = changed.length > CHANGED_SHOWN ? t`, and ${changed.length - CHANGED_SHOWN} more` : '';
  return [
    isCopy
      ? t`${move.from} has been copied to ${move.to}, and the work goes on there.`
      : t`${move.from} has been moved to ${move.to}, and the work goes on there.`,
    ...(outside ? [t`The sources outside it are read where they were, such as ${outside}.`] : []),
    ...(changed.length > 0
      ? [t`These sources are not as they were in the old place: ${changed.slice(0, CHANGED_SHOWN).join(', ')}${more}.`]
      : []),
  ];
}

function unclear(workspace: Workspace, { from, to, source }: NonNullable<Finding['doubt']>, known?: Move): InputError {
  const relocation = (...flags: string[]): string => commandLine(workspace, 'tasks', 'relocate', ...flags);
  return new InputError(
    [
      t`${workspace.root} has been moved or copied, and it is not clear whether its sources came along: ${movedPath(source, [{ from, to }])} is not the same as ${source}. Nothing has been changed.`,
      t`To use the sources in ${to}: ${relocation('--from', from, '--to', to)}`,
      t`To use those in ${from}: ${known ? relocation('--from', known.from, '--to', known.to) : relocation('--workspace-only')}`,
    ].join('\n'),
  );
}
