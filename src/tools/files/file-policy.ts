import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { type FileRules, fileRules, isHidden } from '../../sandbox/file-rules.js';
import { isUrl } from '../../sources/source.js';
import { Fault } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { namesIn } from '../../system/read.js';
import { isFolder, isWithin, realPath } from '../../system/real-paths.js';
import { expandHome, type Workspace } from '../../workspace/paths.js';
import { placeFile, stagingFolder } from '../../workspace/place.js';
import type { Settings } from '../../workspace/settings.js';
import type { Access } from '../grants.js';

/** OpenClaw runs or serves what is in these. Its other files lie in the workspace's top level, or in dot-folders. */
const OPENCLAW_FOLDERS = ['hooks', 'canvas'];

/**
 * Which files a run may read and write. Each answer is about a real path, with its symlinks resolved, and that real
 * path is the one to use. The workspace's *own areas* are its folders, less the reserved and hidden ones.
 */
export class FilePolicy {
  private readonly root: string;
  private readonly reserved: string[];
  private readonly given: string[];
  private readonly readOnly: string[];
  private rules: FileRules | undefined;
  private bases: string[] | undefined;
  readonly outputDir: string;
  readonly worktree: string | undefined;

  constructor(private readonly run: { workspace: Workspace; settings: Settings; access: Access }) {
    const { workspace, settings, access } = run;
    const { tasks, projects, journals, skills, settingsFile } = workspace;
    const foreign = OPENCLAW_FOLDERS.map((name) => join(workspace.root, name));
    const reserved = [
      tasks,
      projects,
      journals,
      skills,
      settingsFile,
      workspace.run,
      placeFile(workspace),
      stagingFolder(workspace),
      workspace.worktrees,
      workspace.transcripts,
      workspace.uploads,
      ...foreign,
      ...settings.skill_dirs,
    ];
    this.root = realPath(workspace.root);
    this.reserved = reserved.map(realPath);
    const sources = access.sources.filter((source) => !isUrl(source)).map(realPath);
    this.given = [...sources, ...access.readable.map(realPath)];
    // What a run may write does not depend on the folder that it was started in, which often holds the workspace.
    this.readOnly = [...sources, ...access.readable.filter((place) => place !== access.cwd).map(realPath)];
    this.outputDir = realPath(access.outputDir);
    this.worktree = access.worktree && realPath(access.worktree);
  }

  /** A relative path is looked for in the output folder, the working folder, the workspace and the given folders. */
  toRead(path: string): string {
    this.bases ??= [...new Set([this.outputDir, this.run.access.cwd, this.root, ...this.given.map(folderOf)])];
    const candidates = this.bases.map((base) => realPath(resolve(base, expandHome(path))));
    const allowed = candidates.filter((file) => this.mayRead(file));
    const found = allowed.find((file) => existsSync(file));
    if (found) return found;
    if (this.isInWorktree(candidates[0] as string)) throw new Fault('permanent', t`${path}: there is no such file.`);
    const problem =
      allowed.length > 0 ? t`is not among the files that this task may read` : t`may not be read by this task`;
    throw new Fault('permanent', t`${path}: ${problem}. list_dir with no path shows what may.`);
  }

  toWrite(path: string): string {
    return this.writable(path, realPath(resolve(this.outputDir, expandHome(path))));
  }

  /** A path to move or delete. A symlink is not followed. */
  toUnlink(path: string): string {
    const file = resolve(this.outputDir, expandHome(path));
    return this.writable(path, join(realPath(dirname(file)), basename(file)));
  }

  isInWorktree(file: string): boolean {
    if (!this.worktree || !isWithin(this.worktree, file)) return false;
    return !relative(this.worktree, file).toLowerCase().split(sep).includes('.git');
  }

  /** The shortest path by which a tool finds this file. */
  nameOf(file: string): string {
    return this.isInWorktree(file) ? relative(this.outputDir, file) : file;
  }

  private writable(path: string, file: string): string {
    if (this.mayWrite(file)) return file;
    throw new Fault(
      'permanent',
      t`${path}: may not be written by this task. A relative path goes to ${this.outputDir}.`,
    );
  }

  mayRead(file: string): boolean {
    if (this.isInWorktree(file)) return true;
    if (this.isHiddenBySandbox(file)) return false;
    if ([this.outputDir, ...this.given].some((place) => this.opens(place, file))) return true;
    return this.run.access.sources.length === 0 && this.isInOwnArea(file);
  }

  private isHiddenBySandbox(file: string): boolean {
    const { confinement, readable } = this.run.access;
    if (!confinement) return false;
    this.rules ??= fileRules({ ...confinement, inputs: [...confinement.inputs, ...readable] });
    return isHidden(this.rules, file);
  }

  /** The files and folders from which all that may be read is reached. */
  places(): string[] {
    const areas = namesIn(this.root).map((name) => realPath(join(this.root, name)));
    const places = new Set([...this.given, this.outputDir, ...areas]);
    return [...places].filter((place) => existsSync(place) && this.mayRead(place));
  }

  /** `.` and the workspace itself are taken to mean everything that may be read, except in a worktree. */
  meansEverywhere(path = '.'): boolean {
    return !this.worktree && realPath(resolve(this.root, path)) === this.root;
  }

  private mayWrite(file: string): boolean {
    if (this.worktree) return this.isInWorktree(file) && !isWithin(file, this.outputDir);
    const { memory, outputs } = this.run.workspace;
    const inputs = this.readOnly.filter((place) => isWithin(place, file));
    if (this.opens(this.outputDir, file)) return inputs.every((place) => isWithin(place, this.outputDir));
    if (inputs.length > 0 || this.run.access.confinement) return false;
    if (!this.isInOwnArea(file) || dirname(file) === this.root || covers(realPath(memory), file)) return false;
    return !this.isProjectOutput(realPath(outputs), file);
  }

  /** `outputs/<project>.md` and `outputs/<project>/`. */
  private isProjectOutput(outputs: string, file: string): boolean {
    const [entry = ''] = relative(outputs.toLowerCase(), file.toLowerCase()).split(sep);
    const projects = namesIn(this.run.workspace.projects).map((name) => basename(name, '.json').toLowerCase());
    return projects.some((project) => `${entry}.`.startsWith(`${project}.`));
  }

  private isInOwnArea(file: string): boolean {
    return file !== this.root && this.opens(this.root, file);
  }

  /** Whether access to `place` includes `file`. It excludes the hidden and reserved files below it. */
  private opens(place: string, file: string): boolean {
    if (file === place) return true;
    if (!isWithin(place, file) || `${sep}${relative(place, file)}`.includes(`${sep}.`)) return false;
    if (isWithin(place, this.root) && this.isAtTopLevel(file)) return false;
    return !this.reserved.some((area) => covers(area, file) && !covers(area, place));
  }

  /** OpenClaw's own files are here. A folder made under such a name, say `SOUL.md/`, would be in their way. */
  private isAtTopLevel(file: string): boolean {
    const [entry = ''] = relative(this.root, file).split(sep);
    return /\.md$/i.test(entry) || (dirname(file) === this.root && !isFolder(file));
  }
}

/** `isWithin`, ignoring case, because on macOS `Skills` and `skills` are one folder. */
const covers = (area: string, file: string): boolean => isWithin(area.toLowerCase(), file.toLowerCase());

const folderOf = (place: string): string => (isFolder(place) ? place : dirname(place));
