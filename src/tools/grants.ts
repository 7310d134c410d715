import type { GRANTS } from '../journal/grants.js';
import type { Placement } from '../repo/placement.js';
import type { Confinement } from '../sandbox/confinement.js';
import type { ReadOptions } from '../sources/read-bytes.js';

export type Grant = (typeof GRANTS)[number];

/** What one run's tools may read, write and do. Paths are absolute. */
export interface Access {
  /** Files, folders and URLs. When there are any, nothing else is read but `readable` and `outputDir`. */
  sources: string[];
  /** Files and folders that the run may read and not change. */
  readable: string[];
  /** Where commands run. */
  cwd: string;
  /** Where relative paths are written. */
  outputDir: string;
  /** A git worktree. All of it but `.git` may be read and changed, and nothing else may be changed. */
  worktree?: string;
  /** The subtask that the worktree is for. */
  placement?: Placement;
  grants: Grant[];
  /** Its programs run in a sandbox, and its tools read no more than they can. */
  confinement?: Confinement;
  /** How a file or a page is read: its encoding, and what reads its pictures. */
  reading?(location: string): ReadOptions;
}
