import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { PACKAGE_ROOT } from '../system/package-root.js';

export const CLI_FILE: string = join(PACKAGE_ROOT, 'dist/cli/main.js');

export function packageVersion(): string {
  return JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8')).version;
}

/** The name in every command that we print. `openclaw` may belong to OpenClaw itself. */
export const PROGRAM = 'openclaw-tasks';

/** Absolute paths. None need exist: each is made on its first write. */
export interface Workspace {
  root: string;
  settingsFile: string;
  tasks: string;
  projects: string;
  journals: string;
  memory: string;
  outputs: string;
  skills: string;
  /** The git worktrees of the subtasks that work on a repository. */
  worktrees: string;
  /** The text that was read from scans and pictures. */
  transcripts: string;
  /** The sources that were dropped on the web board. */
  uploads: string;
  /** Leases, locks and scratch files. It holds no results. */
  run: string;
}

export function workspaceAt(folder: string): Workspace {
  const root = resolve(folder);
  return {
    root,
    settingsFile: join(root, 'orchestrator.yaml'),
    tasks: join(root, 'tasks'),
    projects: join(root, 'projects'),
    journals: join(root, 'journals'),
    memory: join(root, 'memory'),
    outputs: join(root, 'outputs'),
    skills: join(root, 'skills'),
    worktrees: join(root, 'worktrees'),
    transcripts: join(root, 'transcripts'),
    uploads: join(root, 'web-uploads'),
    run: join(root, 'run'),
  };
}

/** The workspace that OpenClaw would use, given the same variables. */
export function defaultWorkspace(env: NodeJS.ProcessEnv = process.env): Workspace {
  return workspaceAt(env.OPENCLAW_WORKSPACE_DIR || join(openClawFolder(env), 'workspace'));
}

/** OpenClaw's state folder, which stays where it is when the workspace is moved. */
export function openClawFolder(env: NodeJS.ProcessEnv = process.env): string {
  const profile = env.OPENCLAW_PROFILE && env.OPENCLAW_PROFILE !== 'default' ? `-${env.OPENCLAW_PROFILE}` : '';
  const state = env.OPENCLAW_STATE_DIR || join(env.OPENCLAW_HOME || homedir(), `.openclaw${profile}`);
  return resolve(expandHome(state));
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir());
}

/** A command line that a person can paste into a shell, and that reaches this workspace. */
export function commandLine(workspace: Workspace, ...args: string[]): string {
  const flag = workspace.root === defaultWorkspace().root ? [] : ['--workspace', workspace.root];
  return shellWords([PROGRAM, ...flag, ...args]);
}

export function shellWords(words: string[]): string {
  const quote = (word: string): string =>
    /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
  return words.map(quote).join(' ');
}
