import { join, relative } from 'node:path';
import { isWithin, realPath } from '../system/real-paths.js';
import type { Workspace } from '../workspace/paths.js';
import type { Sandbox } from './sandbox.js';

/** How a program's `problem` says so. */
export const REFUSED = /the sandbox refused|沙箱拒绝/;

/** What one call needs besides. Paths are absolute, or start with `~`, and those that do not exist are left out. */
export interface Extras {
  /** Files and folders that it may read and change. */
  write?: string[];
  /** Files and folders that it may read, though they are in the home folder or hold keys. */
  read?: string[];
  /** It may not change its worktree or output folder. */
  isReadOnly?: boolean;
  /** As in a plan. One on loopback needs its port, as in `127.0.0.1:8080`, and is then reached at that address. */
  hosts?: string[];
  /** Variables that it gets, though they hold keys. */
  keepEnv?: string[];
  /** A model may have chosen its words or variables, so a file is not opened to it for being named there. */
  isUnapproved?: boolean;
}

/** Whose programs are confined, and what they work on. */
export interface Confinement {
  workspace: Workspace;
  sandbox: Sandbox;
  /** The worktree or the output folder. */
  folder: string;
  /** The user's checkout or the plan's folder. All but its keys may be read. */
  origin: string;
  /** Its sources, and what its dependencies made. */
  inputs: string[];
  /** If the programs are a hop's, they may report for it. */
  subagent?: { id: string; name: string; hop: number; cwd: string; files: string[] };
}

/** All the programs of one folder share it. It also holds the package caches, and lasts until the project is cleaned up. */
export function tempFolder({ workspace, folder }: Pick<Confinement, 'workspace' | 'folder'>): string {
  return join(workspace.run, 'sandbox', relative(workspace.root, folder));
}

/** Whether a path in a worktree or an output folder really leads elsewhere, by a link that a program may have made. */
export function isLinkOut({ worktrees, outputs }: Workspace, path: string): boolean {
  return [worktrees, outputs].some((folder) => isWithin(folder, path) && !isWithin(realPath(folder), realPath(path)));
}

/** An agent program's own. It is apart from the temporary folder, which every check can write to. */
export function agentStateFolder(confinement: Pick<Confinement, 'workspace' | 'folder'>): string {
  return `${tempFolder(confinement)}.agent`;
}
