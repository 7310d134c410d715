import { existsSync } from 'node:fs';
import { digestOf } from '../system/digest.js';
import { createFiles, removeLeftovers } from '../system/durable.js';
import type { Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import { type Project, subtasksOf, updateProject } from './project.js';
import { markOf } from './state.js';
import { renderStatus } from './status-text.js';
import { type PlannedSubtask, sizeOfWork } from './subtask.js';
import { renderTaskFile } from './task-file.js';

const READ_ONLY = 0o444;

/**
 * Writes whichever of the subtasks' three files are missing, from the project file, and overwrites none.
 * So it finishes a plan that was cut short, and puts back a task file that was taken away.
 */
export async function writeBoard(workspace: Workspace, project: Project, only?: string | string[]): Promise<Project> {
  const ids = only === undefined ? undefined : new Set([only].flat());
  const subtasks = subtasksOf(workspace, project).map((subtask, index) => ({ subtask, position: index + 1 }));
  const chosen = subtasks.filter(({ subtask }) => !ids || ids.has(subtask.id));
  const texts = new Map(
    chosen
      .filter(({ subtask }) => !existsSync(subtask.files.task))
      .map(({ subtask, position }) => [subtask.id, renderTaskFile(subtask, position)]),
  );
  for (const folder of [workspace.tasks, workspace.projects]) removeLeftovers(folder);
  // The digests go first, so that no task file is ever on disk without one.
  await updateProject(workspace, project.name, (stored) => {
    for (const plan of stored.subtasks) {
      const text = texts.get(plan.id);
      if (text) plan.task_digest = digestOf(text);
    }
  });
  createFiles(
    chosen.flatMap(({ subtask }) => {
      const text = texts.get(subtask.id);
      return [
        { file: subtask.files.data, text: '' },
        { file: subtask.files.status, text: firstStatus(subtask) },
        ...(text ? [{ file: subtask.files.task, text, mode: READ_ONLY }] : []),
      ];
    }),
  );
  return updateProject(workspace, project.name, (stored) => {
    if (!ids) stored.written_at ??= new Date().toISOString();
    const written = new Set(chosen.map(({ subtask }) => subtask.id));
    const left = stored.unwritten?.filter((id) => !written.has(id));
    stored.unwritten = left?.length ? left : undefined;
  });
}

/** Writes what a kill kept a planner from writing. */
export async function finishWriting(workspace: Workspace, project: Project): Promise<Project> {
  if (!project.written_at) return writeBoard(workspace, project);
  return project.unwritten ? writeBoard(workspace, project, project.unwritten) : project;
}

function firstStatus(subtask: PlannedSubtask): string {
  const { sources, rule } = subtask.plan;
  return renderStatus(subtask, {
    mark: markOf('waiting', subtask.language),
    completed: 0,
    total: rule ? 0 : Math.max(1, sizeOfWork(sources)),
    next: nextStep(subtask, sources[0]?.location),
  });
}

/** The status file's words for reading a source or, with none, for starting on the goal. */
export function nextStep(subtask: PlannedSubtask, source: string | undefined): string {
  const { language, plan } = subtask;
  return fillTemplate(`${language}/next-step.md`, {
    source: source?.split('/').filter(Boolean).at(-1),
    rule: plan.rule,
  });
}
