import { type Project, projectNames, readProject, readProjects } from '../../board/project.js';
import { type ReasonToLeave, reasonToLeave } from '../../supervisor/cut-off.js';
import { callingSubagent } from '../../supervisor/nesting.js';
import { InputError, messageOf } from '../../system/errors.js';
import { setSharedLanguage, withLanguage } from '../../system/language.js';
import type { Workspace } from '../../workspace/paths.js';
import { loadSettings } from '../../workspace/settings.js';
import { type SpawnOptions, type SpawnResult, spawn } from './spawn.js';

export interface AllSpawned {
  spawned: SpawnResult[];
  left: { project: string; reason: ReasonToLeave }[];
  failed: { project: string; error: string }[];
}

/** Resumes, side by side, every project that was cut off, each with its last options. It approves nothing. */
export async function spawnAll(
  workspace: Workspace,
  { detach, signal, onStart, onSubtask, onNotice }: Omit<SpawnOptions, 'approve'>,
): Promise<AllSpawned> {
  if (callingSubagent(workspace)) throw new InputError('--all is not for a subagent. Name your own project.');
  const settings = loadSettings(workspace);
  const all: AllSpawned = { spawned: [], left: [], failed: [] };
  const fail = (project: string, error: unknown): void => void all.failed.push({ project, error: messageOf(error) });
  const cutOff: Project[] = [];
  setSharedLanguage(readProjects(workspace, () => false).projects);
  for (const name of projectNames(workspace)) {
    try {
      const project = readProject(workspace, name);
      const reason = reasonToLeave(workspace, project, settings);
      if (reason) all.left.push({ project: name, reason });
      else cutOff.push({ ...project, subtasks: [] });
    } catch (error) {
      fail(name, error);
    }
  }

  // None starts before all have their launchers, because `onStart` takes the Redis password out of the environment.
  const unready = new Set(cutOff);
  let release: () => void;
  const started = new Promise<void>((resolve) => {
    release = resolve;
  }).then(() => (detach ? undefined : onStart?.(cutOff[0] as Project)));
  const ready = (project: Project): Promise<unknown> => {
    if (unready.delete(project) && unready.size === 0) release();
    return started;
  };
  const resume = (project: Project): Promise<SpawnResult | undefined> =>
    spawn(workspace, {
      ...{ project: project.name, sample: project.sample, keepsLastOptions: true, approve: () => false },
      ...{ detach, signal, onSubtask, onNotice, onStart: () => ready(project) },
    })
      .catch((error) => void fail(project.name, error))
      .finally(() => ready(project));
  const results = await Promise.all(cutOff.map((project) => withLanguage(project.language, () => resume(project))));
  all.spawned = results.filter((result) => result !== undefined);
  return all;
}
