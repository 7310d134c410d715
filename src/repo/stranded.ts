import { mkdtempSync, readlinkSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Stranded } from '../journal/change-records.js';
import { Fault } from '../system/errors.js';
import { namesIn } from '../system/read.js';
import { isWithin, realPath } from '../system/real-paths.js';
import { Authorship } from './authorship.js';
import { changesIn, ignoredPaths } from './changes.js';
import { kindOfFolder } from './generated.js';
import { Git } from './git.js';
import { hiddenEdits, type IndexEntry, indexOf, LINK, SUBMODULE } from './index-entries.js';
import { bareLinks, hasOwnGit, hasOwnHistory } from './nested.js';
import type { Notes } from './notes.js';
import type { Worktree } from './worktree.js';

/** More files than this in one place are named by their folder. */
const FILES_NAMED = 5;

interface Search {
  git: Git;
  top: string;
  entries: IndexEntry[];
  authorship: Authorship;
}

/**
 * The work in a worktree that a commit cannot carry to its branch. It reads only what is there, so it serves for a
 * worktree of any release, and a person frees the worktree by moving that work.
 */
export async function strandedIn(tree: Worktree): Promise<Stranded[]> {
  const { git, notes, placement } = tree;
  const search = await searchOf(git, placement.worktree, notes);
  const { top, entries, authorship } = search;
  const start = notes.origin ?? notes.start ?? placement.base_branch;
  const leftOut = Object.keys(notes.leftovers).filter((path) => path.endsWith('/'));
  const links = (await bareLinks(git, placement, entries)).filter((path) => namesIn(join(top, path)).length > 0);
  const found: Record<Stranded['kind'], string[]> = {
    uncommitted: (await hiddenEdits(git, top, entries)).filter((path) => !authorship.isOurs(path)),
    ignored: await ignoredWork(search),
    left_out: leftOut.flatMap((path) => named(path, authorship.workAt(path))),
    repository: [...links.map((path) => `${path}/`), ...(await nestedHistories(search))],
    submodule: (await changedSubmodules(search, notes, start)).filter((path) => !links.includes(path)),
    stash: await stashesOn(git, placement.branch),
    commit: await commitsLeftBehind(git, placement.branch),
    empty_folder: await emptyFolders(search, start),
    link: await linksOut(search, start),
    filter: await alteredByFilters(search),
  };
  return Object.entries(found).flatMap(([kind, names]) => names.map((name) => ({ kind, name }) as Stranded));
}

async function searchOf(git: Git, top: string, notes: Pick<Notes, 'runs' | 'claimed'>): Promise<Search> {
  const entries = await indexOf(git);
  const tracked = entries.map(({ path }) => path);
  return { git, top, entries, authorship: new Authorship(top, notes, tracked) };
}

const named = (place: string, files: string[]): string[] => (files.length > FILES_NAMED ? [place] : files);

async function ignoredWork({ git, authorship }: Search): Promise<string[]> {
  const listed = await ignoredPaths(git);
  // A folder that holds only ignored files is listed, and so are they.
  const places: string[] = [];
  for (const path of listed.sort()) {
    const last = places.at(-1);
    if (!last?.endsWith('/') || !path.startsWith(last)) places.push(path);
  }
  return places.flatMap((path) => named(path, authorship.workAt(path)));
}

async function nestedHistories({ top, entries, authorship }: Search): Promise<string[]> {
  const folders = new Set<string>();
  for (const { path } of entries)
    for (let folder = dirname(path); folder !== '.' && !folders.has(folder); folder = dirname(folder))
      folders.add(folder);
  const found: string[] = [];
  for (const folder of folders) {
    const own = join(folder, '.git');
    if (
      hasOwnGit(top, folder) &&
      !authorship.isOurs(own) &&
      (await hasOwnHistory(join(top, folder)).catch(asUnreadable))
    )
      found.push(own);
  }
  return found;
}

async function changedSubmodules(search: Search, notes: Notes, start: string): Promise<string[]> {
  const found: string[] = [];
  for (const { path } of search.entries.filter(({ mode }) => mode === SUBMODULE)) {
    const pinned = (await search.git.attempt(['rev-parse', '--quiet', '--verify', `${start}:${path}`])).stdout.trim();
    // Git does not look into the folder of a submodule that was never fetched.
    const isChanged = hasOwnGit(search.top, path)
      ? await holdsWork(join(search.top, path), notes, pinned).catch(asUnreadable)
      : search.authorship.workAt(path).length > 0;
    if (isChanged) found.push(path);
  }
  return found;
}

/** A repository that git cannot read may hold work. */
function asUnreadable(error: unknown): true {
  if (error instanceof Fault) return true;
  throw error;
}

async function holdsWork(top: string, notes: Notes, pinned: string): Promise<boolean> {
  if (await hasOwnHistory(top, pinned)) return true;
  const git = await Git.inNested(top);
  const search = await searchOf(git, top, { runs: notes.runs });
  const { authorship } = search;
  const isEdited = (await changesIn(git)).some(({ path, isUntracked }) =>
    isUntracked ? authorship.workAt(path).length > 0 : !authorship.isOurs(path),
  );
  return isEdited || [...(await ignoredWork(search)), ...(await changedSubmodules(search, notes, 'HEAD'))].length > 0;
}

/** All worktrees share one list of stashes, and each entry names the branch that it was made on. */
async function stashesOn(git: Git, branch: string): Promise<string[]> {
  const stashes = await git.list(['log', '-z', '--walk-reflogs', '--ignore-missing', '--format=%h %gs', 'refs/stash']);
  return stashes.filter((line) => line.includes(`n ${branch}: `)).map((line) => line.replace(/ .*/s, ''));
}

/** The last commit of each visit to another branch or to a detached head, unless the branch has those changes too. */
async function commitsLeftBehind(git: Git, branch: string): Promise<string[]> {
  const moves = await git.list(['log', '-z', '--walk-reflogs', '--format=%h %gs', 'HEAD', '--']);
  const tips = new Map<string, string>();
  let place = branch;
  for (const [index, move] of moves.toReversed().entries()) {
    const to = /^\S+ checkout: moving from \S+ to (\S+)/.exec(move)?.[1];
    if (to) place = to === branch ? branch : String(index);
    else if (place !== branch && /^\S+ (commit|cherry-pick|revert|am)\b/.test(move))
      tips.set(place, move.replace(/ .*/s, ''));
  }
  const left: string[] = [];
  for (const tip of new Set(tips.values())) if (/^\+/m.test(await git.run(['cherry', branch, tip]))) left.push(tip);
  return left;
}

async function emptyFolders({ git, top, authorship }: Search, start: string): Promise<string[]> {
  const found: string[] = [];
  for (const path of await git.list(['ls-files', '-z', '--others', '--exclude-standard', '--directory'])) {
    const isScratch = /^(\.|te?mp$)/.test(basename(path)) || kindOfFolder(top, path);
    if (!path.endsWith('/') || isScratch || authorship.isOurs(path) || authorship.filesAt(path).length > 0) continue;
    // One that was emptied is a deletion, which the branch has.
    if (!(await git.run(['ls-tree', start, '--', path]))) found.push(path);
  }
  return found;
}

/** The branch has such a link, but not what it points to. */
async function linksOut({ git, top, entries }: Search, start: string): Promise<string[]> {
  const links = entries.filter(({ mode }) => mode === LINK);
  if (links.length === 0) return [];
  const changed = new Set(await git.list(['diff-index', '--cached', '-z', '--name-only', start, '--']));
  const leadsOut = (path: string): boolean => {
    try {
      const target = readlinkSync(join(top, path));
      return isAbsolute(target) || !isWithin(realPath(top), realPath(resolve(top, dirname(path), target)));
    } catch {
      return false;
    }
  };
  return links.map(({ path }) => path).filter((path) => changed.has(path) && leadsOut(path));
}

/** The files that a checkout would not give back as they are. Git LFS gives them back, and a filter that strips does not. */
async function alteredByFilters({ git, top, entries, authorship }: Search): Promise<string[]> {
  const filtered = new Set(await git.list(['--no-literal-pathspecs', 'ls-files', '-z', ':(exclude,attr:!filter)']));
  if (filtered.size === 0) return [];
  const unstaged = new Set((await changesIn(git)).flatMap(({ path, isUnstaged }) => (isUnstaged ? path : [])));
  const paths = entries
    .filter(({ path, mode, hiddenBy }) => filtered.has(path) && mode.startsWith('100') && !hiddenBy)
    .map(({ path }) => path)
    .filter((path) => !unstaged.has(path) && !authorship.isOurs(path));
  if (paths.length === 0) return [];
  const copies = mkdtempSync(join(tmpdir(), 'openclaw-tasks-'));
  try {
    await git.run(['checkout-index', `--prefix=${copies}/`, '-z', '--stdin'], paths.join('\0'));
    const hashesIn = (folder: string): Promise<string[]> =>
      git.hashes(
        paths.map((path) => join(folder, path)),
        ['--no-filters'],
      );
    const [here, there] = [await hashesIn(top), await hashesIn(copies)];
    return paths.filter((_, index) => here[index] !== there[index]);
  } finally {
    rmSync(copies, { recursive: true, force: true });
  }
}
