import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { isEdited } from '../../board/edited-sources.js';
import { hasBranch } from '../../repo/reattach.js';
import { MAX_SOURCE_BYTES } from '../../sources/read-bytes.js';
import { fileProblem, namesIn } from '../../system/read.js';
import { isFolder, isWithin } from '../../system/real-paths.js';
import { type Move, movedPath } from '../../workspace/moves.js';
import type { StoredPaths } from './stored-paths.js';

// A workspace may have moved alone, or inside a folder that holds its plans and sources. The files on disk tell which.

export interface Evidence {
  paths: StoredPaths;
  digests: Map<string, string>;
  /** The old workspace is still there. */
  isCopy: boolean;
}

export interface Finding {
  /** The outermost folder that is known to have moved. */
  move: Move;
  /** Sources in a copy that are not the same as the original's. */
  changed: string[];
  /** The folder round that one, if it may have moved too, and a source that is different in it. */
  doubt?: Move & { source: string };
}

/** Looks at the folders round the workspace, from the inside out, until one has stayed. */
export function whatMoved(workspace: Move, evidence: Evidence): Finding {
  const found: Finding = { move: workspace, changed: [] };
  let hasPlanMoved = evidence.paths.folders.some((folder) => isWithin(workspace.from, folder));
  for (let inner = workspace; ; ) {
    const outer = { from: dirname(inner.from), to: dirname(inner.to) };
    if (outer.from === outer.to || outer.from === sep) return found;
    const isHere = (path: string): boolean => isWithin(outer.from, path) && !isWithin(inner.from, path);
    const ring = { move: outer, inner, isHere, hasPlanMoved };
    const { answer, differing } = bySources(ring, evidence) ?? { answer: byFolders(ring, evidence), differing: [] };
    if (answer === 'stayed') return found;
    if (answer === 'unclear') return { ...found, doubt: { ...outer, source: differing[0] as string } };
    if (answer === 'moved') {
      found.move = outer;
      found.changed = found.changed.concat(differing.map((source) => movedPath(source, [outer])));
      hasPlanMoved ||= evidence.paths.folders.some(isHere);
    }
    inner = outer;
  }
}

/** One folder, less the one inside it that leads to the workspace. */
interface Ring {
  move: Move;
  inner: Move;
  isHere(path: string): boolean;
  hasPlanMoved: boolean;
}

type Answer = 'moved' | 'stayed' | 'unclear';

/** A file of the same name is not enough: some must hold what was read, or what the original holds. */
function bySources(ring: Ring, evidence: Evidence): { answer: Answer; differing: string[] } | undefined {
  const { paths, digests, isCopy } = evidence;
  const now = (path: string): string => movedPath(path, [ring.move]);
  const sources = paths.sources.filter(ring.isHere);
  const arrived = sources.filter((source) => existsSync(now(source)));
  const hasPlan = paths.folders.some((folder) => ring.isHere(folder) && hasSamePlan(folder, now(folder)));
  if (arrived.length === 0) {
    if (!sources.some((source) => existsSync(source))) return undefined;
    return { answer: hasPlan ? 'moved' : 'stayed', differing: [] };
  }
  const differs = (source: string): boolean => {
    const digest = digests.get(source);
    if (digest && !isEdited(now(source), digest)) return false;
    return existsSync(source) ? !isSameFile(source, now(source)) : digest !== undefined;
  };
  const differing = arrived.filter(differs);
  const areAllOthers = differing.length === arrived.length && !hasPlan;
  // After a move, a different file in each place means two sets of sources.
  const hasRivals = !isCopy && differing.some((source) => existsSync(source));
  if (!areAllOthers && !hasRivals) return { answer: 'moved', differing };
  const isAllThere = sources.every((source) => existsSync(source));
  return { answer: areAllOthers && !isCopy && isAllThere ? 'stayed' : 'unclear', differing };
}

/** Undefined if nothing that is stored lies in the ring. */
function byFolders({ move, inner, isHere, hasPlanMoved }: Ring, { paths }: Evidence): Answer | undefined {
  const now = (path: string): string => movedPath(path, [move]);
  const looksAlike = (folder: string): boolean => {
    if (!isFolder(now(folder))) return false;
    const names = namesIn(folder).filter((name) => join(folder, name) !== inner.from);
    const shared = names.filter((name) => existsSync(join(now(folder), name)));
    return names.length === 0 || shared.length > names.length / 2 || hasSamePlan(folder, now(folder));
  };
  const repos = paths.repos.filter(({ root }) => isHere(root));
  const signs = [
    ...repos.map(
      ({ root, base_branch: ours }) =>
        existsSync(join(now(root), '.git')) &&
        (hasBranch(now(root), ours) || (!hasBranch(root, ours) && looksAlike(root))),
    ),
    ...(repos.length > 0 ? [] : paths.folders.filter(isHere).map(looksAlike)),
  ];
  if (signs.length > 0) return signs.includes(true) ? 'moved' : 'stayed';
  // Any folder may have an `out` beside it, so that counts only once the plan is known to have moved.
  const outputs = paths.outputs.filter((folder) => isHere(folder) && folder !== move.from);
  if (outputs.length === 0) return undefined;
  return hasPlanMoved && outputs.some((folder) => isFolder(now(folder))) ? 'moved' : 'stayed';
}

/** What lies in a folder that moved, and did not go with it. A copy never falls back on its original's data. */
export function leftBehind(move: Move, { paths, isCopy }: Evidence): Move[] {
  const entryOf = (path: string): string => join(move.from, relative(move.from, path).split(sep)[0] ?? '');
  const inside = (isCopy ? paths.programs : [...paths.programs, ...paths.sources]).filter((path) =>
    isWithin(move.from, path),
  );
  const stayed = inside.filter((path) => existsSync(path) && !existsSync(movedPath(path, [move])));
  const outermost = stayed.map((path) => (existsSync(movedPath(entryOf(path), [move])) ? path : entryOf(path)));
  return [...new Set(outermost)].map((path) => ({ from: path, to: path }));
}

function hasSamePlan(before: string, now: string): boolean {
  const plans = (isFolder(now) ? namesIn(now) : [])
    .filter((name) => /\.(ya?ml|json)$/i.test(name))
    .map((name) => join(now, name));
  return plans.some(
    (plan) => isSameFile(join(before, basename(plan)), plan) && readFileSync(plan).includes('subtasks'),
  );
}

function isSameFile(a: string, b: string): boolean {
  if ([a, b].some((file) => !existsSync(file) || fileProblem(file, MAX_SOURCE_BYTES))) return false;
  return statSync(a).size === statSync(b).size && readFileSync(a).equals(readFileSync(b));
}
