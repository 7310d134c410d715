import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { t } from '../system/language.js';
import { isWithin, realPath } from '../system/real-paths.js';
import type { Workspace } from '../workspace/paths.js';
import type { Sandbox } from './sandbox.js';

/** Why a plan's `write` would undo the sandbox: a program that changes one of these runs what it likes outside. */
export function writeProblem(workspace: Workspace, { write }: Sandbox, origin: string): string | undefined {
  const { settingsFile, tasks, projects, journals, skills, worktrees, run } = workspace;
  const guarded = [
    settingsFile,
    tasks,
    projects,
    journals,
    skills,
    worktrees,
    run,
    ...[join(origin, '.git')].filter(existsSync),
  ].map(realPath);
  for (const path of write) {
    const real = realPath(path);
    const met = isWithin(real, realPath(homedir()))
      ? t`your home folder`
      : guarded.find((place) => isWithin(real, place) || isWithin(place, real));
    if (met) return t`sandbox: write: ${path} would let its programs change ${met}. Name a folder of their own.`;
  }
  return undefined;
}
