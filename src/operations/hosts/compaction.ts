import { type Project, readProjects, updateProject } from '../../board/project.js';
import { TrackedSubtask } from '../../board/tracked-subtask.js';
import { type HookInput, projectOfSession } from '../../hosts/claude-hook.js';
import { t } from '../../system/language.js';
import type { Workspace } from '../../workspace/paths.js';
import { rescue, subtaskOfRescue } from './rescue.js';
import { resume } from './resume.js';

/** It asks no model, because the user waits for the hook, and did not ask for the conversation to be sent anywhere. */
export async function beforeCompaction(workspace: Workspace, input: HookInput): Promise<Project> {
  const { project } = await rescue(workspace, {
    name: projectOfSession(input),
    transcript: input.transcript_path,
    notes: input.custom_instructions ? [input.custom_instructions] : [],
    verbatim: true,
    folder: input.cwd,
  });
  // The transcript holds the whole session, so this rescue replaces earlier ones that were never approved.
  for (const earlier of rescuesOf(workspace, input)) {
    if (earlier.name === project.name || earlier.approved_at || earlier.finished_at) continue;
    const tracked = new TrackedSubtask(subtaskOfRescue(workspace, earlier));
    tracked.record({ type: 'closed', reason: t`Replaced by ${project.name}.` });
    await tracked.show();
    await updateProject(workspace, earlier.name, (stored) => {
      stored.finished_at = new Date().toISOString();
    });
  }
  return project;
}

/** The session's own rescue, and what else on the board is unfinished. */
export function afterCompaction(workspace: Workspace, input: HookInput): string {
  return resume(workspace, { project: rescuesOf(workspace, input).at(-1)?.name }).brief;
}

function rescuesOf(workspace: Workspace, input: HookInput): Project[] {
  const name = projectOfSession(input);
  return readProjects(workspace).projects.filter(({ subtasks }) => subtasks[0]?.name === name);
}
