import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../board/project.js';
import { outputFolder } from '../board/subtask.js';
import { agentStateFolder, tempFolder } from '../sandbox/confinement.js';
import { codeOf } from '../system/errors.js';
import type { Workspace } from '../workspace/paths.js';

/** They hold package caches and no results, so they skip the trash. */
export function removeSandboxTemp(workspace: Workspace, { name, subtasks, repo }: Project): void {
  const own = subtasks.flatMap(({ id, sandbox, repo }) =>
    sandbox ? (repo?.worktree ?? outputFolder({ workspace, id })) : [],
  );
  for (const folder of [...own, repo?.worktree ?? join(workspace.outputs, name)]) {
    try {
      rmSync(agentStateFolder({ workspace, folder }), { recursive: true, force: true });
      rmSync(tempFolder({ workspace, folder }), { recursive: true, force: true });
    } catch (error) {
      // Go makes its cache read-only. That is no reason to fail a clean-up.
      if (codeOf(error) !== 'EACCES') throw error;
    }
  }
}
