import { join } from 'node:path';
import { Authorship } from './authorship.js';
import { changesIn, type FileChange, stampsOf } from './changes.js';
import { kindOfFolder } from './generated.js';
import { hiddenEdits, type IndexEntry, indexOf, unhide } from './index-entries.js';
import { bareLinks, hasOwnGit, isWorktreeOf, treatAsPlain } from './nested.js';
import type { Worktree } from './worktree.js';

/** Puts all the work in the index, and nothing that `setup` or the checks left. */
export async function stageWork(tree: Worktree): Promise<void> {
  const entries = await indexOf(tree.git);
  // Without the times of our commands, what they hid or made cannot be told from work. It is then named, not committed.
  if (tree.notes.runs) await uncoverWork(tree, entries);
  const links = (await bareLinks(tree.git, tree.placement, entries)).filter((path) => hasOwnGit(tree.top, path));
  if (links.length > 0) await tree.git.run(['update-index', '--force-remove', '-z', '--stdin'], links.join('\0'));
  let changes = await changesIn(tree.git);
  if (changes.length === 0) return;
  const isDue = (change: FileChange): boolean => change.isUnstaged && tree.isWork(change);
  const copies = await openNestedRepositories(
    tree,
    changes.filter((change) => change.isUntracked && isDue(change)),
  );
  const work = changes.filter(isDue).map(({ path }) => `:(literal)${path}`);
  if (work.length > 0) {
    const add = ['--no-literal-pathspecs', '-c', 'core.sparseCheckout=false', 'add', '--all'];
    await onPaths(tree, add, [...work, ...copies.map((path) => `:(exclude,literal)${path}`)]);
    if (Object.keys(tree.notes.leftovers).length > 0) changes = await changesIn(tree.git);
  }
  // Adding a folder stages the leftovers in it, and so does an agent's or the user's `git add --all`.
  const strays = changes.filter((change) => change.isStaged && !tree.isWork(change)).map(({ path }) => path);
  if (strays.length > 0) await onPaths(tree, ['reset', '--quiet'], strays);
}

async function onPaths(tree: Worktree, command: string[], paths: string[]): Promise<void> {
  await tree.git.run([...command, '--pathspec-from-file=-', '--pathspec-file-nul'], paths.join('\0'));
}

/** Shows git the edits that git was told to overlook, and the work in folders that our commands made. */
async function uncoverWork(tree: Worktree, entries: IndexEntry[]): Promise<void> {
  const tracked = entries.map(({ path }) => path);
  const authorship = new Authorship(tree.top, tree.notes, tracked);
  const hidden = await hiddenEdits(tree.git, tree.top, entries);
  await unhide(
    tree.git,
    hidden.filter((path) => !authorship.isOurs(path)),
  );
  for (const folder of Object.keys(tree.notes.leftovers)) {
    if (!folder.endsWith('/') || kindOfFolder(tree.top, folder) || hasOwnGit(tree.top, folder)) continue;
    const work = new Set(authorship.workAt(folder));
    if (work.size === 0) continue;
    const { [folder]: _, ...others } = tree.notes.leftovers;
    const rest = authorship.filesAt(folder).flatMap((path) => (work.has(path) ? [] : { path }));
    tree.note({ leftovers: { ...others, ...stampsOf(tree.top, rest) } });
  }
}

/** Lets `git add` take the files of new folders that have a `.git`. Gives those that are copies of this repository. */
async function openNestedRepositories(tree: Worktree, untracked: FileChange[]): Promise<string[]> {
  const folders = untracked.map(({ path }) => path).filter((path) => path.endsWith('/'));
  const copies: string[] = [];
  while (folders.length > 0) {
    // Without `--directory`, only a repository is listed as a folder.
    const listed = await tree.git.list(['ls-files', '-z', '--others', '--exclude-standard']);
    const nested: string[] = [];
    for (const path of listed.filter((one) => one.endsWith('/') && !copies.includes(one))) {
      if (!folders.some((folder) => path.startsWith(folder))) continue;
      ((await isWorktreeOf(tree.git, join(tree.top, path))) ? copies : nested).push(path);
    }
    if (nested.length === 0) break;
    await treatAsPlain(tree.git, nested);
  }
  return copies;
}
