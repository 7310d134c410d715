import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { type ConfigEdit, hostSetup } from '../../hosts/hosts.js';
import { replaceFile } from '../../system/durable.js';
import { InputError } from '../../system/errors.js';
import { findProgram } from '../../system/programs.js';
import { folderProblem, readText } from '../../system/read.js';
import { CLI_FILE, PROGRAM, type Workspace } from '../../workspace/paths.js';
import { keyVariables, loadSettings } from '../../workspace/settings.js';

const MAX_CONFIG_BYTES = 256 * 1024 * 1024;

export interface ConfigChange {
  file: string;
  action: 'create' | 'change' | 'none';
  summary: string;
}

export interface SetupResult {
  outcome: 'installed' | 'unchanged' | 'unapproved';
  changes: ConfigChange[];
  advice: string[];
}

/** Installs our skill, MCP entry and hooks in a host. Nothing is written until every file is checked and approved. */
export async function setup(
  workspace: Workspace,
  options: { host: string; approve(changes: ConfigChange[]): boolean | Promise<boolean> },
): Promise<SetupResult> {
  const { edits, advice } = hostSetup(options.host, {
    workspace,
    program: isOnThePath() ? [PROGRAM] : [process.execPath, CLI_FILE],
    variables: ['OPENAI_BASE_URL', 'OPENCLAW_MODEL', ...keyVariables(loadSettings(workspace))],
  });
  const changes = edits.map(changeOf);
  if (changes.every(({ action }) => action === 'none')) return { outcome: 'unchanged', changes, advice };
  if (!(await options.approve(changes))) return { outcome: 'unapproved', changes, advice };
  for (const edit of edits) write(edit);
  return { outcome: 'installed', changes, advice };
}

/** A match in node_modules does not count: `npx` and `npm run` put it on the PATH only for that run. */
function isOnThePath(): boolean {
  const found = findProgram(PROGRAM, process.cwd());
  return found !== undefined && !found.includes('node_modules');
}

function changeOf({ file, summary, apply }: ConfigEdit): ConfigChange {
  const text = textOf(file);
  if (apply(text) === text) return { file, action: 'none', summary };
  const problem = folderProblem(dirname(targetOf(file)));
  if (problem) throw new InputError(problem);
  return { file, action: existsSync(file) ? 'change' : 'create', summary };
}

/** It is read afresh, because the host may have written it while the user was reading our question. */
function write({ file, apply }: ConfigEdit): void {
  const text = textOf(file);
  const edited = apply(text);
  // Hosts keep tokens in these files.
  const mode = statSync(file, { throwIfNoEntry: false })?.mode ?? 0o600;
  if (edited !== text) replaceFile(targetOf(file), edited, mode & 0o777);
}

function textOf(file: string): string {
  return existsSync(file) ? readText(file, MAX_CONFIG_BYTES) : '';
}

/** Writes go to a symlink's target, so that the link is kept. */
function targetOf(file: string): string {
  return existsSync(file) ? realpathSync(file) : file;
}
