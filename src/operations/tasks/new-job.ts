import { basename, relative } from 'node:path';
import { updateProject } from '../../board/project.js';
import { hasModel, noModel } from '../../models/connect.js';
import { PickableFolder } from '../../planner/picked-sources.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { clip } from '../../system/text.js';
import type { Workspace } from '../../workspace/paths.js';
import { loadSettings } from '../../workspace/settings.js';
import { uploadsIn } from '../../workspace/uploads.js';
import { plan } from './plan.js';

export interface JobRequest {
  goal: string;
  /** Paths below the current folder. */
  picked: string[];
  /** As `keepUpload` gave them. */
  uploads: string[];
  encoding?: string;
}

export interface PlannedJob {
  project: string;
  isResumed: boolean;
  /** Those in the picked folders, which are not read. */
  links: string[];
  notices: string[];
}

/** Plans a goal for a caller that may name no file outside the current folder, and will not stay to write the output. */
export async function planJob(workspace: Workspace, request: JobRequest): Promise<PlannedJob> {
  const { goal, picked, uploads, encoding } = request;
  const { sources, links } = new PickableFolder(process.cwd()).sourcesOf(picked);
  const kept = new Map(uploadsIn(workspace).map((file) => [relative(workspace.uploads, file), file]));
  for (const upload of uploads) {
    const file = kept.get(upload);
    if (!file) throw new InputError(t`"${clip(basename(upload), 200)}" is not in the workspace. Drop it in again.`);
    sources.push(file);
  }
  // A plan that is made by rule would stand, and be resumed, after a model has been set.
  if (!hasModel(loadSettings(workspace))) throw new InputError(noModel());
  const notices: string[] = [];
  const { project, isResumed } = await plan(workspace, {
    goal,
    sources,
    encoding,
    onNotice: (text) => notices.push(text),
  });
  await updateProject(workspace, project.name, (stored) => {
    stored.writes_output = true;
  });
  return { project: project.name, isResumed, links, notices };
}
