import { existsSync, readFileSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { PACKAGE_ROOT } from '../system/package-root.js';
import { namesIn } from '../system/read.js';
import { isFolder, isWithin, realPath } from '../system/real-paths.js';
import { expandHome, openClawFolder } from '../workspace/paths.js';
import { type Confinement, type Extras, isLinkOut, tempFolder } from './confinement.js';

/** Real paths. Of the `hidden` and the `open` ones above a file, the nearest decides whether it can be read. */
export interface FileRules {
  hidden: string[];
  open: string[];
  write: string[];
  /** Within `write`. */
  readOnly: string[];
}

/** The home folder is hidden as a whole, because no list names every place where a program keeps a key. */
const TOOLS_IN_HOME = [
  ...['.nvm', '.volta', '.fnm', '.asdf', '.tool-versions', '.bun/bin', '.bun/install/global', '.deno/bin'],
  ...['.pyenv', '.rbenv', '.rvm', '.rustup', '.cargo/bin', '.sdkman/candidates', '.jdks', '.local/bin', '.local/lib'],
  ...['fnm', 'mise', 'pipx', 'pnpm', 'uv/python', 'uv/tools'].map((name) => `.local/share/${name}`),
  ...['.cache/ms-playwright', '.cache/puppeteer', '.config/git/ignore', '.gitignore', '.gitignore_global'],
];
const BESIDE_PROGRAMS = ['lib', 'lib64', 'libexec', 'include', 'pyvenv.cfg'];
const SYSTEM_KEYS = ['/etc/shadow', '/etc/gshadow', '/etc/ssh', '/etc/ssl/private', '/run/secrets', '/run/user'];
/** These move a program's keys out of the home folder. */
const NAMES_KEYS =
  /^(XDG_(CONFIG|DATA|STATE)_HOME|CLAUDE_CONFIG_DIR|CODEX_HOME|KUBECONFIG|(DOCKER|CLOUDSDK)_CONFIG|(AZURE|GH)_CONFIG_DIR|GNUPGHOME|NETRC|PGPASSFILE|(AWS|PIP|UV)_CONFIG_FILE|OPENCLAW_CONFIG_PATH|NPM_CONFIG_USERCONFIG)$|(CREDENTIALS?|KEY|TOKEN|SECRET|PASSWORD)(_FILE|_PATH)?$/i;
const KEY_FILES = '**/{.env,.env.*,*.env,.envrc,.dev.vars,.npmrc,.yarnrc.yml,.pypirc,.netrc,.git-credentials}';
const KEY_FILE_DEPTH = 4;
/** Each is a mount, and bubblewrap takes only so many. */
const MOST_OPEN = 300;

/** `needed` are the program and its scripts and settings. */
export function fileRules(confinement: Confinement, extras: Extras = {}, needed: string[] = []): FileRules {
  const { workspace, sandbox, folder, origin, inputs, subagent } = confinement;
  const homes = homeFolders();
  // Opening a folder that holds the home folder would open every key in it.
  const belowHome = (path: string): string[] => {
    const held = homes.filter((home) => isWithin(path, home));
    return held.length > 0 ? held.flatMap(visibleIn) : [path];
  };
  const write = existing([
    ...[folder, tempFolder(confinement), ...(subagent?.files ?? [])],
    ...[...sandbox.write, ...(extras.write ?? [])],
  ]);
  const hidden = existing([
    ...homes,
    ...SYSTEM_KEYS,
    ...Object.entries(process.env).flatMap(([name, value = '']) =>
      NAMES_KEYS.test(name) ? value.split(delimiter) : [],
    ),
    ...[openClawFolder(), workspace.settingsFile, workspace.run, workspace.tasks, join(workspace.root, '.env')],
    ...keyFilesIn(origin, workspace.worktrees),
  ]).filter((path) => path !== '/');
  // A link that an earlier program left in a worktree must not open what it leads to.
  const trusted = (paths: string[]): string[] => existing(paths.filter((path) => !isLinkOut(workspace, path)));
  const tools = [
    ...homes.flatMap((home) => TOOLS_IN_HOME.map((name) => join(home, name))),
    ...[dirname(process.execPath), ...(process.env.PATH ?? '').split(delimiter)].flatMap(withLibraries),
    ...[PACKAGE_ROOT, join(workspace.run, 'bin')],
  ];
  const wanted = [
    ...trusted([origin, ...gitFolderOf(confinement), ...tools, ...needed]).filter((path) => !isKeyPlace(path)),
    ...trusted(inputs),
    ...existing([...sandbox.read, ...(extras.read ?? [])]),
  ];
  function isKeyPlace(path: string): boolean {
    return hidden.includes(path) && !homes.includes(path);
  }
  const closed = { hidden, open: [], write };
  let open = [...new Set(wanted.flatMap(belowHome))].filter((path) => isHidden(closed, path));
  if (open.length > MOST_OPEN) open = byFolder(open, homes);
  return { hidden, open, write, readOnly: existing(extras.isReadOnly ? [folder] : gitLinkOf(confinement)) };
}

export function isHidden({ hidden, open, write }: Omit<FileRules, 'readOnly'>, file: string): boolean {
  const nearest = (places: string[]): number =>
    Math.max(-1, ...places.filter((place) => isWithin(place, file)).map(({ length }) => length));
  return nearest(hidden) > nearest([...open, ...write]);
}

/** What a program needs to run: its package, or its folder with the libraries beside it. */
export function placesOfProgram(file: string): string[] {
  const real = realPath(file);
  const [packages] = /^.*?\/node_modules(?=\/)/.exec(real) ?? [];
  const folder = dirname(real);
  // A dot-folder of the home folder holds a program's login as well as the program.
  const isState = homeFolders().includes(dirname(folder)) && basename(folder).startsWith('.');
  return [real, ...(packages ? [packages] : isState ? [] : withLibraries(folder))];
}

/** The folder of the repository that a worktree belongs to. */
export function gitFolderOf(confinement: Confinement): string[] {
  return gitLinkOf(confinement).map((link) =>
    resolve(
      confinement.folder,
      readFileSync(link, 'utf8')
        .replace(/^gitdir: /, '')
        .trim(),
      '../..',
    ),
  );
}

/** In an output folder, a `.git` is a program's own. */
function gitLinkOf({ workspace, folder }: Confinement): string[] {
  const link = join(folder, '.git');
  return isWithin(workspace.worktrees, folder) && existsSync(link) && !isFolder(link) ? [link] : [];
}

function withLibraries(folder: string): string[] {
  if (basename(folder) === '.bin') return [dirname(folder)];
  return basename(folder) === 'bin' ? [folder, ...BESIDE_PROGRAMS.map((name) => join(folder, '..', name))] : [folder];
}

function homeFolders(): string[] {
  const homes = [homedir()];
  try {
    homes.push(userInfo().homedir);
  } catch {
    // In a container, the user may have no entry in /etc/passwd.
  }
  return existing(homes).filter((home) => home !== '/');
}

/** macOS keeps its logins in `Library`, and Ubuntu those of its snaps in `snap`. A link could lead to any of them. */
function visibleIn(home: string): string[] {
  const names = namesIn(home).filter((name) => !/^(\.|Library$|snap$)/.test(name));
  return names.map((name) => join(home, name)).filter((path) => existing([path])[0] === path);
}

function keyFilesIn(origin: string, worktrees: string): string[] {
  if (!isFolder(origin)) return [];
  const ignore = ['**/node_modules', '**/.git', '**/.venv', '**/*.{example,sample,template}'];
  const options = { cwd: origin, dot: true, absolute: true, deep: KEY_FILE_DEPTH, followSymbolicLinks: false, ignore };
  return globSync(KEY_FILES, options).filter((file) => !isWithin(realPath(worktrees), realPath(file)));
}

/** Files that share a folder are opened by opening the folder. */
function byFolder(paths: string[], homes: string[]): string[] {
  const counts = new Map<string, number>();
  for (const path of paths) counts.set(dirname(path), (counts.get(dirname(path)) ?? 0) + 1);
  const isShared = (folder: string): boolean => (counts.get(folder) ?? 0) > 10 && !homes.includes(folder);
  return [...new Set(paths.map((path) => (isShared(dirname(path)) && !isFolder(path) ? dirname(path) : path)))];
}

function existing(paths: string[]): string[] {
  const full = paths.map(expandHome).filter((path) => isAbsolute(path) && existsSync(path));
  return [...new Set(full.map(realPath))];
}
